-- reset empties the partition and puts its head at the cursor, but only if Redis is still empty or of an
-- older generation. Another instance may have got here first, and taken writes since.
--
-- ARGV[5] is JSON: {at, committed, bytes, discard, clock}. discard also overwrites what belongs to
-- another database. Replies {relation}, as it was before.

local asked, cursor = cjson.decode(ARGV[5]), head.cursor
local relation = head.relation()
local may_reset = relation == "empty" or relation == "older" or asked.discard and relation ~= "ok"
if not may_reset then return { relation } end

redis.call("UNLINK", unpack(KEYS))
head.database = cursor.database
head.generation = cursor.generation
head.sequence = cursor.sequence
head.token = cursor.token
head.tokens = ""
head.at = asked.at
head.operations = asked.committed
head.bytes = asked.bytes
head.sealed_until = 0
-- Every call that may write from now on has a cursor as new as this one, and so brings the lock.
head.locked_before = 0
head.rows_format = tonumber(FORMAT)

-- Everything up to the cursor is in SQL alone.
head.trimmed = cursor.sequence
head.trimmed_token = cursor.token
head.trimmed_operations = asked.committed
head.trimmed_bytes = asked.bytes
head.evicted = cursor.sequence
for _, pair in ipairs({ "accounts", "claims", "keys" }) do
  head[pair .. "_young"] = 0
  head[pair .. "_old"] = 0
  head[pair .. "_old_sequence"] = 0
  head[pair .. "_rotated_at"] = asked.clock or head.clock()
end
head.save()
return { relation }
