-- trim drops the records up to the cursor, and rotates the hashes that are due.
-- It drops only what is committed, and notes in head.evicted how far it has gone.
--
-- ARGV[5] is JSON: {committed, bytes, clock}, and {age, size} under each of accounts, claims and keys.
-- A young hash rotates when it is that old or that large. Replies {relation}.

local relation = head.relation()
if relation ~= "ok" then return { relation } end
local asked, cursor = cjson.decode(ARGV[5]), head.cursor
local now = asked.clock or head.clock()

if cursor.sequence > head.trimmed then
  redis.call("XTRIM", head.journal, "MINID", head.record_id(cursor.sequence + 1))
  head.trimmed = cursor.sequence
  head.trimmed_token = cursor.token
  head.trimmed_operations = asked.committed
  head.trimmed_bytes = asked.bytes
  head.save()
end

local function rotate(pair)
  local young_size, old_size = pair.name .. "_young", pair.name .. "_old"
  local old_sequence, rotated_at = pair.name .. "_old_sequence", pair.name .. "_rotated_at"
  local limit = asked[pair.name]
  -- A time of rotation that lies far ahead was taken from a clock that had jumped.
  local is_due = math.abs(now - head[rotated_at]) >= limit.age or limit.size > 0 and head[young_size] >= limit.size
  if not is_due or head[old_sequence] > cursor.sequence then return end

  redis.call("UNLINK", pair.old)
  if head[old_size] > 0 then head.evicted = math.max(head.evicted, head[old_sequence]) end
  head[old_size] = 0
  -- The head is kept true in case RENAME is refused, as it is while Cluster moves the slot.
  head.save()

  if head[young_size] > 0 then redis.call("RENAME", pair.young, pair.old) end
  head[old_size] = head[young_size]
  head[young_size] = 0
  head[old_sequence] = head.sequence
  head[rotated_at] = now
  head.save()
end

rotate(head.accounts)
rotate(head.claims)
rotate(head.keys)
return { "ok" }
