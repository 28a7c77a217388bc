-- The rules for money that enters or leaves one account.
-- luacheck: read globals claims draft grants items parts rows rules_grants source verbs

local rules = {}

function rules.debit(op)
  local account = verbs.family(op.account)
  if not account then return end
  local amount, granted
  if account.terms.kind == "suspense" then
    amount = items.take(account, op)
  else
    if op.code then items.refuse_code(account, op) end
    amount, granted = verbs.spend(account, op, op.amount, 1)
    if granted then grants.draw(account, amount) end
    local debts = verbs.incur(account, amount)
    -- Merged debits cannot say which of them made the debt.
    if debts and op.count then return draft.refuse("one_by_one", account.id) end
    if debts then op = verbs.with(op, { debts = rows.json(debts) }) end
  end
  verbs.book(account, op, "debit", -amount, 0, amount)
end

local function refuse_unfunded(account, op)
  if account.terms.unfunded then
    draft.refuse("invalid_request", account.id, 0, "an unfunded budget has no money of its own, and takes no " .. op.type)
  end
end

-- A credit to a budget raises only the budget.
function rules.credit(op)
  local account = verbs.account(op.account)
  if not account then return end
  refuse_unfunded(account, op)
  if op.expires_at or op.priority then rules_grants.give(account, op) end
  if items.is_register(account) then
    op = items.name(op)
    items.park(account, op, op.amount)
  else
    items.refuse_code(account, op)
  end
  verbs.post(account, op, "credit", op.amount, 0, op.amount)
end

-- An adjustment changes one account alone, by op.amount or to op.balance. It is not spending.
function rules.adjustment(op)
  local account = verbs.account(op.account)
  if not account then return end
  items.refuse_register(account, op)
  refuse_unfunded(account, op)
  local wanted = op.balance and op.balance - account.balance or op.amount
  if math.abs(wanted) >= 2 ^ 53 then return draft.refuse("balance_overflow", account.id) end
  local delta = wanted < 0 and -verbs.take_plain(account, -wanted, op.partial and 1 or -wanted) or wanted
  op = verbs.with(op, { requested = op.partial and math.abs(wanted) or false })
  verbs.post(account, op, "adjustment", delta, 0, math.abs(delta))
end

local REFUNDABLE = { debit = true, capture = true, renewal = true }

-- refundable returns the claim on what an entry took, which exists only from
-- its first refund. It never keeps the account from closing.
local function refundable(account, op, entry)
  return draft.claim(account, "refund", op.ref) or {
    field = draft.claim_field(account, "refund", op.ref), state = "closed", amount = entry.amount,
    remaining = entry.amount, at = entry.at, expires_at = 0, counterparty = "",
  }
end

function rules.refund(op)
  local account = verbs.family(op.account)
  if not account then return end
  items.refuse_register(account, op)
  local row = draft.key(account, op.ref)
  if not row then return draft.absent("operation_not_found", account.id) end
  local entry = rows.entry(row)
  if not REFUNDABLE[entry.type or ""] then return draft.refuse("operation_not_found", account.id) end

  local claim = refundable(account, op, entry)
  local amount = op.amount > 0 and op.amount or claim.remaining
  if amount == 0 then return draft.refuse("exceeds_remaining", account.id, 0) end
  -- What a capture took from its hold was counted when the hold was made. That
  -- part is given back last.
  local uncovered = math.min(amount, math.max(0, claim.remaining - entry.covered))
  claims.reduce(account, claim, amount)
  if draft.refusal then return end
  verbs.recount(account, -uncovered, verbs.counted_at(entry, entry.at))
  verbs.recount(account, uncovered - amount, entry.covered_at)
  local paid = entry.paid or entry.delta < 0 and entry.grants
  if paid or entry.debts then
    local shares = parts.slice(cjson.decode(paid or "[]"), claim.remaining, claim.remaining + amount)
    local refunded = claim.amount - claim.remaining
    local debts = parts.slice(cjson.decode(entry.debts or "[]"), refunded - amount, refunded)
    grants.refund(account, shares, debts, amount)
  end
  verbs.book(account, op, "refund", amount, 0, amount)
end

-- A void works on a closed account too: it only ends a doubt. op.rejected says
-- that the key belongs to a transfer that was rejected, and so never applied.
function rules.void(op)
  local account = draft.account(op.account)
  if not account then return end
  local row = draft.key(account, op.ref)
  if row and not rows.voided(row) and not op.rejected then
    return draft.refuse("already_applied", account.id, 0, row)
  end
  verbs.post(account, op, "void", 0, 0, 0)
  if not row then
    local mark = rows.entry_row(account, { fingerprint = rows.VOIDED, bare = true }, "void", source.at, 0, 0)
    draft.add(account.id .. "\t" .. op.ref, mark, "voids")
  end
end

return rules
