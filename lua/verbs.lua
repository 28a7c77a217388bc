-- verbs are what rules are built from. Only they check status, range, funds and caps.
-- luacheck: read globals caps draft source rows

local verbs = {}

local MAX, LAP = 2 ^ 53 - 1, 2 ^ 53
local at, refuse = source.at, draft.refuse

-- with returns an operation that has more fields, or other ones.
function verbs.with(op, fields)
  fields.plain = false
  return setmetatable(fields, { __index = op })
end

-- usable returns an account that can take entries, or refuses.
function verbs.usable(account)
  if not account then return nil end
  if account.terms.status == "closed" then return refuse("account_closed", account.id) end
  if account.terms.shards then return refuse("split", account.id) end
  return account
end

function verbs.account(id)
  return verbs.usable(draft.account(id))
end

-- family returns an account and, if it is a budget, its parent.
function verbs.family(id)
  local account = verbs.usable(draft.account(id))
  local parent_id = account and account.terms.parent
  if not parent_id then return account end
  local parent = verbs.account(parent_id)
  return parent and account, parent
end

function verbs.match_currency(terms, other)
  if terms.currency ~= other.terms.currency or terms.scale ~= other.terms.scale then
    refuse("currency_mismatch", other.id)
  end
end

-- fits says whether the figures stay in range after an entry.
function verbs.fits(account, delta, reserve)
  local balance, held = account.balance + delta, account.held + reserve
  return balance <= MAX and held <= MAX and balance - held >= -MAX
end

-- post writes one entry, which adds delta to the balance and reserve to what is held.
function verbs.post(account, op, type, delta, reserve, amount)
  if not verbs.fits(account, delta, reserve) then refuse("balance_overflow", account.id) end
  if draft.refusal then return end
  local terms, before = account.terms, account.balance
  account.balance, account.version, account.at = before + delta, account.version + 1, at
  if reserve ~= 0 then account.held = account.held + reserve end
  -- The running total of money in outgrows a double, so it counts laps of 2^53.
  if delta > 0 then
    if delta >= LAP - account.inflow then
      account.inflow, account.laps = delta - (LAP - account.inflow), account.laps + 1
    else
      account.inflow = account.inflow + delta
    end
  end
  if terms.posting and delta ~= 0 then account.moved_version = account.version end
  local low = terms.low_balance
  if low and before >= low and before + delta < low and account.version > 1 then
    draft.add_event(account, rows.low_balance_event(account))
  end
  draft.add_entry(account, op, rows.line(account, op, type, delta, amount))
end

-- post_beside writes the entry that an operation makes on a second account.
-- The key stays the first account's alone.
function verbs.post_beside(account, first, op, type, delta, reserve, amount)
  local beside = verbs.with(op, { fingerprint = "", counterparty = first.id, peer_version = first.version })
  verbs.post(account, beside, type, delta, reserve, amount)
end

-- book posts to an account and to its parent.
function verbs.book(account, parent, op, type, delta, reserve, amount)
  verbs.post(account, op, type, delta, reserve, amount)
  if parent then verbs.post_beside(parent, account, op, type, delta, reserve, amount) end
end

-- allow returns how much of amount one account lets out, and refuses if that
-- is under least.
local function allow(account, amount, least)
  local terms = account.terms
  if terms.status == "frozen" then refuse("account_frozen", account.id) end
  if terms.rate_limit then
    if account.rate >= terms.rate_limit then
      refuse("rate_limited", account.id, terms.rate_limit, nil, at - at % 1000 + 1000)
    end
    account.rate = account.rate + 1
  end
  if terms.kind ~= "suspense" then
    local available = account.balance - account.held
    local room = available + terms.overdraft
    if room < amount then
      amount = math.max(0, room)
      if amount < least then refuse("insufficient_funds", account.id, available) end
    end
  end
  if terms.caps then
    local room, cap = caps.room(account, least)
    if cap then refuse("cap_exceeded", account.id, cap.remaining, cap.period, cap.retry_at) end
    amount = math.min(amount, room)
  end
  return amount
end

-- spend checks new spending against an account and its parent, counts it, and
-- returns how much goes through. A partial operation settles for least.
function verbs.spend(account, parent, op, amount, least)
  if not op.force then
    least = op.partial and least or amount
    amount = allow(account, amount, least)
    if parent then amount = allow(parent, amount, least) end
  end
  caps.count(account, amount)
  if parent then caps.count(parent, amount) end
  return amount
end

-- unspend gives an amount back to the caps of the periods that counted it.
function verbs.unspend(account, parent, amount, counted_at)
  caps.restore(account, amount, counted_at)
  if parent then caps.restore(parent, amount, counted_at) end
end

-- open_claim opens a claim, which keeps its account from closing.
function verbs.open_claim(account, kind, name, amount, expires_at, counterparty)
  account.claims = account.claims + 1
  draft.put_claim({
    field = draft.claim_field(account, kind, name), state = "open", amount = amount, remaining = amount,
    at = at, expires_at = expires_at or 0, counterparty = counterparty or "",
  })
end

function verbs.draw_claim(account, claim, amount)
  if amount > claim.remaining then refuse("exceeds_remaining", account.id, claim.remaining) end
  claim.remaining = claim.remaining - amount
  draft.put_claim(claim)
end

-- close_claim leaves a claim "closed" or "expired". A budget's hold keeps its
-- parent from closing too.
function verbs.close_claim(account, claim, state, parent)
  if claim.state == "open" then
    account.claims = account.claims - 1
    if parent then parent.claims = parent.claims - 1 end
  end
  claim.state = state
  draft.put_claim(claim)
end

return verbs
