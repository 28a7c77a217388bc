-- The rules for money that moves between accounts. A leg to another partition takes three steps: the
-- payer's entry leaves it in transit, the receiver accepts or rejects it, and the payer settles.

local rules = {}

-- transfer moves plain money to other accounts. It counts as the payer's spending.
function rules.transfer(op, payer)
  local terms = payer[TERMS]
  if terms.parent then return legs.refuse_budget(payer) end
  local refusal = legs.check(op, payer)
  if refusal then return refusal end
  local amount, item, code
  if terms.register then
    amount, item, refusal = items.check_payout(payer, op)
  else
    amount, refusal = spending.check(payer, op, op.amount)
  end
  if not refusal and op.into_register then code, refusal = legs.check_code(op) end
  if refusal then return refusal end

  spending.count(payer, op, amount)
  if item then items.change(payer, item, -amount) end
  if code then draft.column(COLUMN_CODE, draft.text(code)) end
  legs.deliver(op, payer, entries.write(payer, TRANSFER_OUT, -amount, 0), amount, code)
end

-- posting moves op.amount, which is the net of the entries after op.after and up to op.to_version.
-- It advances the account's mark in the same record, so no entry is posted twice.
function rules.posting(op, from)
  if from[TERMS].parent then return legs.refuse_budget(from) end
  local refusal = legs.check(op, from)
  if refusal then return refusal end
  local rare = rows.rare(from)
  if from[TERMS].posts_to ~= op.to or (rare.posted_version or 0) ~= op.after then return refuse.outdated(from) end
  refusal = refuse.short_shard(from, op.amount)
  if refusal then return refusal end

  local moved_version = rare.moved_version
  legs.deliver(op, from, entries.write(from, POSTING, -op.amount, 0), op.amount)
  -- The posting's own entry is not something to post.
  rare.moved_version = moved_version
  rare.posting_entry = from[VERSION]
  rare.posted_version = op.to_version
  rare.posted_at = op.to_at
end

-- objection returns the code with which an account rejects a leg in transit, or nil.
local function objection(op, account, parks)
  local terms = account[TERMS]
  if terms.closed then return "account_closed" end
  if terms.parent then return "invalid_request" end
  if op.entry_type == REVERSAL and not op.force and reversals.check_funds(account, -op.amount) then
    return "insufficient_funds"
  end
  if refuse.short_shard(account, -op.amount) then return "insufficient_funds" end
  if terms.ceiling and op.amount > 0 and watchers.is_over_ceiling(account, op.amount) then return "balance_overflow" end
  if not entries.fits(account[BALANCE] + op.amount, account[HELD]) then return "balance_overflow" end
  if parks and claims.find(account, "item", op.code) then return "code_in_use" end
end

-- accept stores the receiver's verdict on a leg in transit, whichever it is.
function rules.accept(op, account)
  if account[TERMS].split then return refuse.with("split", account[ID]) end
  local parks = op.entry_type == TRANSFER_IN and account[TERMS].register
  local code = objection(op, account, parks)
  if code then
    draft.column(COLUMN_REF, draft.text(code))
    draft.column(COLUMN_AMOUNT, math.abs(op.amount))
    entries.write(account, REJECTION, 0, 0)
  else
    if parks then items.park(account, op.code, op.amount, op.counterparty) end
    entries.write(account, op.entry_type, op.amount, 0)
  end
end

-- settle_as_refund gives the payer a leg's money as a refund of op.ref would, with its budgets and grants.
local function settle_as_refund(op, account, amount)
  local _, refusal = accounts.find(account[ID], "family")
  if refusal then return refusal end
  local original, claim
  original, claim, refusal = refunds.find(account, op)
  if refusal and refusal.code ~= "operation_not_found" then return refusal end
  if original then
    refunds.give_back(account, original, claim, amount)
  else
    -- The original was retired while the leg was in transit. The money must arrive all the same.
    entries.write(account, REFUND, amount, 0)
  end
end

-- free_rejected lets a later refund ask again for what a receiver would not give back.
local function free_rejected(op, account, in_transit)
  local claim = claims.find(account, "refund", op.ref)
  if not claim then return end
  reversals.note_taken(claim, in_transit.counterparty, -in_transit.amount)
  claims.put(claim)
end

-- settle ends on its payer the leg in transit that op.transit names. op.entry_type says how:
--
--   DELIVERY  the receiver has the money
--   RETURN    the receiver has rejected the leg of a transfer, a posting or, if op.reverses, a refund
--   REFUND    it has rejected the leg of a debit or a capture, or has given back that of a refund
function rules.settle(op, account)
  local in_transit = claims.find(account, "flight", op.transit)
  if not in_transit or in_transit.state ~= "open" then return refuse.outdated(account) end
  local type = op.entry_type
  local returned = (type == REFUND or type == RETURN and not op.reverses) and in_transit.amount or 0
  local item, refusal
  if returned ~= 0 and op.code and account[TERMS].register then item, refusal = items.find(account, op) end
  if not refusal and type == REFUND then refusal = settle_as_refund(op, account, returned) end
  if refusal then return refusal end

  -- No job acts on a closed claim. Its time now tells SQL whether the two partitions' clocks were apart.
  in_transit.expires_at = op.verdict_at or call.now
  claims.set_state(account, in_transit, "closed")
  if item then items.change(account, item, returned) end
  if type == REFUND then return end
  if op.reverses then free_rejected(op, account, in_transit) end
  if op.was_spending then spending.count_at(account, -returned, in_transit.at) end
  draft.column(COLUMN_AMOUNT, math.abs(in_transit.amount))
  entries.write(account, type, returned, 0)
end

return rules
