-- caps works out what an account's caps leave. Every account counts what it
-- spends, so a cap that is set at noon knows of the morning.
-- luacheck: read globals rows source

local caps = {}

local MAX, MINUTE = 2 ^ 53 - 1, 60000
local min, spent = math.min, rows.spent

-- restore takes back an amount in the periods that hold the time it was counted.
function caps.restore(account, amount, counted_at)
  local windows = source.periods(account)
  for _, period in ipairs(source.PERIODS) do
    account[period] = math.max(0, spent(account, period) - (counted_at >= windows[period][1] and amount or 0))
  end
  account.spending = 0
end

-- change_zone keeps each running period at least until its old end, so that a
-- new zone neither frees what was spent in it nor counts that again.
function caps.change_zone(account, zone)
  local running, natural, kept = source.periods(account), source.windows(zone), {}
  for _, period in ipairs(source.PERIODS) do
    kept[period] = { running[period][1], math.max(running[period][2], natural[period][2]) }
  end
  account.more = rows.changed(account.more, "periods", kept)
end

-- share is amount * minute / minutes, rounded down, with no step above 2^53.
local function share(amount, minute, minutes)
  local rest = math.fmod(amount, minutes)
  return (amount - rest) / minutes * minute + math.floor(rest * minute / minutes)
end

local function left(account, cap, window)
  local allowed = cap.amount
  if cap.paced then
    allowed = share(allowed, math.floor((source.at - window[1]) / MINUTE) + 1, (window[2] - window[1]) / MINUTE)
  end
  return math.max(0, allowed - spent(account, cap.period))
end

-- retry_at is the first time at which a cap may have room for the amount.
local function retry_at(account, cap, window, amount)
  local total = spent(account, cap.period) + amount
  if not cap.paced or total > cap.amount then return window[2] end
  local minutes = (window[2] - window[1]) / MINUTE
  local minute = math.floor(total / cap.amount * minutes)
  while share(cap.amount, minute, minutes) < total do minute = minute + 1 end
  return window[1] + (minute - 1) * MINUTE
end

-- room returns the least that the account's caps leave. If that is under
-- wanted, it also describes the cap that will be the last to allow it.
function caps.room(account, wanted)
  local windows = source.periods(account)
  local room, blocking = MAX, nil
  for _, cap in ipairs(account.terms.caps) do
    local window = windows[cap.period]
    local remaining = left(account, cap, window)
    room = min(room, remaining)
    if remaining < wanted then
      local time = retry_at(account, cap, window, wanted)
      if not blocking or time > blocking.retry_at then
        blocking = { period = cap.period, remaining = remaining, retry_at = time }
      end
    end
  end
  return room, blocking
end

return caps
