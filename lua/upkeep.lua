-- upkeep writes what time does to an account: before its next operation, or else for the job.
-- luacheck: read globals alerts allowance grants source verbs

local upkeep = {}

local MAX, HOUR = 2 ^ 53 - 1, 60 * 60 * 1000

-- running returns the state of an allowance that will give again.
local function running(account)
  return account.terms.allowance and account.terms.status ~= "closed" and account.more.allowance
end

-- next_change is when a grant next expires or a period turns, or MAX.
function upkeep.next_change(account)
  local state = running(account)
  return math.min(account.more.grants and grants.first_expiry(account) or MAX, state and state.ends or MAX)
end

-- catch_up brings an account whose next change has come up to now.
function upkeep.catch_up(account)
  local state, version = running(account), account.version
  account.overdue = false
  if state and state.ends <= source.at then allowance.renew(account) end
  for _, grant in ipairs(grants.expire(account, source.at)) do
    grants.lapse(account, grant.grant, grant.remaining - grant.held, grant.expires_at)
  end
  if account.version > version and account.terms.watched then alerts.check(account, {}) end
end

-- remind sends the available.low that a cooldown has held back. An event commits with an entry, so it writes one.
function upkeep.remind(account)
  if (alerts.owed_at(account) or MAX) > source.at then return end
  local op = verbs.own(account, "§reminder", {})
  verbs.post(account, op, "reminder", 0, 0, 0)
  alerts.check(account, op)
end

-- due is when the job will have an entry to write, or 0. Periods that are shorter than an hour wait for one.
function upkeep.due(account)
  local state = running(account)
  local due = account.more.low and alerts.owed_at(account) or MAX
  if state then due = math.min(due, math.max(state.ends, state.starts + HOUR)) end
  if account.more.grants then
    due = math.min(due, grants.first_expiry(account, function(grant)
      return grant.remaining > grant.held and not (state and grants.period_end(grant.grant))
    end))
  end
  return due < MAX and due or 0
end

return upkeep
