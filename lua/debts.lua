-- debts keeps a grant that pays off debt from turning into plain money.
--
-- Debt is plain money below zero. more.withdrawn is the part of it that was not spent but taken
-- out, as by a transfer, and grants never pay that part.
--
-- The rest is spending's. One such debt lasts until none of it is unpaid, and is named by the
-- version of the entry that began it. more.debt has the name of the latest, and in repaid what each
-- grant has paid of it. When the next one begins, that list moves to a claim of the kind "debt".
--
-- An entry that spends into debt says so in its column debts, with a share {account, debt, amount}
-- for each level. These shares count from the end of its amount, since debt is what pays last.
-- luacheck: read globals draft rows source

local debts = {}

local MAX, NONE = 2 ^ 53 - 1, {}

-- A debt remembers so many grants. Earlier ones are pooled under a name whose refunds lapse.
local MAX_REPAYERS = 16
debts.POOLED = "§repaid"

-- total is the debt of an account once an entry with that delta is posted.
local function total(account, delta)
  local granted = account.more.pinned or 0
  for _, grant in ipairs(account.more.grants or NONE) do granted = granted + grant.remaining end
  return math.max(0, granted - (account.balance + delta))
end

-- unpaid is the part of that debt which grants may pay.
function debts.unpaid(account, delta)
  return math.max(0, total(account, delta) - (account.more.withdrawn or 0))
end

-- The entries that move plain money without spending it or giving spending back.
local NOT_SPENDING = {
  credit = true, revocation = true, adjustment = true, posting = true,
  transfer_out = true, transfer_in = true, ["return"] = true,
}

-- track_withdrawn follows an entry that has just changed the balance. New plain money pays what was
-- withdrawn first, and a refund pays it last.
function debts.track_withdrawn(account, type, delta)
  local withdrawn = account.more.withdrawn or 0
  local moves_grants = account.notes
  if NOT_SPENDING[type] and not moves_grants then withdrawn = withdrawn - delta end
  withdrawn = math.min(withdrawn, total(account, 0), MAX)
  if withdrawn <= 0 then withdrawn = nil end
  if withdrawn ~= account.more.withdrawn then rows.keep(account, "withdrawn", withdrawn) end
end

local function claim_name(debt_name)
  return string.format("%d", debt_name)
end

-- begin starts a new debt with the account's next entry.
local function begin(account)
  local last = account.more.debt
  if last and last.repaid then
    draft.put_claim({
      field = draft.claim_field(account, "debt", claim_name(last.name)), state = "closed", amount = 0,
      remaining = 0, at = source.at, expires_at = 0, counterparty = "", more = { repaid = last.repaid },
    })
  end
  rows.keep(account, "debt", { name = account.version + 1 })
end

-- incur returns the share of debt that one level makes by spending an amount, if it makes any.
-- The rule has drawn on the level's grants, and has not yet posted its entry.
function debts.incur(account, owner, amount)
  local plain = amount
  for _, part in ipairs(account.notes or NONE) do plain = plain - part.amount end
  local unpaid = debts.unpaid(account, -amount)
  local made = math.min(plain, unpaid)
  if made <= 0 then return nil end
  if made == unpaid or not account.more.debt then begin(account) end
  return { account = owner, debt = account.more.debt.name, amount = made }
end

-- record_repayment notes that a grant has paid part of the latest debt. A debt that no entry has a
-- share of, such as an opening balance, cannot be refunded and needs no record.
function debts.record_repayment(account, name, amount)
  local debt = account.more.debt
  if not debt then return end
  local repaid = {}
  for _, earlier in ipairs(debt.repaid or NONE) do
    if earlier.grant == name then
      amount = amount + earlier.amount
    else
      repaid[#repaid + 1] = earlier
    end
  end
  repaid[#repaid + 1] = { grant = name, amount = math.min(amount, MAX) }
  if #repaid > MAX_REPAYERS then
    local oldest = table.remove(repaid, 1)
    repaid[1] = { grant = debts.POOLED, amount = math.min(oldest.amount + repaid[1].amount, MAX) }
  end
  rows.keep(account, "debt", rows.changed(debt, "repaid", repaid))
end

-- take_back undoes up to an amount of repayments, the last first, and calls give with each grant
-- and its part. It returns the repayments that are left, if any.
local function take_back(repaid, amount, give)
  local left = { unpack(repaid) }
  while amount > 0 and left[1] do
    local last = table.remove(left)
    local part = math.min(amount, last.amount)
    if part < last.amount then left[#left + 1] = rows.changed(last, "amount", last.amount - part) end
    give(last.grant, part)
    amount = amount - part
  end
  return left[1] and left
end

local function refund_earlier(account, share, give)
  local claim = draft.claim(account, "debt", claim_name(share.debt))
  if not claim then
    -- No grant paid this debt, unless the database is away and knows better.
    if source.call.offline then draft.absent("operation_not_found", account.id) end
    return
  end
  claim.more.repaid = take_back(claim.more.repaid or NONE, share.amount, give)
  draft.put_claim(claim)
end

-- refund gives back one level's shares of debt. Each cancels what is still unpaid of its debt, and
-- then goes to the grants that paid it, through give. What is left of it is plain money.
function debts.refund(account, owner, shares, give)
  local unpaid = debts.unpaid(account, 0)
  for _, share in ipairs(shares) do
    local latest = account.more.debt
    if share.account == owner and latest and share.debt == latest.name then
      local cancelled = math.min(unpaid, share.amount)
      unpaid = unpaid - cancelled
      local repaid = take_back(latest.repaid or NONE, share.amount - cancelled, give)
      rows.keep(account, "debt", rows.changed(latest, "repaid", repaid))
    elseif share.account == owner then
      refund_earlier(account, share, give)
    end
  end
end

return debts
