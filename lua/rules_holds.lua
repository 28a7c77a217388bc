-- The rules for holds. A hold is open, then expired or closed. An expired one
-- reserves nothing, and can still be captured as a debit would be.
-- luacheck: read globals claims draft items source verbs

local rules = {}

function rules.hold(op)
  local account, parent = verbs.family(op.account)
  if not account then return end
  items.refuse_register(account, op)
  local amount = verbs.spend(account, parent, op, op.amount, 1)
  op = verbs.with(op, { expires_at = source.at + op.lifetime })
  claims.open(account, "hold", op.key, amount, op.expires_at)
  if parent then parent.claims = parent.claims + 1 end
  verbs.book(account, parent, op, "hold", 0, amount, amount)
end

local function reserved(hold)
  return hold.state == "open" and hold.remaining or 0
end

-- free ends what a hold reserves, in an entry of that type.
local function free(account, parent, op, hold, type, state)
  local amount = reserved(hold)
  verbs.unspend(account, parent, amount, hold.at)
  claims.close(account, hold, state, parent)
  verbs.book(account, parent, op, type, 0, -amount, amount)
end

local function due(hold)
  return hold.state == "open" and hold.expires_at <= source.at
end

-- find returns the hold that an operation refers to, or refuses. One that is
-- past its time expires first, so the verdict does not depend on the job.
local function find(op)
  local account, parent = verbs.family(op.account)
  if not account then return nil end
  local hold = draft.claim(account, "hold", op.ref)
  if not hold then return draft.absent("operation_not_found", account.id) end
  if hold.state == "closed" then return draft.refuse("hold_closed", account.id) end
  if due(hold) and op.type ~= "expiry" then
    local expiry = { field = account.id .. "\t§expiry/" .. op.ref, ref = op.ref, fingerprint = "" }
    free(account, parent, expiry, hold, "expiry", "expired")
  end
  return hold, account, parent
end

function rules.capture(op)
  local hold, account, parent = find(op)
  if not hold then return end
  local wanted = op.amount > 0 and op.amount or hold.remaining
  local held = reserved(hold)
  local covered, excess = math.min(wanted, held), 0
  if wanted > covered then excess = verbs.spend(account, parent, op, wanted - covered, covered > 0 and 0 or 1) end
  local amount, freed = covered + excess, 0

  hold.remaining = math.max(0, hold.remaining - amount)
  if op.keep then
    draft.put_claim(hold)
  else
    freed = held - covered
    verbs.unspend(account, parent, freed, hold.at)
    claims.close(account, hold, "closed", parent)
  end
  op = verbs.with(op, { reserved = covered, reserved_at = hold.at, requested = op.partial and wanted })
  verbs.book(account, parent, op, "capture", -amount, -covered - freed, amount)
end

function rules.release(op)
  local hold, account, parent = find(op)
  if hold then free(account, parent, op, hold, "release", "closed") end
end

function rules.expiry(op)
  local hold, account, parent = find(op)
  if not hold then return end
  if not due(hold) then return draft.refuse("outdated", account.id) end
  free(account, parent, op, hold, "expiry", "expired")
end

return rules
