-- verbs and claims are what rules are built from. Only they check status, schedule, range, funds and caps.
--
-- An operation with a count stands for that many merged debits, whose sum is its amount.
-- luacheck: read globals alerts caps debts grants pacing parts rows schedule source, globals draft

local verbs = {}

local MAX, LAP, NOTHING = 2 ^ 53 - 1, 2 ^ 53, rows.NOTHING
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

-- may_owe says whether an account could be in debt after it has spent an amount. The debt of one that can
-- never have a grant does not matter.
function verbs.may_owe(account, amount)
  local terms, more = account.terms, account.more
  return (account.balance < amount or more.grants or more.pinned) and not terms.unfunded and not terms.ceiling
end

-- incur returns the shares of debt that spending an amount makes on an account and its ancestors, if any.
function verbs.incur(account, amount)
  local shares, level = nil, not draft.refusal and account
  while level do
    local share = verbs.may_owe(level, amount) and debts.incur(level, level ~= account and level.id or nil, amount)
    if share then
      shares = shares or {}
      shares[#shares + 1] = share
    end
    level = level.parent
  end
  return shares
end

local WITHDRAWALS = { transfer_out = true, adjustment = true, revocation = true, posting = true }

-- post writes one entry, which adds delta to the balance and reserve to what is held.
-- It returns the entry's version, since lapses may follow it.
local function post(account, op, type, delta, reserve, amount)
  local terms, count = account.terms, op.count
  local balance, held = account.balance + delta, account.held + reserve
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
  if account.more.withdrawn or delta < 0 and WITHDRAWALS[type] and verbs.may_owe(account, 0) then
    debts.track_withdrawn(account, type, delta)
  end
  local version, granted = account.version, account.notes or account.more.grants
  if not count then
    local described = granted and parts.describe(account, op, type, delta) or op
    add(op.field, entry_row(account, described, type, at, delta, amount), op.fingerprint == "" and "unnamed")
  end
  if granted then grants.finish(account) end
  if terms.watched then
    if terms.paced then pacing.see(account, type, delta, op) end
    if not op.quiet then alerts.check(account, op) end
  end
  return version
end
verbs.post = post

-- own makes the operation of an entry that time or a setting causes. It is quiet: whoever
-- writes such entries checks the alerts after the last, so that none is sent for a passing figure.
function verbs.own(account, key, fields)
  fields.field, fields.fingerprint, fields.quiet = account.id .. "\t" .. key, "", true
  return fields
end

-- post_beside writes the entry that an operation makes on a second account, after the
-- one of that version on the first. The key stays the first account's alone.
function verbs.post_beside(account, first, version, op, type, delta, reserve, amount)
  post(account, op.count and op or verbs.with(op, {
    field = account.id .. string.sub(op.field, #first.id + 1), fingerprint = "",
    counterparty = first.id, peer_version = version, paid = false, debts = false,
  }), type, delta, reserve, amount)
end

-- book posts to an account and to its ancestors.
function verbs.book(account, op, type, delta, reserve, amount)
  local version, level = post(account, op, type, delta, reserve, amount), account.parent
  while level do
    verbs.post_beside(level, account, version, op, type, delta, reserve, amount)
    level = level.parent
  end
end

-- holds_free_at is no later than the first expiry of one of an account's holds.
function verbs.holds_free_at(account)
  return account.held > 0 and math.max(at, account.holds_expire) or MAX
end

-- refuse_funds says when holds that expire, or the next allowance, may make up what is short.
local function refuse_funds(account, available, short)
  local time = account.held >= short and verbs.holds_free_at(account) or MAX
  if account.terms.allowance then time = math.min(time, account.more.allowance.ends) end
  refuse("insufficient_funds", account.id, available, nil, time < MAX and time or nil)
end

-- take_plain returns how much of amount an account's plain money covers, and refuses if that is under least.
function verbs.take_plain(account, amount, least)
  local free, live = grants.free_money(account)
  local available = account.balance - account.held - free
  local room = math.max(0, available + (live and 0 or account.terms.overdraft))
  if room < least then refuse("insufficient_funds", account.id, available, live and "plain" or nil) end
  return math.min(amount, room)
end

-- allow returns how much of amount one account lets out, and refuses if that is
-- under least. ahead is what the same entry adds to the available funds before it.
local function allow(account, op, amount, least, ahead)
  local terms = account.terms
  if terms.status == "frozen" then refuse("account_frozen", account.id) end
  if terms.schedule then schedule.check(account) end
  if terms.rate_limit and op.count ~= 0 then
    account.rate = account.rate + (op.count or 1)
    if account.rate > terms.rate_limit then
      refuse("rate_limited", account.id, terms.rate_limit, nil, at - at % 1000 + 1000)
    end
  end
  local available = account.balance - account.held + ahead
  if terms.kind == "standard" and not terms.unfunded then
    if op.to and account.more.grants then amount = verbs.take_plain(account, amount, least) end
    local room = available + terms.overdraft
    if room < amount then
      amount = math.max(0, room)
      if amount < least then refuse_funds(account, available, least - room) end
    end
  end
  if (terms.caps or terms.paced) and not draft.refusal then
    local room, cap = caps.room(account, least, available)
    if cap then refuse("cap_exceeded", account.id, cap.remaining, cap.period, cap.retry_at) end
    amount = math.min(amount, room)
  end
  return amount
end

-- check returns how much of amount an account and its ancestors let out, and refuses if
-- that is under least. ahead is nil, or has that figure for each level.
local function check(account, op, amount, least, ahead)
  while account do
    amount = allow(account, op, amount, least, ahead and ahead[account] or 0)
    account = account.parent
  end
  return amount
end
verbs.check = check

-- room is check for what goes ahead even with nothing.
function verbs.room(account, op, amount, ahead)
  if draft.refusal then return 0 end
  amount = check(account, op, amount, 1, ahead)
  if draft.refusal then amount, draft.refusal = 0, false end
  return amount
end

-- recount adds an amount to the spending of the periods that hold a time, or with a negative one gives it back.
function verbs.recount(account, amount, counted_at)
  while account and amount ~= 0 do
    caps.count(account, amount, counted_at)
    if account.more.plan then pacing.count(account, amount, counted_at) end
    account = account.parent
  end
end

-- counted_at is the time at which an operation or an entry counts in caps. Only force lets a caller choose it.
function verbs.counted_at(op, time)
  return op.forced and op.occurred_at and math.min(tonumber(op.occurred_at), time) or time
end

-- count adds new spending to an account and its ancestors, and says whether any of them has grants.
local function count(account, op, amount)
  local late, granted = op.forced and op.occurred_at, false
  if late then verbs.recount(account, amount, verbs.counted_at(op, at)) end
  while account do
    if not late then account.spending = account.spending + amount end
    if account.more ~= NOTHING then
      if account.more.plan and not late then pacing.count(account, amount, at) end
      granted = granted or account.more.grants
    end
    account = account.parent
  end
  return granted
end
verbs.count = count

-- spend checks new spending and counts it. It returns how much goes through, and whether
-- there are grants to draw it from. A partial operation takes as little as least.
function verbs.spend(account, op, amount, least)
  if not op.force then amount = check(account, op, amount, op.partial and least or amount) end
  return amount, count(account, op, amount)
end

return verbs
