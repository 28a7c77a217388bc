-- verbs and claims are what rules are built from. Only they check status, range, funds and caps.
--
-- An operation with a count stands for that many merged debits, whose sum is its amount.
-- luacheck: read globals caps draft source rows

local verbs = {}

local MAX, LAP = 2 ^ 53 - 1, 2 ^ 53
local at, refuse, add, entry_row = source.at, draft.refuse, draft.add, rows.entry_row

-- with returns an operation that has more fields, or other ones.
function verbs.with(op, fields)
  fields.bare = false
  return setmetatable(fields, { __index = op })
end

-- usable returns an account that can take entries, or refuses.
local function usable(account)
  if account and account.terms.refusal then return refuse(account.terms.refusal, account.id) end
  return account
end
verbs.usable = usable

function verbs.account(id)
  return usable(draft.account(id))
end

-- family returns an account from which parent leads to each of its ancestors in turn.
local function family(id)
  local account = usable(draft.account(id))
  if not account or not account.terms.parent then return account end
  account.parent = family(account.terms.parent) or false
  return account.parent and account or nil
end
verbs.family = family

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

-- announce adds an event about an account's last entry. Merged debits cannot say
-- which of them it is about, so it has them decided one by one.
function verbs.announce(account, op, type, data)
  if op.count then return refuse("one_by_one", account.id) end
  add(account.id, string.format("%d\t", account.version) .. type .. "\t" .. rows.json(data), "events")
end

-- post writes one entry, which adds delta to the balance and reserve to what is held.
local function post(account, op, type, delta, reserve, amount)
  local terms, before, count = account.terms, account.balance, op.count
  local balance, held = before + delta, account.held + reserve
  local objection = terms.watch and terms.watch(account, type, delta) or not fits(balance, held) and "balance_overflow"
  if objection then refuse(objection, account.id) end
  if draft.refusal then return end
  account.balance, account.held, account.version = balance, held, account.version + (count or 1)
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
    verbs.announce(account, op, "balance.low", { balance = balance, low_balance = low })
  end
  if not count then add(op.field, entry_row(account, op, type, at, delta, amount), op.fingerprint == "" and "unnamed") end
end
verbs.post = post

-- post_beside writes the entry that an operation makes on a second account.
-- The key stays the first account's alone.
function verbs.post_beside(account, first, op, type, delta, reserve, amount)
  post(account, op.count and op or verbs.with(op, {
    field = account.id .. string.sub(op.field, #first.id + 1), fingerprint = "",
    counterparty = first.id, peer_version = first.version,
  }), type, delta, reserve, amount)
end

-- book posts to an account and to its ancestors.
function verbs.book(account, op, type, delta, reserve, amount)
  post(account, op, type, delta, reserve, amount)
  local level = account.parent
  while level do
    verbs.post_beside(level, account, op, type, delta, reserve, amount)
    level = level.parent
  end
end

-- allow returns how much of amount one account lets out, and refuses if that
-- is under least.
local function allow(account, op, amount, least)
  local terms = account.terms
  if terms.status == "frozen" then refuse("account_frozen", account.id) end
  if terms.rate_limit then
    account.rate = account.rate + (op.count or 1)
    if account.rate > terms.rate_limit then
      refuse("rate_limited", account.id, terms.rate_limit, nil, at - at % 1000 + 1000)
    end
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

-- spend checks new spending against an account and its ancestors, counts it, and
-- returns how much goes through. A partial operation takes as little as least.
function verbs.spend(account, op, amount, least)
  least = op.partial and least or amount
  local level = not op.force and account
  while level do
    amount = allow(level, op, amount, least)
    level = level.parent
  end
  level = account
  while level do
    level.spending = level.spending + amount
    level = level.parent
  end
  return amount
end

-- unspend gives an amount back to the caps of the periods that counted it.
function verbs.unspend(account, amount, counted_at)
  while account and amount > 0 do
    caps.restore(account, amount, counted_at)
    account = account.parent
  end
end

return verbs
