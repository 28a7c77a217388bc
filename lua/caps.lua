-- caps works out what an account's caps leave. Every account counts what it
-- spends, so a cap that is set at noon knows of the morning.
-- luacheck: read globals pacing rows schedule source upkeep verbs

local caps = {}

local MAX, MINUTE = 2 ^ 53 - 1, 60000
local min, spent = math.min, rows.spent

-- count adds an amount, which may be negative, in the running periods that hold a time.
function caps.count(account, amount, counted_at)
  local windows = source.periods(account)
  for _, period in ipairs(source.PERIODS) do
    account[period] = math.max(0, spent(account, period) + (counted_at >= windows[period][1] and amount or 0))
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
  rows.keep(account, "periods", kept)
end

-- share is amount * minute / minutes, rounded down, with no step above 2^53.
local function share(amount, minute, minutes)
  local rest = math.fmod(amount, minutes)
  return (amount - rest) / minutes * minute + math.floor(rest * minute / minutes)
end

-- minutes counts those in which an account may spend, from one whole minute to another.
local function minutes(account, from, to)
  return account.terms.schedule and schedule.minutes(account, from, to) or (to - from) / MINUTE
end

-- allowed is what a cap lets through by the end of this minute.
local function allowed(account, cap, window)
  if not cap.paced then return cap.amount end
  local all = minutes(account, window[1], window[2])
  return all > 0 and share(cap.amount, minutes(account, window[1], source.at - source.at % MINUTE + MINUTE), all) or 0
end

-- reached_at is when a cap first allows a total that it does not allow now, or else ends.
local function reached_at(account, cap, window, total, ends)
  if not cap.paced or total > cap.amount then return ends end
  local all = minutes(account, window[1], window[2])
  local minute = math.floor(total / cap.amount * all)
  while share(cap.amount, minute, all) < total do minute = minute + 1 end
  if account.terms.schedule then return schedule.start_of_minute(account, window[1], minute, ends) end
  return window[1] + (minute - 1) * MINUTE
end

-- weigh returns what a cap leaves. If that is under wanted, it adds the first time at which it may
-- not be: with the holds as they are, or once they have begun to expire.
local function weigh(account, cap, window, used, wanted, ends)
  local limit = allowed(account, cap, window)
  if limit - used >= wanted or wanted == 0 then return math.max(0, limit - used) end
  local without_holds = used - account.held + wanted
  local freed = math.max(verbs.holds_free_at(account),
    without_holds > limit and reached_at(account, cap, window, without_holds, ends) or 0)
  return math.max(0, limit - used), min(freed, reached_at(account, cap, window, used + wanted, ends))
end

-- room returns the least that the account's caps and pacing leave. If that is under
-- wanted, it also describes the one that will be the last to allow it.
function caps.room(account, wanted, available)
  local windows = source.periods(account)
  local room, blocking = MAX, nil
  local function take(cap, remaining, time)
    room = min(room, remaining)
    if time and (not blocking or time > blocking.retry_at) then
      blocking = { period = cap.period, remaining = remaining, retry_at = time }
    end
  end
  for _, cap in ipairs(account.terms.caps or {}) do
    local window = windows[cap.period]
    take(cap, weigh(account, cap, window, spent(account, cap.period), wanted, window[2]))
  end
  if account.terms.paced then
    local cap, window, used, midnight = pacing.cap(account, available)
    take(cap, weigh(account, cap, window, used, wanted, min(midnight, upkeep.next_change(account))))
  end
  return room, blocking
end

return caps
