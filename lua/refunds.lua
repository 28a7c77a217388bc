-- refunds gives back what an operation took, to the money that paid for it.
--
-- A claim of the kind "refund" has what has not yet come back. It exists only from the first refund on.

local refunds = {}

local refundable = { debit = true, capture = true, renewal = true, transfer = true }

-- find returns the receipt of the operation that op.ref names and the claim on it, or a refusal in the third place.
function refunds.find(account, op)
  local original, refusal = keys.original(account, op, refundable)
  if refusal then return nil, nil, refusal end
  local claim = claims.find(account, "refund", op.ref)
  if not claim then
    claim = claims.new(account, "refund", op.ref, original.amount)
    claim.at = original.at
  end
  return original, claim
end

-- What a transfer took beyond the account's money is a debt that grants never pay; see debts.lua.
-- That debt is the first to go when the transfer comes back.
local function cancel_withdrawn(account, amount)
  local rare = account[RARE]
  if rare and rare.withdrawn then rare.withdrawn = rare.withdrawn > amount and rare.withdrawn - amount or nil end
end

-- give_back writes the refund of an amount that the claim still has, and returns the place of its entry.
function refunds.give_back(account, original, claim, amount)
  -- What a capture took from its hold was counted when the hold was made. That part is given back last.
  local uncovered = math.min(amount, math.max(0, claim.remaining - (original.covered or 0)))
  spending.count_at(account, -uncovered, spending.counted_at(original, original.at))
  spending.count_at(account, uncovered - amount, original.covered_at)

  local refunded_before = claim.amount - claim.remaining
  claim.remaining = claim.remaining - amount
  claims.put(claim)
  if original.type == "transfer" then
    cancel_withdrawn(account, amount)
    draft.column(COLUMN_OF_TRANSFER, 1)
  end
  if original.paid or original.debts then
    returns.refund(account, {
      grants = shares.slice(original.paid or {}, claim.remaining, claim.remaining + amount),
      debts = shares.slice(original.debts or {}, refunded_before, refunded_before + amount),
    }, amount)
  end
  return entries.write(account, REFUND, amount, 0)
end

return refunds
