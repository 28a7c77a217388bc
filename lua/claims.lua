-- claims are the verbs for amounts that later operations use up.
-- luacheck: read globals draft source

local claims = {}

-- count adds to an account's open claims, which keep it from closing. A hold keeps its ancestors too.
local function count(account, kind, change)
  while account do
    account.claims = account.claims + change
    account = kind == "hold" and account.parent
  end
end

function claims.open(account, kind, name, amount, expires_at, counterparty, more)
  count(account, kind, 1)
  draft.put_claim({
    field = draft.claim_field(account, kind, name), state = "open", amount = amount, remaining = amount,
    at = source.at, expires_at = expires_at or 0, counterparty = counterparty or "", more = more,
  })
end

function claims.reduce(account, claim, amount)
  if amount > claim.remaining then draft.refuse("exceeds_remaining", account.id, claim.remaining) end
  claim.remaining = claim.remaining - amount
  draft.put_claim(claim)
end

-- close leaves a claim "closed" or "expired".
function claims.close(account, claim, state)
  if claim.state == "open" then count(account, claim.kind, -1) end
  claim.state = state
  draft.put_claim(claim)
end

return claims
