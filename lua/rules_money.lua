-- The rules for money that enters or leaves one account.
--
-- Each rule takes an operation and its account. It returns a refusal, or else it writes the operation's entry.

local rules = {}

local function check_no_code(account, op)
  return op.code and refuse.invalid(account, "code is only for suspense registers")
end

local function check_has_funds(account, op)
  if account[TERMS].unfunded then
    return refuse.invalid(account, "an unfunded budget has no money of its own, and takes no " .. op.type)
  end
end

local function debit_register(op, register)
  local amount, item, refusal = items.check_payout(register, op)
  if refusal then return refusal end
  spending.count(register, op, amount)
  items.change(register, item, -amount)
  entries.write(register, DEBIT, -amount, 0)
end

-- debit takes money out of an account and its ancestors.
function rules.debit(op, account)
  if account[TERMS].register then return debit_register(op, account) end
  if op.code then return check_no_code(account, op) end
  local amount, refusal = spending.check(account, op, op.amount)
  if refusal then return refusal end

  spending.count(account, op, amount)
  local paid = op.is_referred_to and {}
  local debt_shares = spending.pay(account, amount, amount, paid)
  if debt_shares then shares.add_column(COLUMN_DEBTS, debt_shares) end
  if paid then op.receipt = { amount = amount, paid = paid, debts = debt_shares } end
  entries.write(account, DEBIT, -amount, 0)
end

local function credit_register(op, register)
  local code, refusal = items.check_code(register, op)
  if refusal then return refusal end
  items.park(register, code, op.amount)
  draft.column(COLUMN_CODE, draft.text(code))
  entries.write(register, CREDIT, op.amount, 0)
end

-- credit puts money into an account. A credit to a budget raises only the budget.
function rules.credit(op, account)
  local is_grant = op.expires_at or op.priority
  local refusal = check_has_funds(account, op) or is_grant and rules_grants.check_grant(op, account)
  if refusal then return refusal end
  if account[TERMS].register then return credit_register(op, account) end
  if op.code then return check_no_code(account, op) end

  if is_grant then rules_grants.give(op, account) end
  entries.write(account, CREDIT, op.amount, 0)
end

-- adjustment changes one account alone, by op.amount or to op.balance. It is not spending.
function rules.adjustment(op, account)
  local refusal = check_has_funds(account, op)
  if refusal then return refusal end
  local wanted = op.balance and op.balance - account[BALANCE] or op.amount
  if math.abs(wanted) > MAX then return refuse.with("balance_overflow", account[ID]) end
  local delta = wanted
  if wanted < 0 then
    local taken
    taken, refusal = spending.check_plain_money(account, -wanted, op.partial and 1 or -wanted)
    if refusal then return refusal end
    delta = -taken
  end

  if op.partial then draft.column(COLUMN_REQUESTED, math.abs(wanted)) end
  entries.write(account, ADJUSTMENT, delta, 0)
end

local refundable = { debit = true, capture = true, renewal = true }

-- refund gives back all or part of what an operation took, to the money that paid for it.
function rules.refund(op, account)
  local original, refusal = keys.original(account, op, refundable)
  if refusal then return refusal end
  -- The claim on what is left to refund exists only from the first refund on.
  local claim = claims.find(account, "refund", op.ref)
  if not claim then
    claim = claims.new(account, "refund", op.ref, original.amount)
    claim.at = original.at
  end
  local amount = op.amount > 0 and op.amount or claim.remaining
  refusal = claims.check_remaining(account, claim, amount)
  if refusal then return refusal end

  -- What a capture took from its hold was counted when the hold was made. That part is given back last.
  local uncovered = math.min(amount, math.max(0, claim.remaining - (original.covered or 0)))
  spending.count_at(account, -uncovered, spending.counted_at(original, original.at))
  spending.count_at(account, uncovered - amount, original.covered_at)

  local refunded_before = claim.amount - claim.remaining
  claim.remaining = claim.remaining - amount
  claims.put(claim)
  if original.paid or original.debts then
    returns.refund(account, {
      grants = shares.slice(original.paid or {}, claim.remaining, claim.remaining + amount),
      debts = shares.slice(original.debts or {}, refunded_before, refunded_before + amount),
    }, amount)
  end
  entries.write(account, REFUND, amount, 0)
end

-- void makes sure that the key op.ref never applies. It works on a closed account too, since it only
-- ends a doubt. op.rejected says that the key is that of a transfer which its receiver rejected.
function rules.void(op, account)
  local receipt, refusal = keys.find(account, op.ref)
  if refusal then return refusal end
  if receipt and not receipt.voided and not op.rejected then return refuse.with("already_applied", account[ID]) end
  if account[TERMS].split then return refuse.with("split", account[ID]) end

  local place = entries.write(account, VOID, 0, 0)
  if not receipt then
    draft.move(MOVE_VOIDED_KEY, place, account[INDEX], 0, 0)
    draft.use_key(account[ID] .. "\t" .. op.ref, { voided = true })
  end
end

return rules
