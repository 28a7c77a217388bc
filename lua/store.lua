-- store writes what the units merged: one record, and the changed rows.
-- luacheck: read globals draft source rows, globals head

-- Lua's stack bounds unpack.
local CHUNK = 2000
-- A section goes in parts of this many lines, each under the section's name.
-- Lua would hash a longer text again each time that it grew.
local PART = 80

-- put sets the first n values of a list of fields and rows, and returns how many were new.
local function put(key, list, n)
  local added = 0
  for first = 1, n, CHUNK do
    added = added + redis.call("HSET", key, unpack(list, first, math.min(n, first + CHUNK - 1)))
  end
  return added
end

-- account_rows returns the accounts to cache, and those for the record. The
-- record carries settings only when they changed.
local function account_rows()
  local cached, recorded, c, r = {}, {}, 0, 0
  for id, account in pairs(source.accounts) do
    local row = account.uncached
    if account.version ~= account.loaded_version then
      local figures = rows.figures(account, source.at)
      row = figures .. "\t" .. account.settings
      recorded[r + 1], recorded[r + 2], r = id, account.settings == account.loaded_settings and figures or row, r + 2
    end
    if row then cached[c + 1], cached[c + 2], c = id, row, c + 2 end
  end
  return cached, recorded
end

-- sort parts the draft's writes into the record's sections, and what Redis remembers.
local function sort(writes, kinds, n)
  local lists = { entries = {}, voids = {}, claims = {}, events = {}, recent = {} }
  local function add(list, place)
    local last = #list
    list[last + 1], list[last + 2] = writes[place - 1], writes[place]
  end
  for place = 2, n, 2 do
    local kind = kinds[place]
    add(lists[kind] or lists.entries, place)
    if kind ~= "unnamed" and kind ~= "events" then add(lists.recent, place) end
  end
  return lists
end

local function add_section(record, name, list, n)
  for first = 1, n, PART do
    local last = #record
    record[last + 1], record[last + 2] = name, table.concat(list, "\n", first, math.min(n, first + PART - 1))
  end
end

-- append journals the writes, and returns the record's fields and the rows to remember.
local function append(accounts, operations)
  head.sequence, head.at, head.operations = head.sequence + 1, source.at, head.operations + operations
  local record = {
    "format", head.FORMAT, "token", "", "previous", head.token, "generation", ARGV[2],
    "at", string.format("%d", head.at), "operations", string.format("%d", head.operations),
  }
  local header, recent, kinds, n = #record, draft.writes()
  if next(kinds) then
    local lists = sort(recent, kinds, n)
    for _, name in ipairs({ "entries", "voids", "claims", "events" }) do
      add_section(record, name, lists[name], #lists[name])
    end
    recent, n = lists.recent, #lists.recent
  else
    add_section(record, "entries", recent, n)
  end
  add_section(record, "accounts", accounts, #accounts)

  local digests = head.token .. source.call.nonce
  for i = header + 2, #record, 2 do digests = digests .. redis.sha1hex(record[i]) end
  head.advance(redis.sha1hex(digests))
  record[4] = head.token
  redis.call("XADD", head.journal, head.record_id(head.sequence), unpack(record))
  return record, recent, n
end

-- store returns the record's fields, which are none if no operation applied.
-- Redis refuses only a script's first write when it is out of memory or
-- read-only, so either everything here is written or nothing is.
return function(operations)
  local cached, recorded = account_rows()
  local record, recent, n = {}, nil, 0
  if operations > 0 then record, recent, n = append(recorded, operations) end
  if #cached > 0 then
    head.accounts_young = head.accounts_young + put(head.accounts.young, cached, #cached)
    head.recent_young = head.recent_young + put(head.recent.young, recent, n)
    head.save()
  end
  for zone, windows in pairs(source.new_zones) do redis.call("HSET", head.key, "zone:" .. zone, windows) end
  return record
end
