-- claims are the verbs for amounts that later operations draw down.
-- luacheck: read globals draft source

local claims = {}

-- open opens a claim, which keeps its account from closing.
function claims.open(account, kind, name, amount, expires_at, counterparty)
  account.claims = account.claims + 1
  draft.put_claim({
    field = draft.claim_field(account, kind, name), state = "open", amount = amount, remaining = amount,
    at = source.at, expires_at = expires_at or 0, counterparty = counterparty or "",
  })
end

function claims.draw(account, claim, amount)
  if amount > claim.remaining then draft.refuse("exceeds_remaining", account.id, claim.remaining) end
  claim.remaining = claim.remaining - amount
  draft.put_claim(claim)
end

-- close leaves a claim "closed" or "expired". A budget's hold keeps its parent
-- from closing too.
function claims.close(account, claim, state, parent)
  if claim.state == "open" then
    account.claims = account.claims - 1
    if parent then parent.claims = parent.claims - 1 end
  end
  claim.state = state
  draft.put_claim(claim)
end

return claims
