-- holds has the steps that the rules for holds are made of. A hold is open, and then expired or closed.
--
-- An expired hold reserves nothing. If it was charged on expiry, its remaining is the part of that
-- charge which its holder has not yet reported as spent.
--
-- Its "more" may have: shares, the grants behind what remains; debts, the shares of debt that its
-- expiry made; on_expiry; used, its total spent, where amount less remaining is not that; and
-- lifetime, once it has been renewed.
--
-- The steps add to a change, which holds.write then writes as one entry.

local holds = {}

local now = call.now
local min = math.min
local none = {}

-- change starts an entry. It has the entry's delta, the change of what is held, and its amount.
function holds.change()
  return { delta = 0, held = 0, amount = 0 }
end

-- write makes the entry of a change, and returns its place.
function holds.write(account, type, change)
  if change.amount ~= math.abs(change.delta ~= 0 and change.delta or change.held) then
    draft.column(COLUMN_AMOUNT, change.amount)
  end
  return entries.write(account, type, change.delta, change.held)
end

-- set_state stores a hold in a new state. An open hold keeps its account's ancestors from closing too.
function holds.set_state(account, hold, state)
  local change = claims.set_state(account, hold, state)
  local ancestor = account[PARENT]
  while ancestor do
    ancestor[OPEN_CLAIMS] = ancestor[OPEN_CLAIMS] + change
    ancestor = ancestor[PARENT]
  end
end

-- used is the total that has been charged to a hold.
function holds.used(hold)
  return hold.more.used or hold.amount - hold.remaining
end

local function is_prepaid(hold)
  return hold.state == "expired" and hold.more.on_expiry
end

-- cover is how much can be charged to a hold with no further check.
function holds.cover(hold)
  return (hold.state == "open" or is_prepaid(hold)) and hold.remaining or 0
end

-- reserve sets aside what remains of a hold, which has been checked and counted.
function holds.reserve(account, hold, change)
  local amount, reserved = hold.remaining, nil
  local frees_at = (hold.more.on_expiry or amount == 0) and MAX or hold.expires_at
  local level = account
  repeat
    if level[GRANTS] then
      reserved = reserved or {}
      grants.reserve(level, amount, reserved, shares.owner(level, account))
    end
    local is_only_hold = level[HELD] + change.held == 0
    level[HOLDS_EXPIRE_AT] = is_only_hold and frees_at or min(level[HOLDS_EXPIRE_AT], frees_at)
    level = level[PARENT]
  until not level
  hold.more.shares = reserved and reserved[1] and reserved
  change.held = change.held + amount
  draft.column(COLUMN_EXPIRES_AT, hold.expires_at)
end

local function capture_shares(account, list)
  local level = account
  repeat
    local owner = shares.owner(level, account)
    for _, share in ipairs(list) do
      if share.account == owner then grants.capture(level, share) end
    end
    level = level[PARENT]
  until not level
end

-- take_shares returns the grants' shares behind the first so much of a hold, and leaves it the others.
local function take_shares(hold, amount)
  local all = hold.more.shares
  if not all then return nil end
  local rest = shares.slice(all, amount, MAX)
  hold.more.shares = rest[1] and rest
  return shares.slice(all, 0, amount)
end

-- take_debts is take_shares for the debt that a hold's expiry made, which counts from the end. It adds to a list.
local function take_debts(hold, amount, list)
  local all = hold.more.debts
  local rest = shares.slice(all, 0, hold.remaining - amount)
  hold.more.debts = rest[1] and rest
  list = shares.slice(all, hold.remaining - amount, MAX, list)
  return list[1] and list
end

-- count_covered returns when the covered part of a charge counts in caps. That is when its hold was
-- made, unless the charge is forced and dated.
local function count_covered(account, op, hold, covered)
  if not (op.force and op.occurred_at) then return hold.at end
  local counted_at = spending.counted_at(op, now)
  spending.count_at(account, -covered, hold.at)
  spending.count_at(account, covered, counted_at)
  return counted_at
end

-- charge starts a change by spending from a hold. The hold covers charge.covered, and charge.excess has
-- been checked like a debit.
function holds.charge(account, op, hold, charge)
  local covered, excess = charge.covered, charge.excess
  local change = { delta = -excess, held = 0, amount = covered + excess }
  local paid = take_shares(hold, covered)
  if hold.state == "open" then
    if paid then capture_shares(account, paid) end
    change.delta = change.delta - covered
    change.held = -covered
  end
  local covered_at = count_covered(account, op, hold, covered)
  draft.column(COLUMN_COVERED, covered)
  draft.column(COLUMN_COVERED_AT, covered_at)

  -- The covered money of a prepaid hold left with its expiry, so this entry's parts do not say who paid.
  local states_payers = paid and is_prepaid(hold)
  paid = paid or op.is_referred_to and {}
  if excess > 0 then spending.count(account, op, excess) end
  local debt_shares = spending.pay(account, excess, -change.delta, paid)
  if hold.more.debts then debt_shares = take_debts(hold, covered, debt_shares) end
  if states_payers and paid[1] then shares.add_column(COLUMN_PAID, paid) end
  if debt_shares then shares.add_column(COLUMN_DEBTS, debt_shares) end
  if op.is_referred_to then
    op.receipt = { amount = change.amount, covered = covered, covered_at = covered_at, debts = debt_shares }
    op.receipt.paid = states_payers and paid or shares.merged(paid)
  end

  local used = min(MAX, holds.used(hold) + change.amount)
  hold.remaining = math.max(0, hold.remaining - change.amount)
  hold.more.used = used ~= hold.amount - hold.remaining and used or nil
  return change
end

-- free gives up what a hold still covers, and returns how much that is.
function holds.free(account, hold, change)
  local amount, more = holds.cover(hold), hold.more
  spending.count_at(account, -amount, hold.at)
  if hold.state == "open" then
    change.held = change.held - amount
    if more.shares then returns.free(account, more.shares, change.delta) end
  else
    change.delta = change.delta + amount
    if more.shares or more.debts then
      local behind = { grants = more.shares or none, debts = more.debts or none, carries = true }
      returns.refund(account, behind, change.delta)
    end
  end
  more.shares = nil
  more.debts = nil
  return amount
end

function holds.is_due(hold)
  return hold.state == "open" and hold.expires_at <= now
end

-- expire frees what a hold reserves, or charges it if the hold was made so.
function holds.expire(account, hold)
  local change = holds.change()
  if hold.more.on_expiry then
    if hold.more.shares then capture_shares(account, hold.more.shares) end
    change.delta = -hold.remaining
    change.held = -hold.remaining
    change.amount = hold.remaining
    hold.more.debts = spending.pay(account, 0, hold.remaining)
    -- The money was spent while the holder was alive, so the charge is dated when it was last heard from.
    if now - hold.at <= MAX_AGE then entries.date(EXPIRY, hold.at) end
  else
    change.amount = holds.free(account, hold, change)
  end
  holds.set_state(account, hold, "expired")
  holds.write(account, EXPIRY, change)
end

-- find returns the hold that op.ref names, or nil and a refusal.
function holds.find(account, op)
  local hold = claims.find(account, "hold", op.ref)
  if hold and hold.state ~= "closed" then return hold end
  if hold then return nil, refuse.with("hold_closed", account[ID]) end
  -- SQL drops the claim of a closed hold, which leaves only its entry.
  local receipt, refusal = keys.find_ref(op)
  local was_hold = receipt and receipt.type == "hold"
  return nil, refusal or refuse.absent(was_hold and "hold_closed" or "operation_not_found", account[ID])
end

-- find_current is find, but a hold that is past its time expires first, so no verdict depends on the job.
function holds.find_current(account, op)
  local hold, refusal = holds.find(account, op)
  if hold and holds.is_due(hold) then
    -- If the operation is then refused, it must leave nothing behind.
    draft.save_family(account)
    entries.name_own("§expiry/" .. op.ref, op.ref)
    holds.expire(account, hold)
  end
  return hold, refusal
end

return holds
