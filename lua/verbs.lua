-- verbs and claims are what rules are built from. Only they check status, range, funds and caps.
-- luacheck: read globals caps draft source rows

local verbs = {}

local MAX, LAP = 2 ^ 53 - 1, 2 ^ 53
local at, refuse, add, line = source.at, draft.refuse, draft.add, rows.line

-- with returns an operation that has more fields, or other ones.
function verbs.with(op, fields)
  fields.plain = false
  return setmetatable(fields, { __index = op })
end

-- usable returns an account that can take entries, or refuses.
local function usable(account)
  if not account then return nil end
  local terms = account.terms
  if terms.status == "closed" then return refuse("account_closed", account.id) end
  if terms.shards then return refuse("split", account.id) end
  return account
end
verbs.usable = usable

function verbs.account(id)
  return usable(draft.account(id))
end

-- family returns an account and, if it is a budget, its parent.
function verbs.family(id)
  local account = usable(draft.account(id))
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

-- fits says whether an account can hold these figures.
local function fits(balance, held)
  return balance <= MAX and held <= MAX and balance - held >= -MAX
end
verbs.fits = fits

-- post writes one entry, which adds delta to the balance and reserve to what is held.
local function post(account, op, type, delta, reserve, amount)
  local terms, before = account.terms, account.balance
  local balance, held = before + delta, account.held + reserve
  if not fits(balance, held) then refuse("balance_overflow", account.id) end
  if draft.refusal then return end
  account.balance, account.held, account.version = balance, held, account.version + 1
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
  if low and before >= low and balance < low and account.version > 1 then
    add(account.id, rows.low_balance_event(account), "events")
  end
  add(op.field, line(account, op, type, at, delta, amount), op.fingerprint == "" and "unnamed")
end
verbs.post = post

-- post_beside writes the entry that an operation makes on a second account.
-- The key stays the first account's alone.
function verbs.post_beside(account, first, op, type, delta, reserve, amount)
  post(account, verbs.with(op, {
    field = account.id .. string.sub(op.field, #first.id + 1), fingerprint = "",
    counterparty = first.id, peer_version = first.version,
  }), type, delta, reserve, amount)
end

-- book posts to an account and to its parent.
function verbs.book(account, parent, op, type, delta, reserve, amount)
  post(account, op, type, delta, reserve, amount)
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
  account.spending = account.spending + amount
  if parent then parent.spending = parent.spending + amount end
  return amount
end

-- unspend gives an amount back to the caps of the periods that counted it.
function verbs.unspend(account, parent, amount, counted_at)
  caps.restore(account, amount, counted_at)
  if parent then caps.restore(parent, amount, counted_at) end
end

return verbs
