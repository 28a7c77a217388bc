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
-- record carries settings only when a rule has set them.
local function account_rows()
  local cached, recorded, c, r = {}, {}, 0, 0
  for id, account in pairs(source.accounts) do
    local row = account.uncached
    if account.version ~= account.loaded_version then
      local figures = rows.figures(account, source.at)
      row = figures .. "\t" .. account.settings
      recorded[r + 1], recorded[r + 2], r = id, account.adopted and row or figures, r + 2
    end
    if row then cached[c + 1], cached[c + 2], c = id, row, c + 2 end
  end
  return cached, recorded
end

local function push(list, first, second)
  local last = #list
  list[last + 1], list[last + 2] = first, second
end

local function add_section(record, name, list, n)
  for first = 1, n, PART do push(record, name, table.concat(list, "\n", first, math.min(n, first + PART - 1))) end
end

-- add_merged records merged debits. Redis keeps their text once, and under each
-- key only a pointer to its place there.
local function add_merged(record, recent, text, debits)
  push(record, "merged", text)
  push(record, "keys", debits.keys)
  local name = string.format("@%d.%d", head.sequence, #record)
  push(recent, name, text)
  local fields, prefix, last = debits.fields, name .. ":", #recent
  local digits = { "1", "2", "3", "4", "5", "6", "7", "8", "9", [0] = "0" }
  local tens = prefix
  for i = 1, #fields do
    -- Turning a number into text costs more than all else that a key needs.
    local units = i % 10
    if units == 0 then tens = prefix .. i / 10 end
    recent[last + 2 * i - 1], recent[last + 2 * i] = fields[i], tens .. digits[units]
  end
end

-- add_writes sorts the draft's writes into the record's sections, and returns those that Redis remembers.
local function add_writes(record)
  local writes, kinds, n = draft.writes()
  if not next(kinds) then
    add_section(record, "entries", writes, n)
    return writes, n
  end
  local entries, recent, others = {}, {}, { voids = {}, claims = {}, events = {} }
  local r = 0
  for place = 2, n, 2 do
    local kind, field, row = kinds[place], writes[place - 1], writes[place]
    if kind == "merged" then
      add_section(record, "entries", entries, #entries)
      add_merged(record, recent, field, row)
      entries, r = {}, #recent
    else
      local list = others[kind] or entries
      local last = #list
      list[last + 1], list[last + 2] = field, row
      if kind ~= "unnamed" and kind ~= "events" then recent[r + 1], recent[r + 2], r = field, row, r + 2 end
    end
  end
  add_section(record, "entries", entries, #entries)
  for name, list in pairs(others) do add_section(record, name, list, #list) end
  return recent, #recent
end

-- append journals the writes, and returns the record's fields and the rows to remember.
local function append(accounts, operations)
  head.sequence, head.at, head.operations = head.sequence + 1, source.at, head.operations + operations
  local record = {
    "format", head.FORMAT, "token", "", "previous", head.token, "nonce", source.call.nonce, "generation", ARGV[2],
    "at", string.format("%d", head.at), "operations", string.format("%d", head.operations),
  }
  local recent, n = add_writes(record)
  add_section(record, "accounts", accounts, #accounts)
  for i = 1, #record do head.bytes = head.bytes + #record[i] end
  push(record, "bytes", string.format("%d", head.bytes))

  local digests = {}
  for i = 6, #record, 2 do digests[#digests + 1] = redis.sha1hex(record[i]) end
  head.advance(redis.sha1hex(table.concat(digests)))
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
  -- An ACL could let the first write through, and deny the second.
  if redis.acl_check_cmd and not redis.acl_check_cmd("HSET", head.key, "", "") then head.save() end
  if operations > 0 then record, recent, n = append(recorded, operations) end
  if #cached > 0 then
    head.accounts_young = head.accounts_young + put(head.accounts.young, cached, #cached)
    head.recent_young = head.recent_young + put(head.recent.young, recent, n)
    head.save()
  end
  for zone, windows in pairs(source.new_zones) do redis.call("HSET", head.key, "zone:" .. zone, windows) end
  return record
end
