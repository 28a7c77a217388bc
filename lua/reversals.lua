-- reversals refunds an operation that has legs, by taking the money back from its receivers.
--
-- The refund's claim has in more.taken what each receiver has given back, or has been asked for. It belongs
-- to the payer, so all refunds of one payment are decided in one order, wherever the receivers are.
--
-- A receiver in another partition loses the money first, and the payer gets it only at the settlement.
-- op.reversing has what Go has found out; journal.Reversing describes it.

local reversals = {}

local none = {}

-- asked has what the refunds of this call are about to take from each receiver in another partition.
local asked = {}

-- account_of drops the number of a shard.
local function account_of(id)
  return string.match(id, "^[^#]+")
end

-- left_of lists each leg of the original with what can still be taken back of it, or returns nil if
-- Go has yet to settle one.
local function left_of(op, original, claim)
  local known, list = op.reversing or none, {}
  if known.unread then return nil end
  for i, leg in ipairs(original.legs) do
    if not leg.version and not known.settled then return nil end
    local left = leg.amount - ((claim.more.taken or none)[leg.to] or 0)
    list[i] = { to = leg.to, amount = (known.came_back or none)[leg.to] and 0 or left }
  end
  return list
end

local function too_much(account, left, receiver)
  return refuse.with("exceeds_remaining", account[ID], { figure = left, note = receiver })
end

local function choose_named(account, named, left)
  local by_account, chosen = {}, {}
  for _, leg in ipairs(left) do by_account[account_of(leg.to)] = leg end
  for i, wanted in ipairs(named) do
    local leg = by_account[wanted.to]
    if not leg then return nil, refuse.invalid(account, 'the original has no leg to "' .. wanted.to .. '"') end
    if wanted.amount > leg.amount then return nil, too_much(account, leg.amount, wanted.to) end
    chosen[i] = { to = leg.to, amount = wanted.amount }
  end
  return chosen
end

-- choose returns the legs that a refund takes back, each with its amount, or nil and a refusal.
local function choose(op, account, left)
  if op.legs then return choose_named(account, op.legs, left) end
  if op.amount > 0 and left[2] then
    return nil, refuse.invalid(account, "the original has several legs; say in legs what each gives back")
  end
  if op.amount > left[1].amount then return nil, too_much(account, left[1].amount) end
  if op.amount > 0 then return { { to = left[1].to, amount = op.amount } } end
  local chosen = {}
  for _, leg in ipairs(left) do
    if leg.amount > 0 then chosen[#chosen + 1] = leg end
  end
  if not chosen[1] then return nil, too_much(account, 0) end
  return chosen
end

local function is_in_scope(scope, id)
  for _, span in ipairs(scope) do
    if (span.exact and id or string.sub(id, 1, #span.prefix)) == span.prefix then return true end
  end
  return false
end

-- check_funds refuses to take more from a receiver than its plain money. A reversal is not spending,
-- so neither a freeze nor a cap stops it.
function reversals.check_funds(receiver, amount)
  local _, refusal = spending.check_plain_money(receiver, amount, amount)
  return refusal
end

-- check_leg finds the receiver of a leg, and keeps it in the leg. It returns a refusal if that cannot give the amount.
local function check_leg(op, leg)
  local scope = (op.reversing or none).scope
  if scope and not is_in_scope(scope, account_of(leg.to)) then
    return refuse.with("forbidden", leg.to, { note = "scope" })
  end
  local receiver, refusal = legs.find_receiver(op, leg.to)
  if refusal then return refusal end
  if receiver[TERMS].register then
    return refuse.invalid(receiver, "a leg into a suspense register is not refundable; reverse it by its code")
  end
  leg.receiver = receiver
  if receiver.is_remote then receiver[BALANCE] = receiver[BALANCE] - (asked[leg.to] or 0) end
  return refuse.short_shard(receiver, leg.amount) or not op.force and reversals.check_funds(receiver, leg.amount)
end

-- note_taken adds an amount, which may be negative, to what a receiver has given back. The claim must then be put.
function reversals.note_taken(claim, receiver_id, amount)
  local taken = claim.more.taken or {}
  taken[receiver_id] = (taken[receiver_id] or 0) + amount
  claim.more.taken = taken
end

-- refund is the rule for a refund whose original has legs.
function reversals.refund(op, account, original, claim)
  if (op.reversing or none).may_not_transfer then return refuse.with("forbidden", account[ID]) end
  local left = left_of(op, original, claim)
  if not left then return refuse.with("unsettled", account[ID]) end
  local chosen, refusal = choose(op, account, left)
  if refusal then return refusal end
  for _, leg in ipairs(chosen) do
    refusal = check_leg(op, leg)
    if refusal then return refusal end
  end

  local at_once = 0
  for _, leg in ipairs(chosen) do
    reversals.note_taken(claim, leg.to, leg.amount)
    if not leg.receiver.is_remote then at_once = at_once + leg.amount end
  end
  local place = refunds.give_back(account, original, claim, at_once)
  for _, leg in ipairs(chosen) do
    if leg.receiver.is_remote then
      asked[leg.to] = (asked[leg.to] or 0) + leg.amount
      legs.leave_in_transit(op, account, place, leg)
    else
      entries.write_other_side(leg.receiver, REVERSAL, -leg.amount, place)
    end
  end
end

return reversals
