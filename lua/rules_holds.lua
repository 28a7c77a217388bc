-- The rules for holds. A hold is open, then expired or closed. An expired one
-- reserves nothing, and can still be captured as a debit would be.
-- luacheck: read globals claims draft items rows source verbs

local rules = {}

local DEFAULT_LIFETIME = 15 * 60 * 1000

function rules.hold(op)
  local account = verbs.family(op.account)
  if not account then return end
  items.refuse_register(account, op)
  local amount = verbs.spend(account, op, op.amount, 1)
  op = verbs.with(op, { expires_at = source.at + (op.expires_in or DEFAULT_LIFETIME) })
  claims.open(account, "hold", op.key, amount, op.expires_at)
  verbs.book(account, op, "hold", 0, amount, amount)
end

local function reserved(hold)
  return hold.state == "open" and hold.remaining or 0
end

-- free ends what a hold reserves, in an entry of that type.
local function free(account, op, hold, type, state)
  local amount = reserved(hold)
  verbs.unspend(account, amount, hold.at)
  claims.close(account, hold, state)
  verbs.book(account, op, type, 0, -amount, amount)
end

local function due(hold)
  return hold.state == "open" and hold.expires_at <= source.at
end

-- find returns the hold that an operation refers to, or refuses. One that is
-- past its time expires first, so the verdict does not depend on the job.
local function find(op)
  local account = verbs.family(op.account)
  if not account then return nil end
  local hold = draft.claim(account, "hold", op.ref)
  -- SQL drops the claim of a closed hold, which leaves only its entry.
  if not hold and rows.entry(draft.key(account, op.ref)).type ~= "hold" then
    return draft.absent("operation_not_found", account.id)
  end
  if not hold and source.call.offline then return draft.absent("hold_closed", account.id) end
  if not hold or hold.state == "closed" then return draft.refuse("hold_closed", account.id) end
  if due(hold) and op.type ~= "expiry" then
    local expiry = { field = account.id .. "\t§expiry/" .. op.ref, ref = op.ref, fingerprint = "" }
    free(account, expiry, hold, "expiry", "expired")
  end
  return hold, account
end

function rules.capture(op)
  local hold, account = find(op)
  if not hold then return end
  local wanted = op.amount > 0 and op.amount or hold.remaining
  local held = reserved(hold)
  local covered, excess = math.min(wanted, held), 0
  if wanted > covered then excess = verbs.spend(account, op, wanted - covered, covered > 0 and 0 or 1) end
  local amount, freed = covered + excess, 0

  hold.remaining = math.max(0, hold.remaining - amount)
  if op.final == false then
    draft.put_claim(hold)
  else
    freed = held - covered
    verbs.unspend(account, freed, hold.at)
    claims.close(account, hold, "closed")
  end
  op = verbs.with(op, { covered = covered, covered_at = hold.at, requested = op.partial and wanted })
  verbs.book(account, op, "capture", -amount, -covered - freed, amount)
end

function rules.release(op)
  local hold, account = find(op)
  if hold then free(account, op, hold, "release", "closed") end
end

function rules.expiry(op)
  local hold, account = find(op)
  if not hold then return end
  if not due(hold) then return draft.refuse("outdated", account.id) end
  free(account, op, hold, "expiry", "expired")
end

return rules
