-- source finds what the rules read: in Redis, or else in what the caller looked
-- up in SQL. What neither has goes in source.need.
-- luacheck: read globals head rows

local source = {}

-- ARGV[5] is JSON. accounts, keys and claims hold rows from SQL by field, an
-- account's being "" where SQL has none. blind means that there was no look-up.
local call = cjson.decode(ARGV[5])
source.call = call

-- Time never goes back within a partition, whichever instance calls.
local at = math.max(call.now, head.at)
source.at = at

source.need = { accounts = {}, zones = {} }
-- accounts holds every account that was read, and new_zones the windows to keep.
source.accounts, source.new_zones = {}, {}

local PERIODS = { "hour", "day", "week", "month" }
source.PERIODS = PERIODS

local zones = {}

local function current(text)
  local windows = text and cjson.decode(text)
  return windows and windows.hour[1] <= at and at < windows.hour[2] and windows
end

-- windows gives the start and end of each period that holds now, in a zone.
function source.windows(zone)
  local windows = zones[zone] or current(redis.call("HGET", head.key, "zone:" .. zone))
  if not windows then
    windows = current(call.zones[zone])
    if windows then
      source.new_zones[zone] = call.zones[zone]
    else
      table.insert(source.need.zones, zone)
      -- Nothing will be stored; carrying on finds the call's other needs.
      local any = { 0, at + 1 }
      windows = { hour = any, day = any, week = any, month = any }
    end
  end
  zones[zone] = windows
  return windows
end

-- roll forgets what was counted in periods that have ended since the last entry.
local function roll(account)
  local windows = source.windows(account.terms.timezone)
  if account.at < windows.hour[1] then
    for _, period in ipairs(PERIODS) do
      if account.at < windows[period][1] then account[period] = 0 end
    end
  end
  if account.at < at - at % 1000 then account.rate = 0 end
end

local function keep(id, row)
  local account = rows.account(id, row)
  source.accounts[id] = account
  return account
end

local missing = {}

-- account returns an account, or nil if there is none or it is needed.
function source.account(id)
  if missing[id] then return nil end
  local cached = head.find(head.accounts, id)
  local row = cached or call.accounts[id]
  if not row or row == "" then
    missing[id] = true
    if not row and not call.blind then table.insert(source.need.accounts, id) end
    return nil
  end
  local account = keep(id, row)
  account.uncached = not cached and row
  roll(account)
  return account
end

-- blank returns an account at version 0, for a rule to open.
function source.blank(id)
  return keep(id, rows.BLANK)
end

-- The look-up has seen all that the old hash holds, once the cursor is past it.
local hashes = { head.recent.young }
if call.blind or head.cursor.sequence < head.recent_old_sequence then hashes[2] = head.recent.old end

-- keys returns the lines stored under some keys, with false for each new one.
-- SQL's wins: if a key was ever used twice, SQL has the first use.
function source.keys(fields)
  local lines = redis.call("HMGET", hashes[1], unpack(fields))
  if hashes[2] then
    for i, line in ipairs(redis.call("HMGET", hashes[2], unpack(fields))) do lines[i] = line or lines[i] end
  end
  if next(call.keys) then
    for i, field in ipairs(fields) do lines[i] = call.keys[field] or lines[i] end
  end
  return lines
end

-- claim returns a claim's row, or nil. Redis's wins, being the newer.
function source.claim(field)
  return head.find(head.recent, field) or call.claims[field]
end

return source
