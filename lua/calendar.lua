-- calendar knows the hours, days, weeks and months in which an account counts its spending.
-- Lua has no dates, so it puts questions to Go; cache/calendar.go lists them.

local calendar = {}

local now = call.now

-- period_names gives the name of the period that each of an account's four counters belongs to.
local period_names = {
  [SPENT_IN_HOUR] = "hour",
  [SPENT_IN_DAY] = "day",
  [SPENT_IN_WEEK] = "week",
  [SPENT_IN_MONTH] = "month",
}
calendar.period_names = period_names

-- new_answers has the answers that Redis should keep for later calls.
calendar.new_answers = {}

local answers = {}

-- still_true decodes an answer, unless its time has passed.
local function still_true(text)
  local answer = text and cjson.decode(text)
  local span = answer and (answer.period or answer.hour)
  return span and span[1] <= now and now < span[2] and answer
end

-- ask returns Go's answer to a question, or false if the call must come again with it.
-- An answer that is shared by all the accounts of a zone is kept in Redis.
function calendar.ask(question, shared)
  if answers[question] ~= nil then return answers[question] end
  local answer = shared and still_true(redis.call("HGET", head.key, "zone:" .. question))
  if not answer then
    answer = still_true(call.calendar[question])
    if not answer then
      call.need("calendar", question)
    elseif shared then
      calendar.new_answers[question] = call.calendar[question]
    end
  end
  answers[question] = answer or false
  return answer
end

-- windows gives the start and the end of each period that holds now in a zone, by the period's name.
function calendar.windows(zone)
  local windows = answers[zone] or calendar.ask(zone, true)
  if not windows then
    -- This call will store nothing. Any window lets it carry on and find its other needs.
    local minute = { now - now % MINUTE, now - now % MINUTE + MINUTE }
    windows = { hour = minute, day = minute, week = minute, month = minute }
    answers[zone] = windows
  end
  return windows
end

-- periods gives the windows in which an account counts. They are those of its zone, unless a change of
-- zone has kept others running. It also says whether such a change still has any effect.
function calendar.periods(account)
  local windows = calendar.windows(account[TERMS].zone)
  local kept = account[RARE] and account[RARE].periods
  if not kept then return windows, false end

  local periods, differ = {}, false
  for _, name in pairs(period_names) do
    local old, natural = kept[name], windows[name]
    if now < old[2] then
      periods[name] = old
    elseif natural[1] < old[2] then
      periods[name] = { old[2], natural[2] }
    else
      periods[name] = natural
    end
    differ = differ or periods[name] ~= natural
  end
  return periods, differ
end

-- roll forgets what an account spent in periods that have ended since its last entry.
-- It returns when the first of the running periods ends.
function calendar.roll(account)
  local periods, differ = calendar.periods(account)
  local first_end = MAX
  for counter, name in pairs(period_names) do
    local window = periods[name]
    if account[AT] < window[1] then account[counter] = 0 end
    first_end = math.min(first_end, window[2])
  end
  if account[RARE] and not differ then account[RARE].periods = nil end
  return first_end
end

-- change_zone keeps each running period at least until its old end, so that a new zone neither frees
-- what was spent in that period nor counts it again.
function calendar.change_zone(account, zone)
  local running, natural, kept = calendar.periods(account), calendar.windows(zone), {}
  for _, name in pairs(period_names) do
    kept[name] = { running[name][1], math.max(running[name][2], natural[name][2]) }
  end
  rows.rare(account).periods = kept
end

return calendar
