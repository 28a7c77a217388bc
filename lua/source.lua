-- source finds what the rules read: in Redis, or else in what the caller looked
-- up in SQL. What was not looked up goes in source.need, and is never taken as absent.
-- luacheck: read globals head rows upkeep

local source = {}

-- ARGV[5] is JSON. accounts, keys and claims hold rows from SQL by field, with ""
-- where SQL has none. offline means that there was no look-up.
local call = cjson.decode(ARGV[5])
source.call = call

-- Time is Redis's, and never goes back within a partition.
source.clock = call.clock or head.clock()
local at = math.max(source.clock, head.at)
source.at = at

local need = { accounts = {}, keys = {}, claims = {}, zones = {} }
source.need, source.lacking = need, false

local function lack(kind, name)
  table.insert(need[kind], name)
  source.lacking = true
end

-- fetched returns a row that the caller looked up, or nil.
local function fetched(kind, field)
  local row = call[kind][field]
  if not row and not call.offline then lack(kind, field) end
  return row ~= "" and row or nil
end

-- accounts holds every account that was read, and new_zones the answers to keep.
source.accounts, source.new_zones = {}, {}

local PERIODS = { "hour", "day", "week", "month" }
source.PERIODS = PERIODS

local answers = {}

-- current decodes an answer, if it still holds: in its period, or else for an hour.
local function current(text)
  local answer = text and cjson.decode(text)
  local span = answer and (answer.period or answer.hour)
  return span and span[1] <= at and at < span[2] and answer
end

-- calendar returns Go's answer to a question, or nil if it is needed; see cache/calendar.go.
-- An answer that is shared by all accounts of a zone is kept for later calls.
function source.calendar(question, shared)
  local answer = answers[question]
  if answer == nil then
    answer = shared and current(redis.call("HGET", head.key, "zone:" .. question))
    if not answer then
      answer = current(call.zones[question]) or false
      if not answer then lack("zones", question) elseif shared then source.new_zones[question] = call.zones[question] end
    end
    answers[question] = answer
  end
  return answer
end

-- windows gives the start and end of each period that holds now, in a zone.
function source.windows(zone)
  local windows = answers[zone] or source.calendar(zone, true)
  if not windows then
    -- Nothing will be stored; carrying on finds the call's other needs.
    local any = { at - at % 60000, at - at % 60000 + 60000 }
    windows = { hour = any, day = any, week = any, month = any }
    answers[zone] = windows
  end
  return windows
end

-- periods gives the windows in which an account counts its spending: those of
-- its zone, unless a change of zone has kept others running. It also says whether it has.
function source.periods(account)
  local windows, kept = source.windows(account.terms.timezone), account.more.periods
  if not kept then return windows end
  local periods, differ = {}, false
  for _, period in ipairs(PERIODS) do
    local old, natural = kept[period], windows[period]
    periods[period] = at < old[2] and old or natural[1] < old[2] and { old[2], natural[2] } or natural
    differ = differ or periods[period] ~= natural
  end
  return periods, differ
end

-- roll forgets what was counted in periods that have ended since the last entry.
local function roll(account)
  local periods, differ = source.periods(account)
  if differ or account.at < periods.hour[1] then
    for _, period in ipairs(PERIODS) do
      if account.at < periods[period][1] then account[period] = 0 end
    end
  end
  if differ == false then rows.keep(account, "periods", nil) end
  if account.rate > 0 and account.at < at - at % 1000 then account.rate = 0 end
end

local missing, foreseen = {}, {}

-- foresee reads the rows of many accounts in one call, where each would take its own.
-- Their ids stand in a list from one place on, a stride apart.
function source.foresee(list, first, stride)
  local ids = {}
  for i = first, #list, stride do
    local id = list[i]
    if foreseen[id] == nil then ids[#ids + 1], foreseen[id] = id, false end
  end
  local found = redis.call("HMGET", head.accounts.young, unpack(ids))
  for i = 1, #ids do foreseen[ids[i]] = found[i] end
end

-- account returns an account, or nil if there is none or it is needed.
function source.account(id)
  if missing[id] then return nil end
  local cached = foreseen[id] or head.find(head.accounts, id)
  local row = cached or fetched("accounts", id)
  if not row then
    missing[id] = true
    return nil
  end
  local account = rows.account(id, row)
  if not cached then account.uncached = row end
  roll(account)
  if account.more ~= rows.NOTHING then account.overdue = upkeep.next_change(account) <= at end
  source.accounts[id] = account
  return account
end

-- blank returns an account at version 0, for a rule to open.
function source.blank(id)
  source.accounts[id] = rows.account(id, rows.BLANK)
  return source.accounts[id]
end

-- The look-up has seen all that the old hash holds, once the cursor is past it.
local hashes = { head.recent.young }
if call.offline or head.cursor.sequence < head.recent_old_sequence then hashes[2] = head.recent.old end

-- cached_keys returns the rows that Redis has under some keys, with false for each other.
function source.cached_keys(fields)
  local found = redis.call("HMGET", hashes[1], unpack(fields))
  if hashes[2] then
    for i, row in ipairs(redis.call("HMGET", hashes[2], unpack(fields))) do found[i] = row or found[i] end
  end
  return found
end

-- key returns the row under a key that an operation refers to. SQL's wins: if a
-- key was ever used twice, SQL has the first use.
function source.key(field)
  return fetched("keys", field) or source.cached_keys({ field })[1]
end

-- claim returns a claim's row, or nil. Redis's wins, being the newer.
function source.claim(field)
  return head.find(head.recent, field) or fetched("claims", field)
end

return source
