-- schedule says when an account may spend.
--
-- Its terms have starts_at and ends_at, and may have hours. Those are "edges", the minutes of the week
-- at which it opens and closes in turn, counted from Monday 00:00 on the wall; and "open_before", the
-- count of open minutes before each edge.
--
-- A minute is open if the clock on the wall then shows an open time. So an hour that the
-- clocks skip is never open, and one that they repeat is open twice.

local schedule = {}

local floor, min, max = math.floor, math.min, math.max

local minutes_in_week = 7 * 24 * 60
-- Unix time starts on a Thursday.
local minutes_since_monday = 3 * 24 * 60

-- wall_minute returns the minute that the clock on the wall shows at a time, and when the clocks next change.
local function wall_minute(account, time)
  local zone = calendar.ask("shifts\t" .. account[TERMS].zone, true)
  -- The list has the zone's offsets, with the time of each change between two of them.
  local shifts, i = zone and zone.shifts or { 0 }, 1
  while shifts[i + 1] and shifts[i + 1] <= time do i = i + 2 end
  call.work = call.work + 3
  return floor((time + shifts[i]) / MINUTE) + minutes_since_monday, shifts[i + 1] or MAX
end

-- edges_passed counts the edges up to a minute of the week. The account is open if that is odd.
local function edges_passed(edges, minute)
  local low, high = 0, #edges
  while low < high do
    local middle = floor((low + high + 1) / 2)
    if edges[middle] <= minute then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

-- open_before counts all the open minutes before one on the wall.
local function open_before(hours, minute)
  local weeks, into_week = floor(minute / minutes_in_week), minute % minutes_in_week
  local passed = edges_passed(hours.edges, into_week)
  local count = weeks * hours.open_before[#hours.edges] + (hours.open_before[passed] or 0)
  if passed % 2 == 1 then count = count + into_week - hours.edges[passed] end
  return count
end

-- minutes counts the open minutes from one whole minute to another. One that is open in part counts.
function schedule.minutes(account, from, to)
  local times = account[TERMS].schedule
  from = max(from, floor(times.starts_at / MINUTE) * MINUTE)
  to = math.ceil(min(to, times.ends_at) / MINUTE) * MINUTE
  if not times.hours then return max(0, to - from) / MINUTE end
  local count = 0
  while from < to do
    local first, clocks_change_at = wall_minute(account, from)
    local stop = min(to, clocks_change_at)
    count = count + open_before(times.hours, first + (stop - from) / MINUTE) - open_before(times.hours, first)
    from = stop
  end
  return count
end

-- state says whether the account is open at a time, and until when at least that is so.
function schedule.state(account, time)
  local times = account[TERMS].schedule
  if time < times.starts_at then return false, times.starts_at end
  if time >= times.ends_at then return false, MAX end
  if not times.hours then return true, times.ends_at end
  local edges = times.hours.edges
  local minute, clocks_change_at = wall_minute(account, time)
  local into_week = minute % minutes_in_week
  local passed = edges_passed(edges, into_week)
  local next_edge = edges[passed + 1] or edges[1] + minutes_in_week
  local next_edge_at = time - time % MINUTE + (next_edge - into_week) * MINUTE
  return passed % 2 == 1, min(next_edge_at, clocks_change_at, times.ends_at)
end

-- opens_at is the first open instant from a time on, or MAX.
local function opens_at(account, time)
  while time < MAX do
    local open, lasts_until = schedule.state(account, time)
    if open then break end
    time = lasts_until
  end
  return time
end

-- start_of_minute is when the nth open minute from a whole minute begins, or latest if that is sooner.
function schedule.start_of_minute(account, from, nth, latest)
  while true do
    local opens = opens_at(account, from)
    if opens >= latest then return latest end
    from = opens - opens % MINUTE
    local to = from + nth * MINUTE
    local count = schedule.minutes(account, from, to)
    if count == nth then return min(latest, max(opens, to - MINUTE)) end
    from = to
    nth = nth - count
  end
end

-- check refuses new spending outside the schedule.
function schedule.check(account)
  local opens = opens_at(account, call.now)
  if opens > call.now then
    return refuse.with("outside_schedule", account[ID], { retry_at = opens < MAX and opens or nil })
  end
end

return schedule
