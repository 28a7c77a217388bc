-- schedule says when an account may spend. terms.times has its start and end, and open: the
-- first minute and the end of each stretch of its hours, counted from Monday 00:00 on the wall.
--
-- A minute is open if the clock on the wall then shows an open time. So an hour that the
-- clocks skip is never open, and one that they repeat is open twice.
-- luacheck: read globals draft source

local schedule = {}

local MAX, MINUTE, WEEK = 2 ^ 53 - 1, 60000, 7 * 24 * 60
-- Time is counted from a Thursday.
local SINCE_MONDAY = 3 * 24 * 60
local floor, min, max = math.floor, math.min, math.max

-- wall returns the minute that the clock shows at a time, and when the clocks next change.
local function wall(account, time)
  local zone = source.calendar("shifts\t" .. account.terms.timezone, true)
  local shifts, i = zone and zone.shifts or { 0 }, 1
  while shifts[i + 1] and shifts[i + 1] <= time do i = i + 2 end
  return floor((time + shifts[i]) / MINUTE) + SINCE_MONDAY, shifts[i + 1] or MAX
end

-- open_before counts the open minutes before one on the wall.
local function open_before(open, minute)
  local weeks, into, count = floor(minute / WEEK), minute % WEEK, 0
  for i = 1, #open, 2 do
    count = count + weeks * (open[i + 1] - open[i]) + max(0, min(into, open[i + 1]) - open[i])
  end
  return count
end

-- minutes counts the open minutes from one whole minute to another. One that is open in part counts.
function schedule.minutes(account, from, to)
  local times = account.terms.times
  from = max(from, floor((times.starts_at or 0) / MINUTE) * MINUTE)
  to = math.ceil(min(to, times.ends_at or to) / MINUTE) * MINUTE
  if not times.open then return max(0, to - from) / MINUTE end
  local count = 0
  while from < to do
    local minute, shift = wall(account, from)
    local stop = min(to, shift)
    count = count + open_before(times.open, minute + (stop - from) / MINUTE) - open_before(times.open, minute)
    from = stop
  end
  return count
end

-- state says whether the account is open at a time, and until when at least that is so.
function schedule.state(account, time)
  local times = account.terms.times
  local open, ends = times.open, times.ends_at or MAX
  if time < (times.starts_at or 0) then return false, times.starts_at end
  if time >= ends then return false, MAX end
  if not open then return true, ends end
  local minute, shift = wall(account, time)
  local into, i = minute % WEEK, 1
  while open[i] and open[i] <= into do i = i + 1 end
  local edge = time - time % MINUTE + ((open[i] or open[1] + WEEK) - into) * MINUTE
  return i % 2 == 0, min(edge, shift, ends)
end

-- opens_at is the first open instant from a time on, or MAX.
local function opens_at(account, time)
  while time < MAX do
    local open, lasts = schedule.state(account, time)
    if open then break end
    time = lasts
  end
  return time
end

-- start_of_minute is when the nth open minute from a whole minute begins, or limit if that is sooner.
function schedule.start_of_minute(account, from, nth, limit)
  while true do
    local opens = opens_at(account, from)
    if opens >= limit then return limit end
    from = opens - opens % MINUTE
    local to = from + nth * MINUTE
    local count = schedule.minutes(account, from, to)
    if count == nth then return min(limit, max(opens, to - MINUTE)) end
    from, nth = to, nth - count
  end
end

-- check refuses new spending outside the schedule.
function schedule.check(account)
  local opens = opens_at(account, source.at)
  if opens > source.at then draft.refuse("outside_schedule", account.id, 0, nil, opens < MAX and opens or nil) end
end

return schedule
