-- trim drops the records up to the cursor, and rotates the hashes that are due.
-- It drops only what is committed, and raises the floor as it does.
--
-- ARGV[5] is JSON: {committed, bytes, accounts: {age, size}, recent: {age, size}, clock}.
-- A young hash rotates when it is that old or that large. Replies {relation}.
-- luacheck: globals head

local relation = head.relation()
if relation ~= "ok" then return { relation } end
local call, cursor = cjson.decode(ARGV[5]), head.cursor
local now = call.clock or head.clock()
if head.outdated then head.save() end

if cursor.sequence > head.trimmed then
  redis.call("XTRIM", head.journal, "MINID", head.record_id(cursor.sequence + 1))
  head.trimmed, head.trimmed_token, head.trimmed_operations = cursor.sequence, cursor.token, call.committed
  head.trimmed_bytes = call.bytes
  head.save()
end

local function rotate(pair)
  local young, old = pair.name .. "_young", pair.name .. "_old"
  local old_sequence, rotated_at = pair.name .. "_old_sequence", pair.name .. "_rotated_at"
  local limit = call[pair.name]
  -- A time of rotation that lies far ahead was taken from a clock that had jumped.
  local due = math.abs(now - head[rotated_at]) >= limit.age or limit.size > 0 and head[young] >= limit.size
  if not due or head[old_sequence] > cursor.sequence then return end

  redis.call("UNLINK", pair.old)
  if head[old] > 0 then head.floor = math.max(head.floor, head[old_sequence]) end
  head[old] = 0
  -- The head is kept true in case RENAME is refused, as it is while Cluster moves the slot.
  head.save()
  if head[young] > 0 then redis.call("RENAME", pair.young, pair.old) end
  head[old], head[young], head[old_sequence], head[rotated_at] = head[young], 0, head.sequence, now
  head.save()
end

rotate(head.accounts)
rotate(head.recent)
return { "ok" }
