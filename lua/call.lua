-- call is what Go gives one script call, what the call finds that it lacks, and how much work it has done.
--
-- ARGV[5] is a JSON object, which cache/call.go describes. Its members become the fields of this table.

local call = cjson.decode(ARGV[5])

-- A call may have been looked up before the lock last moved.
head.locked_before = math.max(head.locked_before, call.locked_before or 0)

-- The ledger's time is Redis's clock, except that it never goes back within a partition, or into a locked period.
call.clock = call.clock or head.clock()
call.now = math.max(call.clock, head.at, head.locked_before)

-- work counts what the call has cost so far. One unit is about a microsecond of Redis, or 50 bytes of history.
call.work = 0

-- need notes something that Go must supply. The call then stores nothing, but it carries on, so that
-- Go learns of all its needs at once. The kinds are "accounts", "keys", "claims", "journaled" and "calendar".
function call.need(kind, name)
  call.needs = call.needs or { accounts = {}, keys = {}, claims = {}, journaled = {}, calendar = {} }
  table.insert(call.needs[kind], name)
end

-- needs_reply is the reply of a call that lacks something.
function call.needs_reply()
  local needs = call.needs
  return { "need", call.now, needs.accounts, needs.keys, needs.claims, needs.journaled, needs.calendar }
end

-- looked_up returns what SQL has under a name, or nil. What Go did not look up is never taken as absent.
function call.looked_up(kind, name)
  local found = call[kind][name]
  if found == nil and not call.offline then call.need(kind, name) end
  return found or nil
end

return call
