-- claims are amounts that later operations use up: a hold, what is left to refund of a debit, an item
-- of a suspense register, a transfer in transit, or a credit that can be revoked.
--
-- A claim is "open", "expired" or "closed". One that is open keeps its account from closing.

local claims = {}

local function field_of(account, kind, name)
  return account[ID] .. "\t" .. kind .. "\t" .. name
end

-- find returns a claim, or nil. Changes to it count only once it is put back.
function claims.find(account, kind, name)
  local field = field_of(account, kind, name)
  -- Redis's copy comes before SQL's, because it is the newer.
  local row = draft.claim_rows[field] or head.find(head.claims, field) or rows.looked_up_claim(field)
  if not row then return nil end
  call.work = call.work + 3 + #row / 24
  return rows.claim(field, row)
end

-- new makes a claim on an amount. It is closed, and is not stored until it is opened or put.
function claims.new(account, kind, name, amount)
  return {
    field = field_of(account, kind, name),
    state = "closed",
    amount = amount,
    remaining = amount,
    at = call.now,
    expires_at = 0,
    more = {},
  }
end

function claims.put(claim)
  draft.put_claim(claim.field, rows.claim_row(claim))
end

-- set_state stores a claim in a new state, and keeps its account's count of open claims.
-- It returns by how much that count has changed.
function claims.set_state(account, claim, state)
  local change = (state == "open" and 1 or 0) - (claim.state == "open" and 1 or 0)
  account[OPEN_CLAIMS] = account[OPEN_CLAIMS] + change
  claim.state = state
  claims.put(claim)
  return change
end

-- check_remaining refuses to take more from a claim than is left of it.
function claims.check_remaining(account, claim, amount)
  if amount > claim.remaining or claim.remaining == 0 then
    return refuse.with("exceeds_remaining", account[ID], { figure = claim.remaining })
  end
end

return claims
