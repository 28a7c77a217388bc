-- head is a partition's last position in its journal, and what it knows of its other keys in Redis.
--
-- Every script takes the same KEYS, and the SQL cursor as ARGV[1..4]: database, generation, sequence, token.

-- The head keeps the tokens of so many of the latest records, which saves reading one.
local tokens_kept = 16

-- try reads a key that may be of the wrong type, which is damage and gives nil.
-- Any other error, such as a denied command, is raised by making the call again.
local function try(...)
  local reply = redis.pcall(...)
  if type(reply) ~= "table" or not reply.err then return reply end
  if not string.find(reply.err, "WRONGTYPE", 1, true) then return redis.call(...) end
end

-- The head is stored as one JSON list of these, the texts first. Earlier formats stored fewer of them.
local texts = { "database", "token", "tokens", "trimmed_token" }
local numbers = {
  "generation", "sequence", "at", "operations",
  -- trimmed is the last record that was dropped from the journal, and evicted the last whose rows may be gone.
  "trimmed", "trimmed_operations", "evicted", "sealed_until",
  -- Each pair of hashes has their sizes, the last record that wrote to the old one, and when that was the young one.
  "accounts_young", "accounts_old", "accounts_old_sequence", "accounts_rotated_at",
  "claims_young", "claims_old", "claims_old_sequence", "claims_rotated_at",
  "bytes", "trimmed_bytes",
  -- rows_format is that of the release which last reset the partition, and so wrote its rows.
  "rows_format",
  -- locked_before is the latest lock that any call has brought from SQL.
  "locked_before",
  "keys_young", "keys_old", "keys_old_sequence", "keys_rotated_at",
}

local head = {
  key = KEYS[1],
  journal = KEYS[2],
  -- New rows go in the young hash. A rotation drops the old one, and the young one takes its place.
  accounts = { name = "accounts", young = KEYS[3], old = KEYS[4] },
  claims = { name = "claims", young = KEYS[5], old = KEYS[6] },
  keys = { name = "keys", young = KEYS[7], old = KEYS[8] },
  cursor = { database = ARGV[1], generation = tonumber(ARGV[2]), sequence = tonumber(ARGV[3]), token = ARGV[4] },
}

local stored = try("HMGET", head.key, "format", "state") or {}
local format_is_known = stored[1] == FORMAT or stored[1] == "2" or stored[1] == "1"
local readable, state = pcall(cjson.decode, format_is_known and stored[2])
if not readable then state = {} end
for i, name in ipairs(texts) do head[name] = state[i] or "" end
for i, name in ipairs(numbers) do head[name] = state[#texts + i] or 0 end

-- save also marks the head with this format, which keeps the scripts of earlier ones out.
function head.save()
  local values = {}
  for i, name in ipairs(texts) do values[i] = head[name] end
  for i, name in ipairs(numbers) do values[#texts + i] = head[name] end
  local form = "[" .. string.rep('"%s",', #texts) .. string.rep("%d,", #numbers - 1) .. "%d]"
  redis.call("HSET", head.key, "format", FORMAT, "state", string.format(form, unpack(values)))
end

-- record_id is the stream id of the record with that sequence.
function head.record_id(sequence)
  return string.format("%d-0", sequence)
end

-- settings_field is the field that has an account's settings, beside the field of its row.
function head.settings_field(id)
  return id .. "\tsettings"
end

-- advance takes the token of a new record from a digest.
function head.advance(digest)
  head.token = string.sub(digest, 1, TOKEN_LENGTH)
  head.tokens = string.sub(head.tokens, (1 - tokens_kept) * TOKEN_LENGTH) .. head.token
end

-- is_whole tells a key that was evicted or deleted from one that is rightly absent.
local function is_whole()
  return try("XLEN", head.journal) == head.sequence - head.trimmed
    and try("HLEN", head.accounts.young) == head.accounts_young
    and try("HLEN", head.accounts.old) == head.accounts_old
    and try("HLEN", head.claims.young) == head.claims_young
    and try("HLEN", head.claims.old) == head.claims_old
    and try("HLEN", head.keys.young) == head.keys_young
    and try("HLEN", head.keys.old) == head.keys_old
end

local function token_at(sequence)
  if sequence == head.sequence then return head.token end
  if sequence == head.trimmed then return head.trimmed_token end
  local last = #head.tokens - (head.sequence - sequence) * TOKEN_LENGTH
  if last > 0 then return string.sub(head.tokens, last - TOKEN_LENGTH + 1, last) end
  local id = head.record_id(sequence)
  local fields = redis.call("XRANGE", head.journal, id, id)[1][2]
  for i = 1, #fields, 2 do
    if fields[i] == "token" then return fields[i + 1] end
  end
end

-- relation says how Redis relates to the cursor; cache/script.go explains each answer.
-- Only "ok" and "outdated" mean that the cursor is on Redis's chain of records.
function head.relation()
  local cursor = head.cursor
  if stored[1] and not format_is_known then return "unreadable" end
  if head.database == "" then return "empty" end
  if head.database ~= cursor.database then return "foreign" end
  if head.generation < cursor.generation then return "older" end
  if head.generation > cursor.generation then return "newer" end
  if not is_whole() then return "damaged" end
  if cursor.sequence > head.sequence then return "behind" end
  if cursor.sequence >= head.trimmed and token_at(cursor.sequence) ~= cursor.token then return "diverged" end
  if head.rows_format ~= tonumber(FORMAT) then return "outdated" end
  return "ok"
end

-- relation_for_rows also asks whether what Go has learned from SQL, as of some record, is new enough to
-- stand in for what Redis has dropped. Without as_of, Go has learned nothing that the call relies on.
function head.relation_for_rows(as_of)
  local relation = head.relation()
  if relation == "ok" and as_of and as_of < head.evicted then return "stale" end
  return relation
end

-- find returns a value from a pair of hashes, or false.
function head.find(pair, field)
  return redis.call("HGET", pair.young, field) or redis.call("HGET", pair.old, field)
end

-- clock is Redis's time in milliseconds, by which all instances decide.
function head.clock()
  local time = redis.call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

return head
