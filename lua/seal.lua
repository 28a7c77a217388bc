-- seal refuses writes for a time, so that the journal can be
-- drained to its end. It is a lease: an operator's command may be interrupted.
--
-- ARGV[5] is JSON: {duration, clock}. Replies {relation}.
-- luacheck: globals head

local relation = head.relation()
if relation == "ok" then
  local call = cjson.decode(ARGV[5])
  head.sealed_until = (call.clock or head.clock()) + call.duration
  head.save()
end
return { relation }
