-- The rules that make a grant and take a credit back.
--
-- A claim of the kind "credit" keeps a grant's terms for the refunds that come after it is used up.
-- A plain credit has one only from its first revocation on. What remains in the claim has not been revoked.

local rules = {}

-- check_grant refuses a credit that cannot be a grant.
function rules.check_grant(op, account)
  if not account[TERMS].takes_grants or account[TERMS].posts_to then
    return refuse.invalid(account, "registers, split accounts and accounts with posting take no grants")
  end
  if op.expires_at and op.expires_at <= call.now then
    return refuse.invalid(account, "expires_at of a grant must be in the future")
  end
  if grants.count(account) >= MAX_GRANTS then
    return refuse.with("too_many_grants", account[ID], { figure = MAX_GRANTS })
  end
end

-- give makes a grant of a credit, whose own rule writes the entry.
function rules.give(op, account)
  local name, priority = keys.of(op), op.priority or DEFAULT_PRIORITY
  local claim = claims.new(account, "credit", name, op.amount)
  claim.expires_at = op.expires_at or 0
  claim.more = { priority = priority, version = account[VERSION] + 1 }
  claims.put(claim)
  grants.give(account, { name = name, amount = op.amount, priority = priority, expires_at = claim.expires_at })
end

-- find_credit returns the claim on the credit that op.ref names, or nil and a refusal.
local function find_credit(op, account)
  local claim = claims.find(account, "credit", op.ref)
  if claim then return claim end
  -- Only the database can say that there is no claim, and so that this is a plain credit which is not yet revoked.
  if call.offline then return nil, refuse.with("unavailable", account[ID]) end
  local credit, refusal = keys.original(account, op, { credit = true })
  if refusal then return nil, refusal end
  return claims.new(account, "credit", op.ref, credit.amount)
end

local function free_of(grant)
  return grant and grant[REMAINING] - grant[RESERVED] or 0
end

-- revoke_part takes an amount of a grant. It returns the amount, or nil and a refusal.
local function revoke_part(account, name, amount)
  local grant, place = grants.find(account, name)
  if amount > free_of(grant) then
    return nil, refuse.with("exceeds_remaining", account[ID], { figure = free_of(grant) })
  end
  grants.revoke_part(account, place, amount)
  return amount
end

-- end_grant ends a grant now, and returns what was neither spent nor held.
local function end_grant(account, name, claim)
  if claim.expires_at == 0 or claim.expires_at > call.now then claim.expires_at = call.now end
  local grant, place = grants.find(account, name)
  return grant and grants.revoke(account, place) or 0
end

local function revoke_plain_money(op, account, claim)
  local amount = op.amount > 0 and op.amount or claim.remaining
  local refusal = claims.check_remaining(account, claim, amount)
    or not op.force and select(2, spending.check_plain_money(account, amount, amount))
  if refusal then return nil, refusal end
  return amount
end

-- revoke_credit returns how much it takes of a credit, or nil and a refusal.
local function revoke_credit(op, account)
  local claim, refusal = find_credit(op, account)
  refusal = refusal or claims.check_remaining(account, claim, 0)
  if refusal then return nil, refusal end

  local amount
  if not claim.more.priority then
    amount, refusal = revoke_plain_money(op, account, claim)
  elseif op.amount > 0 then
    amount, refusal = revoke_part(account, op.ref, op.amount)
  else
    amount = end_grant(account, op.ref, claim)
  end
  if refusal then return nil, refusal end
  claim.remaining = op.amount > 0 and claim.remaining - amount or 0
  claims.put(claim)
  return amount
end

-- revoke_allowance is revoke_credit for a grant of the running period. That stays listed even if it is
-- revoked whole, since a larger plan may yet add to it.
local function revoke_allowance(op, account)
  local grant = grants.find(account, op.ref)
  if not grant then return nil, refuse.with("operation_not_found", account[ID], { note = "allowance" }) end
  if op.amount > 0 then return revoke_part(account, op.ref, op.amount) end
  if (cuts.find(account, op.ref) or {}).is_revoked then return nil, refuse.with("exceeds_remaining", account[ID]) end

  local cut = cuts.open(account, op.ref)
  cut.is_revoked = true
  cut.revoked_up_to = grant[GIVEN] - (cut.excess or 0)
  cuts.tidy(account)
  return revoke_part(account, op.ref, free_of(grant))
end

-- revocation takes back op.amount of a credit or of an allowance's grant, or else all that is left of it.
function rules.revocation(op, account)
  local revoke = grants.period_end(op.ref) and revoke_allowance or revoke_credit
  local amount, refusal = revoke(op, account)
  if refusal then return refusal end
  entries.write(account, REVOCATION, -amount, 0)
end

return rules
