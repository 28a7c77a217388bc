-- store writes what the units merged: one record, and the changed rows.
-- luacheck: read globals draft source rows, globals head

local store = {}

-- Lua's stack bounds unpack, and miniredis's bounds table.concat too.
local CHUNK = 2000

local function join(list, n)
  if n <= CHUNK then return n == 0 and "" or table.concat(list, "\n", 1, n) end
  local parts = {}
  for first = 1, n, CHUNK do parts[#parts + 1] = table.concat(list, "\n", first, math.min(n, first + CHUNK - 1)) end
  return table.concat(parts, "\n")
end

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
      local figures = rows.figures(account)
      row = figures .. "\t" .. account.settings
      recorded[r + 1], recorded[r + 2], r = id, account.settings == account.loaded_settings and figures or row, r + 2
    end
    if row then cached[c + 1], cached[c + 2], c = id, row, c + 2 end
  end
  return cached, recorded
end

local function append(accounts, operations)
  local entries, previous = join(draft.entries, draft.entries.n), head.token
  head.sequence, head.at, head.operations = head.sequence + 1, source.at, head.operations + operations
  head.token = string.sub(redis.sha1hex(previous .. source.call.nonce .. redis.sha1hex(entries)), 1, 16)
  local record = {
    "format", tostring(head.FORMAT), "generation", string.format("%d", head.generation),
    "token", head.token, "previous", previous,
    "at", string.format("%d", head.at), "operations", string.format("%d", head.operations),
    "entries", entries, "accounts", join(accounts, #accounts), "voids", join(draft.voids, draft.voids.n),
    "claims", join(draft.claims, draft.claims.n), "events", join(draft.events, draft.events.n),
  }
  redis.call("XADD", head.journal, head.record_id(head.sequence), unpack(record))
  return record
end

-- all returns the record's fields, which are none if no operation applied.
-- Redis refuses only a script's first write when it is out of memory or
-- read-only, so either everything here is written or nothing is.
function store.all(operations)
  local cached, recorded = account_rows()
  local record = operations > 0 and append(recorded, operations) or {}
  if #cached > 0 then
    head.accounts_young = head.accounts_young + put(head.accounts.young, cached, #cached)
    head.recent_young = head.recent_young + put(head.recent.young, draft.recent, draft.recent.n)
    head.save("sequence", "token", "at", "operations", "accounts_young", "recent_young")
  end
  for zone, windows in pairs(source.new_zones) do redis.call("HSET", head.key, "zone:" .. zone, windows) end
  return record
end

return store
