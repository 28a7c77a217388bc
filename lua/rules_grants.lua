-- The rules that make a grant and take a credit back.
--
-- A claim of the kind "credit" keeps a grant's terms for the refunds that come after it is used up.
-- A plain credit has one only once it is revoked. Nothing remains in the claim of a revoked credit.
-- luacheck: read globals draft grants items parts rows source verbs

local rules = {}

local MAX_GRANTS, DEFAULT_PRIORITY = 100, 50

local function new_claim(account, key, amount)
  return {
    field = draft.claim_field(account, "credit", key), state = "closed", amount = amount, remaining = amount,
    at = source.at, expires_at = 0, counterparty = "", more = {},
  }
end

-- count is that of the grants which the limit is about. An allowance's are not.
local function count(account)
  local given = 0
  for _, grant in ipairs(account.more.grants or {}) do
    if not grants.period_end(grant.grant) then given = given + 1 end
  end
  return given
end

-- give makes a grant of a credit, whose own rule writes the entry.
function rules.give(account, op)
  if items.is_register(account) or account.terms.ceiling or account.terms.posting then
    return draft.refuse("invalid_request", account.id, 0, "registers, split accounts and accounts with posting take no grants")
  end
  if op.expires_at and op.expires_at <= source.at then
    return draft.refuse("invalid_request", account.id, 0, "expires_at of a grant must be in the future")
  end
  if count(account) >= MAX_GRANTS then return draft.refuse("too_many_grants", account.id, MAX_GRANTS) end
  local claim = new_claim(account, op.key, op.amount)
  claim.expires_at, claim.more = op.expires_at or 0, { priority = op.priority or DEFAULT_PRIORITY, version = account.version + 1 }
  draft.put_claim(claim)
  grants.give(account, op.key, op.amount, claim.more.priority, claim.expires_at)
end

-- revoke_grant ends a grant now, and returns what was neither spent nor held.
local function revoke_grant(account, name, claim)
  local grant = grants.find(account, name)
  if claim.expires_at == 0 or claim.expires_at > source.at then claim.expires_at = source.at end
  if not grant then return 0 end
  grants.retire(account, grant)
  grants.unpin(account, name, "amount", grant.remaining - grant.held)
  parts.notes(account).listed = true
  return grant.remaining - grant.held
end

function rules.revocation(op)
  local account = verbs.account(op.account)
  if not account then return end
  items.refuse_register(account, op)
  local claim, row = draft.claim(account, "credit", op.ref), draft.key(account, op.ref)
  if not claim then
    if not row then return draft.absent("operation_not_found", account.id) end
    local entry = rows.entry(row)
    if entry.type ~= "credit" then return draft.refuse("operation_not_found", account.id) end
    claim = new_claim(account, op.ref, entry.amount)
  end
  if claim.remaining == 0 then return draft.refuse("exceeds_remaining", account.id, 0) end
  local amount = claim.amount
  if claim.more.priority then
    amount = revoke_grant(account, op.ref, claim)
  elseif not op.force then
    verbs.take_plain(account, amount, amount)
  end
  claim.remaining = 0
  draft.put_claim(claim)
  verbs.post(account, op, "revocation", -amount, 0, amount)
end

return rules
