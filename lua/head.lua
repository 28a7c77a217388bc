-- head is a partition's last position, and what it knows of its other keys.
--
-- Every script takes the same KEYS, and the SQL cursor as ARGV[1..4]:
-- database, generation, sequence, token.

local head = {
  key = KEYS[1],
  journal = KEYS[2],
  -- New rows go in young. A rotation drops old, and young takes its place.
  accounts = { name = "accounts", young = KEYS[3], old = KEYS[4] },
  recent = { name = "recent", young = KEYS[5], old = KEYS[6] },
  cursor = { database = ARGV[1], generation = tonumber(ARGV[2]), sequence = tonumber(ARGV[3]), token = ARGV[4] },
  FORMAT = 1,
}

local TEXTS = 3
local FIELDS = {
  "database", "token", "trimmed_token",
  "format", "generation", "sequence", "at", "operations", "trimmed", "trimmed_operations", "floor", "sealed_until",
  "accounts_young", "accounts_old", "accounts_old_sequence", "accounts_rotated_at",
  "recent_young", "recent_old", "recent_old_sequence", "recent_rotated_at",
}

-- A key of the wrong type gives an error here, and so reads as no head.
local stored = redis.pcall("HMGET", head.key, unpack(FIELDS)) or {}
for i, name in ipairs(FIELDS) do
  head[name] = i <= TEXTS and (stored[i] or "") or tonumber(stored[i] or 0)
end

-- record_id is the stream id of the record with that sequence.
function head.record_id(sequence)
  return string.format("%d-0", sequence)
end

-- save stores the named fields.
function head.save(...)
  local values = {}
  for i, name in ipairs({ ... }) do
    local value = head[name]
    values[2 * i - 1], values[2 * i] = name, type(value) == "number" and string.format("%d", value) or value
  end
  redis.call("HSET", head.key, unpack(values))
end

-- whole tells an evicted or deleted key from one that is rightly absent.
local function whole()
  return redis.pcall("XLEN", head.journal) == head.sequence - head.trimmed
    and redis.pcall("HLEN", head.accounts.young) == head.accounts_young
    and redis.pcall("HLEN", head.accounts.old) == head.accounts_old
    and redis.pcall("HLEN", head.recent.young) == head.recent_young
    and redis.pcall("HLEN", head.recent.old) == head.recent_old
end

local function token_at(sequence)
  if sequence == head.sequence then return head.token end
  if sequence == head.trimmed then return head.trimmed_token end
  local id = head.record_id(sequence)
  local fields = redis.call("XRANGE", head.journal, id, id)[1][2]
  for i = 1, #fields, 2 do
    if fields[i] == "token" then return fields[i + 1] end
  end
end

-- standing says how Redis relates to the cursor. Only "ok" means that the
-- cursor is on Redis's chain.
function head.standing()
  local cursor = head.cursor
  if head.database == "" then return "empty" end
  if head.database ~= cursor.database then return "foreign" end
  if head.format ~= head.FORMAT then return "unreadable" end
  if head.generation < cursor.generation then return "older" end
  if head.generation > cursor.generation then return "newer" end
  if not whole() then return "damaged" end
  if cursor.sequence > head.sequence then return "behind" end
  if cursor.sequence >= head.trimmed and token_at(cursor.sequence) ~= cursor.token then return "diverged" end
  return "ok"
end

-- standing_for_rows also asks whether rows that were read from SQL together
-- with the cursor are new enough to stand in for what Redis has dropped.
function head.standing_for_rows(blind)
  local standing = head.standing()
  if standing == "ok" and not blind and head.cursor.sequence < head.floor then return "stale" end
  return standing
end

-- find returns a row of a rotating pair, or false.
function head.find(pair, field)
  return redis.call("HGET", pair.young, field) or redis.call("HGET", pair.old, field)
end

return head
