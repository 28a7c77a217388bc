-- debts keeps a grant that pays off debt from turning into plain money.
--
-- Debt is plain money below zero. The rare figure "withdrawn" is the part of it that was not spent but
-- taken out, as by a transfer, and grants never pay that part.
--
-- The rest is spending's. One such debt lasts until none of it is unpaid, and is named by the version
-- of the entry that began it. The rare figure "debt" has the name of the latest, and in "repaid" what
-- each grant has paid of it. When the next one begins, that list moves to a claim of the kind "debt".
--
-- An entry that spends into debt says so in its column debts, with a share for each level. These shares
-- count from the end of its amount, since debt is what pays last.

local debts = {}

local none = {}

-- A debt remembers so many grants. Earlier ones are pooled under a name whose refunds lapse.
local most_repayers = 16
debts.pooled_name = "§repaid"

-- total is the debt of an account once an entry with that delta is written.
local function total(account, delta)
  local granted = (account[RARE] or none).pinned or 0
  local list = account[GRANTS] or none
  for i = 1, #list do granted = granted + list[i][REMAINING] end
  call.work = call.work + #list / 16
  return math.max(0, granted - (account[BALANCE] + delta))
end

-- unpaid is the part of that debt which grants may pay.
function debts.unpaid(account, delta)
  return math.max(0, total(account, delta) - ((account[RARE] or none).withdrawn or 0))
end

-- These entries move plain money without spending it or giving spending back.
local not_spending = {
  [CREDIT] = true,
  [REVOCATION] = true,
  [ADJUSTMENT] = true,
  [POSTING] = true,
  [TRANSFER_OUT] = true,
  [TRANSFER_IN] = true,
  [RETURN] = true,
  [REVERSAL] = true,
}

-- track_withdrawn follows an entry that has just changed the balance. New plain money pays what was
-- withdrawn first, and a refund pays it last.
function debts.track_withdrawn(account, type, delta)
  local rare = rows.rare(account)
  local withdrawn = rare.withdrawn or 0
  if not_spending[type] and not account[FROM_GRANTS] then withdrawn = withdrawn - delta end
  withdrawn = math.min(withdrawn, total(account, 0), MAX)
  rare.withdrawn = withdrawn > 0 and withdrawn or nil
end

local function claim_name(debt_name)
  return string.format("%d", debt_name)
end

-- begin starts a new debt with the account's next entry.
local function begin(account)
  local rare = rows.rare(account)
  if rare.debt and rare.debt.repaid then
    local claim = claims.new(account, "debt", claim_name(rare.debt.name), 0)
    claim.more.repaid = rare.debt.repaid
    claims.put(claim)
  end
  rare.debt = { name = account[VERSION] + 1 }
end

-- incur adds to a list, which may be nil, the share of debt that one level makes, and returns the list.
-- The level's next entry spends spent.total, of which spent.plain is not its grants'.
function debts.incur(account, spent, list)
  local unpaid = debts.unpaid(account, -spent.total)
  local amount = math.min(spent.plain, unpaid)
  if amount <= 0 then return list end
  if amount == unpaid or not rows.rare(account).debt then begin(account) end
  list = list or {}
  local owner = spent.is_ancestor and account[ID] or nil
  list[#list + 1] = { account = owner, debt = account[RARE].debt.name, amount = amount }
  return list
end

-- record_repayment notes that a grant has paid part of the latest debt. A debt that no entry has a
-- share of, such as an opening balance, cannot be refunded and needs no record.
function debts.record_repayment(account, name, amount)
  local debt = (account[RARE] or none).debt
  if not debt then return end
  local repaid = {}
  for _, earlier in ipairs(debt.repaid or none) do
    if earlier.grant == name then
      amount = amount + earlier.amount
    else
      repaid[#repaid + 1] = earlier
    end
  end
  repaid[#repaid + 1] = { grant = name, amount = math.min(amount, MAX) }
  if #repaid > most_repayers then
    local oldest = table.remove(repaid, 1)
    repaid[1] = { grant = debts.pooled_name, amount = math.min(oldest.amount + repaid[1].amount, MAX) }
  end
  debt.repaid = repaid
end

-- take_back undoes up to an amount of a debt's repayments, the last first, and adds them to a list.
local function take_back(debt, amount, undone)
  local repaid = debt.repaid or none
  while amount > 0 and repaid[1] do
    local last = repaid[#repaid]
    local part = math.min(amount, last.amount)
    undone[#undone + 1] = { grant = last.grant, amount = part }
    amount = amount - part
    last.amount = last.amount - part
    if last.amount == 0 then table.remove(repaid) end
  end
  if not repaid[1] then debt.repaid = nil end
end

local function refund_earlier(account, share, undone)
  local claim = claims.find(account, "debt", claim_name(share.debt))
  if claim then
    take_back(claim.more, share.amount, undone)
    claims.put(claim)
  elseif call.offline then
    -- With no claim, no grant paid this debt. But only the database can say that there is none.
    draft.abort(refuse.with("unavailable", account[ID]))
  end
end

-- refund gives back one level's shares of debt. Each cancels what is still unpaid of its debt, and then
-- undoes the repayments of grants, which are returned. What is left of it is plain money.
function debts.refund(account, debt_shares, owner)
  local unpaid, undone = debts.unpaid(account, 0), {}
  local latest = (account[RARE] or none).debt
  for _, share in ipairs(debt_shares) do
    if share.account == owner and latest and share.debt == latest.name then
      local cancelled = math.min(unpaid, share.amount)
      unpaid = unpaid - cancelled
      take_back(latest, share.amount - cancelled, undone)
    elseif share.account == owner then
      refund_earlier(account, share, undone)
    end
  end
  return undone
end

return debts
