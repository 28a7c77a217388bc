-- The rules that make a grant and take a credit back.
--
-- A claim of the kind "credit" keeps a grant's terms for the refunds that come after it is used up.
-- A plain credit has one only from its first revocation on. What remains in the claim has not been revoked.

local rules = {}

-- expiry_of is when the grant of a credit expires, or 0 for never. A lifetime counts from the grant's start.
local function expiry_of(op)
  return op.expires_in and (op.starts_at or call.now) + op.expires_in or op.expires_at or 0
end

-- check_grant refuses a credit that cannot be a grant.
function rules.check_grant(op, account)
  if not account[TERMS].takes_grants or account[TERMS].posts_to then
    return refuse.invalid(account, "registers, split accounts and accounts with posting take no grants")
  end
  if op.expires_at and op.expires_at <= call.now then
    return refuse.invalid(account, "expires_at of a grant must be in the future")
  end
  if op.expires_in and expiry_of(op) <= call.now then
    return refuse.invalid(account, "the grant would have expired already, since expires_in counts from starts_at")
  end
  if grants.count(account) >= MAX_GRANTS then
    return refuse.with("too_many_grants", account[ID], { figure = MAX_GRANTS })
  end
end

-- give makes a grant of a credit, and writes the entry.
function rules.give(op, account)
  local terms = {
    name = keys.own(),
    amount = op.amount,
    priority = op.priority or DEFAULT_PRIORITY,
    starts_at = op.starts_at and op.starts_at > call.now and op.starts_at,
    expires_at = expiry_of(op),
    applies_to = op.applies_to and cjson.encode(op.applies_to),
  }
  local claim = claims.new(account, "credit", terms.name, op.amount)
  claim.expires_at = terms.expires_at
  claim.more = { priority = terms.priority, applies_to = terms.applies_to, version = account[VERSION] + 1 }
  claims.put(claim)

  if op.expires_in then draft.column(COLUMN_EXPIRES_AT, terms.expires_at) end
  if terms.starts_at then
    activations.schedule(account, terms)
    entries.write(account, CREDIT, 0, 0)
  else
    grants.give(account, terms)
    entries.write(account, CREDIT, op.amount, 0)
  end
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

-- revoke_unstarted is revoke_credit for a grant that has not started. That is not in the balance, so the
-- entry takes nothing, and the grant will be smaller or never start.
local function revoke_unstarted(op, account, claim, grant)
  local amount = op.amount > 0 and op.amount or claim.remaining
  local refusal = claims.check_remaining(account, claim, amount)
  if refusal then return nil, refusal end

  claim.remaining = claim.remaining - amount
  if claim.remaining > 0 then
    claim.amount = claim.remaining
    grant[GIVEN] = claim.remaining
    parts.state_terms(account, grant)
  else
    grant[STARTS_AT] = false
    end_grant(account, op.ref, claim)
  end
  claims.put(claim)
  draft.column(COLUMN_AMOUNT, amount)
  return 0
end

-- revoke_credit returns how much it takes of a credit, or nil and a refusal.
local function revoke_credit(op, account)
  local claim, refusal = find_credit(op, account)
  refusal = refusal or claims.check_remaining(account, claim, 0)
  if refusal then return nil, refusal end
  local grant = grants.find(account, op.ref)
  if grant and grant[STARTS_AT] then return revoke_unstarted(op, account, claim, grant) end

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
