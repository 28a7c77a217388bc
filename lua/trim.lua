-- trim drops the records up to the cursor, and rotates the hashes that are due.
-- It drops only what is committed, and raises the floor as it does.
--
-- ARGV[5] is JSON: {now, committed, accounts: {age, size}, recent: {age, size}}.
-- A young hash rotates when it is that old or that large. Replies {standing}.
-- luacheck: globals head

local standing = head.standing()
if standing ~= "ok" then return { standing } end
local call, cursor = cjson.decode(ARGV[5]), head.cursor

if cursor.sequence > head.trimmed then
  redis.call("XTRIM", head.journal, "MINID", head.record_id(cursor.sequence + 1))
  head.trimmed, head.trimmed_token, head.trimmed_operations = cursor.sequence, cursor.token, call.committed
  head.save()
end

local function rotate(pair)
  local young, old = pair.name .. "_young", pair.name .. "_old"
  local old_sequence, rotated_at = pair.name .. "_old_sequence", pair.name .. "_rotated_at"
  local limit = call[pair.name]
  local due = call.now - head[rotated_at] >= limit.age or limit.size > 0 and head[young] >= limit.size
  if not due or head[old_sequence] > cursor.sequence then return end

  redis.call("UNLINK", pair.old)
  if head[old] > 0 then head.floor = math.max(head.floor, head[old_sequence]) end
  head[old] = 0
  -- While Cluster moves the slot, it refuses a command on a key that is absent.
  if head[young] == 0 or not redis.pcall("RENAME", pair.young, pair.old).err then
    head[old], head[young], head[old_sequence], head[rotated_at] = head[young], 0, head.sequence, call.now
  end
  head.save()
end

rotate(head.accounts)
rotate(head.recent)
return { "ok" }
