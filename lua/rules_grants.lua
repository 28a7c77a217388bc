-- The rules that make a grant and take a credit back.
--
-- A claim of the kind "credit" keeps a grant's terms for the refunds that come after it is used up.
-- A plain credit has one only once it is revoked. Nothing remains in the claim of a revoked credit.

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

-- end_grant ends a grant now, and returns what was neither spent nor held.
local function end_grant(account, name, claim)
  if claim.expires_at == 0 or claim.expires_at > call.now then claim.expires_at = call.now end
  local grant, place = grants.find(account, name)
  return grant and grants.revoke(account, place) or 0
end

-- revocation takes a credit back, once: what is left of a grant, or the whole of a plain credit.
function rules.revocation(op, account)
  local claim, refusal = find_credit(op, account)
  refusal = refusal or claims.check_remaining(account, claim, 0)
  if refusal then return refusal end
  local is_grant = claim.more.priority
  if not is_grant and not op.force then
    refusal = select(2, spending.check_plain_money(account, claim.amount, claim.amount))
    if refusal then return refusal end
  end

  local amount = is_grant and end_grant(account, op.ref, claim) or claim.amount
  claim.remaining = 0
  claims.put(claim)
  entries.write(account, REVOCATION, -amount, 0)
end

return rules
