-- inspect compares Redis with the cursor. If ARGV[5] is "probe" it also makes a
-- write that changes nothing, which fails where Redis would refuse a real one.
--
-- Replies {relation, generation, sequence, operations, trimmed, trimmed_operations, sealed_until, bytes, at, clock}.

local relation = head.relation()
if relation == "ok" and ARGV[5] == "probe" then head.save() end
return { relation, head.generation, head.sequence, head.operations, head.trimmed, head.trimmed_operations,
  head.sealed_until, head.bytes, head.at, head.clock() }
