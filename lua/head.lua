-- head is a partition's last position, and what it knows of its other keys.
--
-- Every script takes the same KEYS, and the SQL cursor as ARGV[1..4]:
-- database, generation, sequence, token.

local FORMAT, TOKEN_LENGTH, TOKENS_KEPT = "2", 16, 16

-- try reads a key that may be of the wrong type, which is damage and gives nil.
-- Any other error, such as a denied command, is raised by making the call again.
local function try(...)
  local reply = redis.pcall(...)
  if type(reply) ~= "table" or not reply.err then return reply end
  if not string.find(reply.err, "WRONGTYPE", 1, true) then return redis.call(...) end
end

-- The state is one JSON array, in the order that save writes. Format 2 reads all
-- that format 1 stored, and the first save keeps the scripts of format 1 out.
local stored = try("HMGET", KEYS[1], "format", "state") or {}
local known_format = stored[1] == FORMAT or stored[1] == "1"
local readable, s = pcall(cjson.decode, known_format and stored[2])
if not readable then s = { "", "", "", "", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } end

local head = {
  FORMAT = FORMAT, outdated = stored[1] ~= FORMAT, key = KEYS[1], journal = KEYS[2],
  -- New rows go in young. A rotation drops old, and young takes its place.
  accounts = { name = "accounts", young = KEYS[3], old = KEYS[4] },
  recent = { name = "recent", young = KEYS[5], old = KEYS[6] },
  cursor = { database = ARGV[1], generation = tonumber(ARGV[2]), sequence = tonumber(ARGV[3]), token = ARGV[4] },

  -- tokens holds those of the latest records end to end, to save reading one.
  database = s[1], token = s[2], tokens = s[3], trimmed_token = s[4],
  generation = s[5], sequence = s[6], at = s[7], operations = s[8],
  trimmed = s[9], trimmed_operations = s[10], floor = s[11], sealed_until = s[12],
  accounts_young = s[13], accounts_old = s[14], accounts_old_sequence = s[15], accounts_rotated_at = s[16],
  recent_young = s[17], recent_old = s[18], recent_old_sequence = s[19], recent_rotated_at = s[20],
  bytes = s[21] or 0, trimmed_bytes = s[22] or 0,
}

-- record_id is the stream id of the record with that sequence.
function head.record_id(sequence)
  return string.format("%d-0", sequence)
end

function head.save()
  local texts = '["' .. head.database .. '","' .. head.token .. '","' .. head.tokens .. '","' .. head.trimmed_token
  local numbers = string.format('",%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d]',
    head.generation, head.sequence, head.at, head.operations,
    head.trimmed, head.trimmed_operations, head.floor, head.sealed_until,
    head.accounts_young, head.accounts_old, head.accounts_old_sequence, head.accounts_rotated_at,
    head.recent_young, head.recent_old, head.recent_old_sequence, head.recent_rotated_at, head.bytes, head.trimmed_bytes)
  redis.call("HSET", head.key, "format", FORMAT, "state", texts .. numbers)
end

-- advance takes the token of a new record from a digest.
function head.advance(digest)
  head.token = string.sub(digest, 1, TOKEN_LENGTH)
  head.tokens = string.sub(head.tokens, (1 - TOKENS_KEPT) * TOKEN_LENGTH) .. head.token
end

-- whole tells an evicted or deleted key from one that is rightly absent.
local function whole()
  return try("XLEN", head.journal) == head.sequence - head.trimmed
    and try("HLEN", head.accounts.young) == head.accounts_young
    and try("HLEN", head.accounts.old) == head.accounts_old
    and try("HLEN", head.recent.young) == head.recent_young
    and try("HLEN", head.recent.old) == head.recent_old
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

-- relation says how Redis relates to the cursor. Only "ok" means that the
-- cursor is on Redis's chain.
function head.relation()
  local cursor = head.cursor
  if stored[1] and not known_format then return "unreadable" end
  if head.database == "" then return "empty" end
  if head.database ~= cursor.database then return "foreign" end
  if head.generation < cursor.generation then return "older" end
  if head.generation > cursor.generation then return "newer" end
  if not whole() then return "damaged" end
  if cursor.sequence > head.sequence then return "behind" end
  if cursor.sequence >= head.trimmed and token_at(cursor.sequence) ~= cursor.token then return "diverged" end
  return "ok"
end

-- relation_for_rows also asks whether rows that were read from SQL together
-- with the cursor are new enough to stand in for what Redis has dropped.
function head.relation_for_rows(offline)
  local relation = head.relation()
  if relation == "ok" and not offline and head.cursor.sequence < head.floor then return "stale" end
  return relation
end

-- find returns a row of a rotating pair, or false.
function head.find(pair, field)
  return redis.call("HGET", pair.young, field) or redis.call("HGET", pair.old, field)
end

-- clock is Redis's time in milliseconds, by which all instances decide.
function head.clock()
  local time = redis.call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- point_at adds the text that a key's row points to, if it does, to a list of names and texts.
function head.point_at(row, texts)
  local name = string.sub(row, 1, 1) == "@" and string.match(row, "^@[^:]*")
  if name and not texts[name] then
    texts[name] = true
    texts[#texts + 1] = name
    texts[#texts + 1] = head.find(head.recent, name)
  end
end

return head
