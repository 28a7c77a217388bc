-- seal refuses writes until the time in ARGV[5], so that the journal can be
-- drained to its end. It is a lease: an operator's command may be interrupted.
--
-- Replies {standing}.
-- luacheck: globals head

local standing = head.standing()
if standing == "ok" then
  head.sealed_until = tonumber(ARGV[5])
  head.save()
end
return { standing }
