-- refuse makes refusals. A rule returns one in place of making any change.
--
-- A refusal has a code and the id of the account that refuses. It may also have a figure, a
-- retry_at and a note, from which cache/verdict.go words it for people.

local refuse = {}

function refuse.with(code, account_id, details)
  local refusal = details or {}
  refusal.code = code
  refusal.account = account_id
  return refusal
end

-- invalid refuses a request that makes no sense for this account.
function refuse.invalid(account, reason)
  return refuse.with("invalid_request", account[ID], { note = reason })
end

-- absent refuses for want of something. While the database is away, it may yet have that thing.
function refuse.absent(code, account_id)
  return refuse.with(call.offline and "unavailable" or code, account_id)
end

-- outdated refuses one of the service's own commands that was made from a state that has since changed.
function refuse.outdated(account)
  return refuse.with("outdated", account[ID])
end

-- short_shard refuses to take a shard below zero, whatever the force. Go brings it the amount from the others.
function refuse.short_shard(account, amount)
  if account[TERMS].ceiling and amount > account[BALANCE] then
    return refuse.with("short_shard", account[ID], { figure = amount })
  end
end

-- add_to_reply appends a refusal to a list as five values.
function refuse.add_to_reply(reply, refusal)
  local last = #reply
  reply[last + 1] = refusal.code
  reply[last + 2] = refusal.account
  reply[last + 3] = refusal.figure or 0
  reply[last + 4] = refusal.retry_at or 0
  reply[last + 5] = refusal.note or ""
end

return refuse
