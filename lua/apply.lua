-- apply decides a group of commands in order, and then stores the outcome.
--
-- call.lua describes ARGV[5], keys.lua ARGV[6], decide.lua the next two, store.lua ARGV[9],
-- and legs.lua ARGV[10].
--
-- Replies:
--   {relation}                the cursor does not fit; see head.lua
--   {"sealed"}                an operator has paused the partition
--   {"clock", clock}          Redis's clock and the caller's are too far apart
--   {"need", ...}             nothing was written; call again with what call.lua says is lacking
--   {"careful"}               nothing was written; call again with careful
--   {"ok", sequence, token, decided, verdicts, record}
--
-- Only the first "decided" commands have a verdict. The others must be sent again.

local relation = head.relation_for_rows(call.as_of)
if relation ~= "ok" then return { relation } end
if head.sealed_until > call.clock then return { "sealed" } end
if math.abs(call.clock - call.instance_clock) > MAX_SKEW then return { "clock", call.clock } end

-- A rule that aborts, or fails on a damaged row, may have left accounts half changed. That is rare, so no
-- ordinary call pays to guard against it. A careful call saves each account, and refuses only the unit at fault.
local finished, decided, applied, verdicts = pcall(decide.all)
if call.needs then return call.needs_reply() end
if not finished and call.careful then error(decided, 0) end
if not finished then return { "careful" } end

local record = store(applied)
return { "ok", head.sequence, head.token, decided, verdicts, record }
