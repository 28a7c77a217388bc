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

-- stretches lists the open stretches of a week as { first minute, end }, on a clock that is behind by so
-- many minutes. Those that this moves past an end of the week come in at the other.
local function stretches(hours, behind)
  local edges, list = hours.edges, {}
  local shift = -behind % minutes_in_week
  for _, offset in ipairs({ shift - minutes_in_week, shift }) do
    for i = 1, #edges, 2 do
      local first, stop = max(0, edges[i] + offset), min(minutes_in_week, edges[i + 1] + offset)
      if first < stop then list[#list + 1] = { first, stop } end
    end
  end
  call.work = call.work + #edges
  return list
end

local function intersect(hours, other, other_ahead)
  local ours, theirs = stretches(hours, 0), stretches(other, other_ahead)
  local edges, counts, count = {}, { [0] = 0 }, 0
  local i, j = 1, 1
  while ours[i] and theirs[j] do
    local first, stop = max(ours[i][1], theirs[j][1]), min(ours[i][2], theirs[j][2])
    if first < stop then
      local last = #edges
      edges[last + 1], counts[last + 1] = first, count
      count = count + stop - first
      edges[last + 2], counts[last + 2] = stop, count
    end
    if ours[i][2] < theirs[j][2] then
      i = i + 1
    else
      j = j + 1
    end
  end
  return { edges = edges, open_before = counts }
end

-- intersections has those that this call has worked out, by the three arguments of intersect.
local intersections = {}

-- common_hours gives the hours that are open in both of two weeks, on the wall of the first.
-- The other's wall is ahead of that by so many minutes.
local function common_hours(hours, other, other_ahead)
  intersections[hours] = intersections[hours] or {}
  local known = intersections[hours][other] or {}
  intersections[hours][other] = known
  known[other_ahead] = known[other_ahead] or intersect(hours, other, other_ahead)
  return known[other_ahead]
end

-- hours_at gives the weekly hours in which an account and all its ancestors are open, or nil if none has
-- any. It adds the minute of those hours' wall at a time, and when the clocks next change on any level.
local function hours_at(account, time)
  local hours, first, lasts_until
  repeat
    local own = account[TERMS].schedule and account[TERMS].schedule.hours
    if own then
      local minute, clocks_change_at = wall_minute(account, time)
      first = first or minute
      hours = hours and common_hours(hours, own, minute - first) or own
      lasts_until = min(lasts_until or MAX, clocks_change_at)
    end
    account = account[PARENT]
  until not account
  return hours, first, lasts_until
end

-- span is from when and until when an account and all its ancestors have begun and not ended.
local function span(account)
  local starts_at, ends_at = 0, MAX
  repeat
    local times = account[TERMS].schedule
    if times then
      starts_at = max(starts_at, times.starts_at)
      ends_at = min(ends_at, times.ends_at)
    end
    account = account[PARENT]
  until not account
  return starts_at, ends_at
end

-- minutes counts the minutes, from one whole minute to another, in which an account and all its ancestors
-- are open. One that is open in part counts.
function schedule.minutes(account, from, to)
  local starts_at, ends_at = span(account)
  if starts_at > from then from = starts_at - starts_at % MINUTE end
  if ends_at < to then to = ends_at end
  to = to + -to % MINUTE
  local count = 0
  while from < to do
    local hours, first, clocks_change_at = hours_at(account, from)
    if not hours then return (to - from) / MINUTE end
    local stop = min(to, clocks_change_at)
    count = count + open_before(hours, first + (stop - from) / MINUTE) - open_before(hours, first)
    from = stop
  end
  return count
end

-- start_of_minute is when the nth of those minutes from a whole minute begins, or latest if that is sooner.
function schedule.start_of_minute(account, from, nth, latest)
  -- Fewer than nth minutes are open before "short", and enough before "short + step".
  local short, step = from + (nth - 1) * MINUTE, MINUTE
  while schedule.minutes(account, from, short + step) < nth do
    short = short + step
    step = 2 * step
    if short >= latest then return latest end
  end
  while step > MINUTE do
    step = step / 2
    if schedule.minutes(account, from, short + step) < nth then short = short + step end
  end
  return min(latest, max(short, (span(account))))
end

-- state says whether an account's own schedule is open at a time, and until when at least that is so.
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

-- is_closed_above reports whether one of an account's ancestors is outside its schedule now.
function schedule.is_closed_above(account)
  local ancestor = account[PARENT]
  while ancestor do
    if ancestor[TERMS].schedule and not schedule.state(ancestor, call.now) then return true end
    ancestor = ancestor[PARENT]
  end
  return false
end

local always = { starts_at = 0, ends_at = MAX }

-- describe gives the minutes that some terms leave open as a text, which is the same however they were spelled.
local function describe(terms)
  local times = terms.schedule or always
  local text = string.format("%d %d", times.starts_at, times.ends_at)
  local hours = times.hours
  -- The zone matters only where some minute of the week is closed.
  if not hours or hours.open_before[#hours.edges] == minutes_in_week then return text end
  return text .. " " .. terms.zone .. " " .. table.concat(hours.edges, " ")
end

-- differs says whether two terms leave different minutes open.
function schedule.differs(terms, other)
  return describe(terms) ~= describe(other)
end

-- check refuses new spending outside the schedule.
function schedule.check(account)
  local opens = opens_at(account, call.now)
  if opens > call.now then
    return refuse.with("outside_schedule", account[ID], { retry_at = opens < MAX and opens or nil })
  end
end

return schedule
