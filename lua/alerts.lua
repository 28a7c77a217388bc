-- alerts sends the event available.low.
--
-- The account's rare figure "low" has when the event was last sent. It also has owed if the account
-- has been left low since, while the cooldown held the next event back.

local alerts = {}

-- check follows an account's last entry.
function alerts.check(account)
  local terms = account[TERMS]
  local setting, low = terms.low_available, account[RARE] and account[RARE].low
  local available = account[BALANCE] - account[HELD]
  if not setting or available >= setting.amount or terms.closed then
    if low then low.owed = nil end
  elseif low and call.now < low.sent + setting.cooldown then
    low.owed = 1
  else
    entries.announce(account, "available.low", { available = available, low_available = setting.amount })
    rows.rare(account).low = { sent = call.now }
  end
end

-- owed_at is when a cooldown ends that has held an event back, or MAX.
function alerts.owed_at(account)
  local low = account[RARE] and account[RARE].low
  if not low or not low.owed then return MAX end
  return low.sent + account[TERMS].low_available.cooldown
end

return alerts
