-- The rules for holds. An expired hold can still be captured, as a debit would be.

local rules = {}

local now = call.now

-- hold reserves funds. It is checked and counted as spending now, so that its capture need not be.
function rules.hold(op, account)
  local amount, refusal = spending.check(account, op, op.amount)
  if refusal then return refusal end

  spending.count(account, op, amount)
  local hold = claims.new(account, "hold", keys.own(), amount)
  hold.expires_at = now + (op.expires_in or DEFAULT_HOLD)
  hold.more.on_expiry = op.on_expiry == "capture" and op.on_expiry or nil
  local change = holds.change()
  change.amount = amount
  holds.reserve(account, hold, change)
  holds.set_state(account, hold, "open")
  holds.write(account, HOLD, change)
end

-- check_charge says how much of an amount a hold covers, and checks the excess like a debit.
-- It returns those two figures, or nil and a refusal.
local function check_charge(account, op, hold, wanted)
  local covered = math.min(wanted, holds.cover(hold))
  local excess, refusal = wanted - covered, nil
  if excess > 0 and not op.force then
    local least = excess
    if op.partial then least = covered > 0 and 0 or 1 end
    excess, refusal = spending.check(account, op, excess, least)
  end
  return { covered = covered, excess = excess or 0 }, refusal
end

-- capture spends from a hold and, unless it is told not to, frees the rest.
-- If it has legs, what it spends goes to their receivers.
function rules.capture(op, account)
  local has_legs = op.to or op.legs
  local hold, refusal = holds.find_current(account, op)
  if has_legs and not refusal then refusal = legs.check(op, account) end
  if refusal then return refusal end
  local wanted = op.amount > 0 and op.amount or hold.remaining
  local charge
  charge, refusal = check_charge(account, op, hold, wanted)
  if refusal then return refusal end

  local change = holds.charge(account, op, hold, charge)
  if op.final == false then
    claims.put(hold)
  else
    holds.free(account, hold, change)
    holds.set_state(account, hold, "closed")
  end
  if op.partial then draft.column(COLUMN_REQUESTED, wanted) end
  if not has_legs or change.amount == 0 then
    holds.write(account, CAPTURE, change)
    return
  end
  -- A capture names no code, so one is made, which cannot be refused.
  local code = op.into_register and legs.check_code(op)
  if code then draft.column(COLUMN_CODE, draft.text(code)) end
  legs.deliver(op, account, holds.write(account, CAPTURE, change), change.amount, code)
end

-- release frees all that is left of a hold.
function rules.release(op, account)
  local hold, refusal = holds.find_current(account, op)
  if refusal then return refusal end

  local change = holds.change()
  change.amount = holds.free(account, hold, change)
  holds.set_state(account, hold, "closed")
  holds.write(account, RELEASE, change)
end

-- expiry is the job's command for a hold that is past its time.
function rules.expiry(op, account)
  local hold, refusal = holds.find(account, op)
  if refusal then return refusal end
  if not holds.is_due(hold) then return refuse.outdated(account) end
  holds.expire(account, hold)
end

-- check_renewed checks an amount as a new hold, against the funds that the change so far leaves each level.
-- A partial renewal is never refused: it gets what there is, which may be nothing.
local function check_renewed(account, op, wanted, change)
  if wanted == 0 then return 0 end
  local ahead, level = {}, account
  repeat
    ahead[level] = change.delta - change.held - (level[SEQUEL] and parts.lapsing(level) or 0)
    level = level[PARENT]
  until not level
  local amount, refusal = spending.check(account, op, wanted, op.partial and 1 or wanted, ahead)
  if refusal and op.partial then return 0 end
  return amount, refusal
end

local function reserve_again(account, op, hold, amount, change)
  hold.more.lifetime = hold.more.lifetime or hold.expires_at - hold.at
  hold.more.used = holds.used(hold)
  -- No hold has an amount of 0, so one that gets nothing keeps its last amount.
  if amount > 0 then hold.amount = amount end
  hold.remaining = amount
  hold.at = now
  hold.expires_at = now + (op.expires_in or hold.more.lifetime)
  if amount > 0 then spending.count(account, op, amount) end
  holds.reserve(account, hold, change)
  claims.put(hold)
  draft.column(COLUMN_RESERVED, amount)
end

-- renewal charges what is new of op.used, frees the rest of the hold, and then closes it or reserves anew.
function rules.renewal(op, account)
  local hold, refusal = holds.find_current(account, op)
  if refusal then return refusal end
  local is_open, closes = hold.state == "open", op.zero_amount
  if not is_open and not closes then return refuse.with("hold_closed", account[ID], { note = "expired" }) end
  local charge
  charge, refusal = check_charge(account, op, hold, math.max(0, (op.used or 0) - holds.used(hold)))
  -- A partial renewal of an open hold goes ahead without its excess.
  if refusal and not (is_open and op.partial) then return refusal end

  -- The new amount can only be checked once the old one is freed, and its refusal must undo that.
  draft.save_family(account)
  local change = holds.charge(account, op, hold, charge)
  draft.column(COLUMN_USED, holds.used(hold))
  local left = holds.free(account, hold, change)
  if closes then
    holds.set_state(account, hold, "closed")
  else
    local wanted = op.amount > 0 and op.amount or left
    local amount
    amount, refusal = check_renewed(account, op, wanted, change)
    if refusal then return refusal end
    reserve_again(account, op, hold, amount, change)
    if op.partial then draft.column(COLUMN_REQUESTED, wanted) end
  end
  holds.write(account, RENEWAL, change)
end

return rules
