-- The rules for money that moves between accounts. To another partition it takes three steps: the
-- transfer or the posting leaves it in transit, the receiver accepts or rejects it, and the sender settles.

local rules = {}

-- The request that sent the money also delivers it. The job steps in after so many milliseconds.
local delivery_grace = 1000

-- find_receiver returns the account that op.to names, or nil and a refusal. One in another partition is
-- known only by the terms that Go has read.
local function find_receiver(op)
  if not op.remote then return accounts.usable(op.to) end
  if not op.receiver then return nil, refuse.with("account_not_found", op.to) end
  local terms = rows.terms(op.receiver)
  if terms.refusal then return nil, refuse.with(terms.refusal, op.to) end
  return { [ID] = op.to, [TERMS] = terms, is_remote = true }
end

-- A budget's spending is also its wallet's, so money that moved in or out of it would be made or lost.
local function check_not_budget(account)
  return account[TERMS].parent and refuse.invalid(account, "a budget under a parent takes no transfers or postings")
end

-- deliver gives the receiver the amount that the entry at a place has taken from the sender, or leaves it in transit.
local function deliver(op, sent, type)
  if not op.remote then return entries.write_other_side(sent.to, type, sent.amount, sent.place) end
  local in_transit = claims.new(sent.from, "flight", keys.of(op), sent.amount)
  in_transit.expires_at = call.now + delivery_grace
  in_transit.counterparty = op.to
  claims.set_state(sent.from, in_transit, "open")
end

local function check_parties(op, from, to)
  local refusal = check_not_budget(from) or check_not_budget(to)
  if refusal then return refusal end
  if op.code and not from[TERMS].register and not to[TERMS].register then
    return refuse.invalid(from, "code is only for suspense registers")
  end
  return accounts.check_currency(from[TERMS], to)
end

-- transfer moves plain money to another account. It counts as the sender's spending.
function rules.transfer(op, from)
  local to, refusal = find_receiver(op)
  refusal = refusal or check_parties(op, from, to)
  if refusal then return refusal end
  local amount, item, code
  if from[TERMS].register then
    amount, item, refusal = items.check_payout(from, op)
  else
    amount, refusal = spending.check(from, op, op.amount)
  end
  if not refusal and to[TERMS].register then code, refusal = items.check_code(to, op) end
  if refusal then return refusal end

  spending.count(from, op, amount)
  if item then items.change(from, item, -amount) end
  if code then draft.column(COLUMN_CODE, draft.text(code)) end
  if code and not op.remote then items.park(to, code, amount, from[ID]) end
  local place = entries.write(from, TRANSFER_OUT, -amount, 0)
  deliver(op, { from = from, to = to, amount = amount, place = place }, TRANSFER_IN)
end

-- posting moves op.amount, which is the net of the entries after op.after and up to op.to_version.
-- It advances the account's mark in the same record, so no entry is posted twice.
function rules.posting(op, from)
  local to, refusal = find_receiver(op)
  refusal = refusal or check_not_budget(from) or check_not_budget(to)
  if refusal then return refusal end
  local rare = rows.rare(from)
  if from[TERMS].posts_to ~= op.to or (rare.posted_version or 0) ~= op.after then return refuse.outdated(from) end

  local moved_version = rare.moved_version
  local place = entries.write(from, POSTING, -op.amount, 0)
  deliver(op, { from = from, to = to, amount = op.amount, place = place }, POSTING)
  -- The posting's own entry is not something to post.
  rare.moved_version = moved_version
  rare.posting_entry = from[VERSION]
  rare.posted_version = op.to_version
  rare.posted_at = op.to_at
end

-- objection returns the code with which an account rejects money in transit, or nil.
local function objection(op, account, parks)
  local terms = account[TERMS]
  if terms.closed then return "account_closed" end
  if terms.parent then return "invalid_request" end
  if not entries.fits(account[BALANCE] + op.amount, account[HELD]) then return "balance_overflow" end
  if parks and claims.find(account, "item", op.code) then return "code_in_use" end
end

-- accept stores the receiver's verdict on money in transit, whichever it is.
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

-- settle ends a transfer in transit on its sender. op.entry_type is DELIVERY, or RETURN if the money comes back.
function rules.settle(op, account)
  local in_transit = claims.find(account, "flight", op.ref)
  if not in_transit or in_transit.state ~= "open" then return refuse.outdated(account) end
  local returned = op.entry_type == RETURN and in_transit.amount or 0
  local item, refusal
  if returned ~= 0 and op.code and account[TERMS].register then item, refusal = items.find(account, op) end
  if refusal then return refusal end

  claims.set_state(account, in_transit, "closed")
  if op.was_spending then spending.count_at(account, -returned, in_transit.at) end
  if item then items.change(account, item, returned) end
  draft.column(COLUMN_AMOUNT, math.abs(in_transit.amount))
  entries.write(account, op.entry_type, returned, 0)
end

return rules
