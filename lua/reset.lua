-- reset empties the partition and puts its head at the cursor, but only if Redis
-- is still empty or of an older generation: another instance may have got here
-- first, and taken writes since.
--
-- ARGV[5] is JSON: {at, committed, bytes, discard, clock}. discard also overwrites what
-- belongs to another database. Replies {relation}, as it was before.
-- luacheck: globals head

local call, cursor = cjson.decode(ARGV[5]), head.cursor
local relation = head.relation()
if relation ~= "empty" and relation ~= "older" and not (call.discard and relation ~= "ok") then return { relation } end

local now = call.clock or head.clock()
redis.call("UNLINK", unpack(KEYS))
head.database, head.generation, head.tokens, head.sealed_until = cursor.database, cursor.generation, "", 0
head.sequence, head.token, head.at, head.operations = cursor.sequence, cursor.token, call.at, call.committed
head.trimmed, head.trimmed_token, head.trimmed_operations = cursor.sequence, cursor.token, call.committed
head.floor, head.accounts_rotated_at, head.recent_rotated_at = cursor.sequence, now, now
head.accounts_young, head.accounts_old, head.accounts_old_sequence = 0, 0, 0
head.recent_young, head.recent_old, head.recent_old_sequence = 0, 0, 0
head.bytes, head.trimmed_bytes = call.bytes, call.bytes
head.save()
return { relation }
