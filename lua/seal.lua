-- seal refuses writes for a time, so that the journal can be drained to its end. It is a lease, because an
-- operator's command may be interrupted. An earlier release is kept out for good, since the head is saved.
--
-- ARGV[5] is JSON: {duration, clock}. Replies {relation}.

local relation = head.relation()
if relation == "ok" or relation == "outdated" then
  local asked = cjson.decode(ARGV[5])
  head.sealed_until = (asked.clock or head.clock()) + asked.duration
  head.save()
end
return { relation }
