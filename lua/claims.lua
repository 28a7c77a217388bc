-- claims are the verbs for amounts that later operations use up.
-- luacheck: read globals draft source

local claims = {}

-- count adds to the open claims of an account and its ancestors, which keep them from closing.
local function count(account, change)
  while account do
    account.claims = account.claims + change
    account = account.parent
  end
end

function claims.open(account, kind, name, amount, expires_at, counterparty)
  count(account, 1)
  draft.put_claim({
    field = draft.claim_field(account, kind, name), state = "open", amount = amount, remaining = amount,
    at = source.at, expires_at = expires_at or 0, counterparty = counterparty or "",
  })
end

function claims.reduce(account, claim, amount)
  if amount > claim.remaining then draft.refuse("exceeds_remaining", account.id, claim.remaining) end
  claim.remaining = claim.remaining - amount
  draft.put_claim(claim)
end

-- close leaves a claim "closed" or "expired".
function claims.close(account, claim, state)
  if claim.state == "open" then count(account, -1) end
  claim.state = state
  draft.put_claim(claim)
end

return claims
