-- The rules for money that moves between accounts. To another partition it
-- takes three steps: the transfer or posting leaves it in flight, the receiver
-- accepts or rejects it, and the sender settles.
-- luacheck: read globals claims draft items source rows verbs

local rules = {}

-- The request that sent the money delivers it. The job steps in after this long.
local GRACE = 1000

-- receiver returns the account that op.to names. One in another partition is
-- known only by the settings that the caller read.
local function receiver(op)
  if not op.remote then return verbs.account(op.to) end
  if not op.receiver then return draft.refuse("account_not_found", op.to) end
  return verbs.usable({ id = op.to, terms = rows.terms(op.receiver) })
end

local function move(from, to, op, out_type, in_type, amount)
  local out = verbs.with(op, { counterparty = to.id, peer_version = not op.remote and to.version + 1 })
  verbs.post(from, out, out_type, -amount, 0, math.abs(amount))
  if op.remote then
    claims.open(from, "flight", op.key, amount, source.at + GRACE, to.id)
  else
    verbs.post_beside(to, from, from.version, op, in_type, amount, 0, math.abs(amount))
  end
end

local function refuse_budget(account)
  if account.terms.parent then
    draft.refuse("invalid_request", account.id, 0, "a budget under a parent takes no transfers or postings")
  end
end

function rules.transfer(op)
  local from = verbs.account(op.account)
  local to = receiver(op)
  if not from or not to then return end
  refuse_budget(from)
  refuse_budget(to)
  if not items.is_register(from) and not items.is_register(to) then items.refuse_code(from, op) end
  verbs.match_currency(from.terms, to)
  local amount = items.is_register(from) and items.take(from, op) or verbs.spend(from, op, op.amount, 1)
  if items.is_register(to) then
    op = items.name(op)
    if not op.remote then items.park(to, op, amount, from.id) end
  end
  move(from, to, op, "transfer_out", "transfer_in", amount)
end

-- posting moves op.amount, the net of the entries after op.after up to
-- op.to_version, and advances the watermark in the same record.
function rules.posting(op)
  local from = verbs.account(op.account)
  local to = receiver(op)
  if not from or not to then return end
  refuse_budget(from)
  refuse_budget(to)
  local posting = from.terms.posting
  if not posting or posting.to ~= op.to or from.posted_version ~= op.after then
    return draft.refuse("outdated", from.id)
  end
  local moved_version = from.moved_version
  move(from, to, op, "posting", "posting", op.amount)
  -- Posting's own entry is not something to post.
  from.moved_version, from.posting_entry = moved_version, from.version
  from.posted_version, from.posted_at = op.to_version, op.to_at
end

local function objection(account, op, parks)
  if account.terms.status == "closed" then return "account_closed" end
  if account.terms.parent then return "invalid_request" end
  if not verbs.fits(account.balance + op.amount, account.held) then return "balance_overflow" end
  if parks and items.in_use(account, op) then return "code_in_use" end
end

-- accept stores the receiver's verdict on money in flight, whichever it is.
function rules.accept(op)
  local account = draft.account(op.account)
  if not account then return end
  local parks = op.entry_type == "transfer_in" and items.is_register(account)
  local code = objection(account, op, parks)
  if code then return verbs.post(account, verbs.with(op, { ref = code }), "rejection", 0, 0, math.abs(op.amount)) end
  if parks then items.park(account, op, op.amount, op.counterparty) end
  verbs.post(account, op, op.entry_type, op.amount, 0, math.abs(op.amount))
end

-- settle ends a flight. op.entry_type is "delivery" or "return".
function rules.settle(op)
  local account = draft.account(op.account)
  if not account then return end
  local flight = draft.claim(account, "flight", op.ref)
  if not flight or flight.state ~= "open" then return draft.refuse("outdated", account.id) end
  claims.close(account, flight, "closed")
  local returned = op.entry_type == "return" and flight.amount or 0
  if returned ~= 0 then
    if op.spent then verbs.recount(account, -returned, flight.at) end
    if op.code and items.is_register(account) then items.reopen(account, items.find(account, op), returned) end
  end
  verbs.post(account, op, op.entry_type, returned, 0, math.abs(flight.amount))
end

return rules
