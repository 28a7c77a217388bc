-- inspect compares Redis with the cursor. If ARGV[5] is "probe" it also makes a
-- write that changes nothing, which fails where Redis would refuse a real one.
--
-- Replies {standing, generation, sequence, operations, trimmed, trimmed_operations, sealed_until}.
-- luacheck: read globals head

local standing = head.standing()
if standing == "ok" and ARGV[5] == "probe" then head.save() end
return { standing, head.generation, head.sequence, head.operations, head.trimmed, head.trimmed_operations,
  head.sealed_until }
