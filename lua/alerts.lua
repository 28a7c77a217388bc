-- alerts sends the event of low_available.
--
-- more.low has when available.low was last sent, and owed if the account was left low since.
-- luacheck: read globals rows source verbs

local alerts = {}

local function check_available(account, op)
  local terms, low, available = account.terms, account.more.low, account.balance - account.held
  local limit = terms.low_available
  if not limit or available >= limit.amount or terms.status == "closed" then
    if low and low.owed then rows.keep(account, "low", { sent = low.sent }) end
  elseif not low or low.sent + terms.times.cooldown <= source.at then
    verbs.announce(account, op, "available.low", { available = available, low_available = limit.amount })
    rows.keep(account, "low", { sent = source.at })
  elseif not low.owed then
    rows.keep(account, "low", { sent = low.sent, owed = 1 })
  end
end

-- check follows an account's last entry.
function alerts.check(account, op)
  if account.terms.low_available or account.more.low then check_available(account, op) end
end

-- owed_at is when a cooldown ends that has held an event back, or nil.
function alerts.owed_at(account)
  local low = account.more.low
  return low and low.owed and low.sent + account.terms.times.cooldown
end

return alerts
