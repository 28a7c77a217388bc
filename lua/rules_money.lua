-- The rules for money that enters or leaves one account.
--
-- Each rule takes an operation and its account. It returns a refusal, or else it writes the operation's entry.

local rules = {}

local check_spending, count_spending, pay = spending.check, spending.count, spending.pay
local write = entries.write

local function check_no_code(account, op)
  return op.code and refuse.invalid(account, "code is only for suspense registers")
end

local function check_has_funds(account, op)
  if account[TERMS].unfunded then
    return refuse.invalid(account, "an unfunded budget has no money of its own, and takes no " .. op.type)
  end
end

-- debit takes money out of an account and its ancestors. If it has legs, the money goes to their receivers.
function rules.debit(op, account)
  local has_legs, is_register = op.to or op.legs, account[TERMS].register
  local amount, item, code, refusal
  if has_legs then
    refusal = legs.check(op, account)
  elseif op.code and not is_register then
    refusal = check_no_code(account, op)
  end
  if refusal then return refusal end
  if is_register then
    amount, item, refusal = items.check_payout(account, op)
  else
    amount, refusal = check_spending(account, op, op.amount)
  end
  if has_legs and op.into_register and not refusal then code, refusal = legs.check_code(op) end
  if refusal then return refusal end

  count_spending(account, op, amount)
  if item then items.change(account, item, -amount) end
  if code then draft.column(COLUMN_CODE, draft.text(code)) end
  local paid = op.is_referred_to and {}
  local debt_shares = pay(account, amount, amount, paid)
  if debt_shares then shares.add_column(COLUMN_DEBTS, debt_shares) end
  if paid then op.receipt = { amount = amount, paid = paid, debts = debt_shares } end
  local place = write(account, DEBIT, -amount, 0)
  if has_legs then legs.deliver(op, account, place, amount, code) end
end

local function credit_register(op, register)
  local code, refusal = items.check_code(register, op)
  if refusal then return refusal end
  items.park(register, code, op.amount)
  draft.column(COLUMN_CODE, draft.text(code))
  write(register, CREDIT, op.amount, 0)
  if register[TERMS].low_available then alerts.credited(register, keys.own()) end
end

-- credit puts money into an account. A credit to a budget raises only the budget.
function rules.credit(op, account)
  local is_grant = op.expires_at or op.expires_in or op.priority or op.starts_at or op.applies_to
  local refusal = check_has_funds(account, op) or is_grant and rules_grants.check_grant(op, account)
  if refusal then return refusal end
  if account[TERMS].register then return credit_register(op, account) end
  if op.code then return check_no_code(account, op) end

  if is_grant then
    rules_grants.give(op, account)
  else
    write(account, CREDIT, op.amount, 0)
  end
  if account[TERMS].low_available then alerts.credited(account, keys.own()) end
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
  write(account, ADJUSTMENT, delta, 0)
end

-- refund gives back all or part of what an operation took. What it paid to others, they must give back.
function rules.refund(op, account)
  local original, claim, refusal = refunds.find(account, op)
  if refusal then return refusal end
  if original.legs then return reversals.refund(op, account, original, claim) end
  if op.legs then return refuse.invalid(account, "the original paid no other account, so its refund takes no legs") end
  local amount = op.amount > 0 and op.amount or claim.remaining
  refusal = claims.check_remaining(account, claim, amount)
  if refusal then return refusal end
  refunds.give_back(account, original, claim, amount)
end

-- void makes sure that the key op.ref never applies. It works on a closed account too, since it only
-- ends a doubt. op.rejected says that the key is that of a transfer which its receiver rejected.
function rules.void(op, account)
  local receipt, refusal = keys.find_ref(op)
  if refusal then return refusal end
  if receipt and not receipt.voided and not op.rejected then return refuse.with("already_applied", account[ID]) end
  if account[TERMS].split then return refuse.with("split", account[ID]) end

  local place = write(account, VOID, 0, 0)
  if not receipt then
    draft.move(MOVE_VOIDED_KEY, place, account[INDEX], 0, 0)
    draft.use_key(op.ref_digest, { voided = true })
  end
end

return rules
