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
  if answer and answer.is_lasting then return answer end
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

-- natural_window is the period of some name that holds now under some terms: by its cap's anchor, or else by the zone.
local function natural_window(terms, name)
  local anchored = terms.anchors and terms.anchors[name]
  if anchored then return (cycle.holding(anchored, terms.zone, anchored.anchor, now)) end
  return calendar.windows(terms.zone)[name]
end

-- periods gives the windows in which an account counts. Its rare figure "periods" has those that are not its
-- zone's: one that follows a cap's anchor, and one that a change of the settings has kept running.
function calendar.periods(account)
  local terms = account[TERMS]
  local kept = account[RARE] and account[RARE].periods
  if not kept and not terms.anchors then return calendar.windows(terms.zone) end

  local periods = {}
  for _, name in pairs(period_names) do
    local old = kept and kept[name]
    local window = old and now < old[2] and old or natural_window(terms, name)
    if old and window ~= old and window[1] < old[2] then window = { old[2], window[2] } end
    periods[name] = window
  end
  return periods
end

-- roll forgets what an account spent in periods that have ended since its last entry.
-- It returns when the first of the running periods ends.
function calendar.roll(account)
  local periods, windows = calendar.periods(account), calendar.windows(account[TERMS].zone)
  local first_end, kept = MAX, nil
  for counter, name in pairs(period_names) do
    local window = periods[name]
    if account[AT] < window[1] then account[counter] = 0 end
    first_end = math.min(first_end, window[2])
    if window ~= windows[name] then
      kept = kept or {}
      kept[name] = window
    end
  end
  if kept or account[RARE] then rows.rare(account).periods = kept end
  return first_end
end

local function anchor_of(terms, name)
  return terms.anchors and terms.anchors[name] and terms.anchors[name].anchor
end

-- adopt comes before an account gets new terms. What a running period has counted stays counted. A new anchor
-- ends the period at its own next start. A new zone keeps it at least until its old end, so that a change
-- of zone neither frees what was spent in that period nor counts it again.
function calendar.adopt(account, terms)
  local previous, running = account[TERMS], calendar.periods(account)
  for _, name in pairs(period_names) do
    local is_moved = anchor_of(terms, name) ~= anchor_of(previous, name)
    if is_moved or terms.zone ~= previous.zone then
      local rare, ends_at = rows.rare(account), natural_window(terms, name)[2]
      rare.periods = rare.periods or {}
      rare.periods[name] = { running[name][1], is_moved and ends_at or math.max(running[name][2], ends_at) }
    end
    if is_moved and previous.paced_caps then pacing.replan_caps(account) end
  end
end

-- share is what a part of some length of time gets of an amount: amount * part / whole, rounded down.
function calendar.share(amount, part, whole)
  local rest = math.fmod(amount, whole)
  local even_share = (amount - rest) / whole * part
  if rest * part < MAX then return even_share + math.floor(rest * part / whole) end

  -- A product past 2^53 is not exact, so this is long multiplication, one binary digit of the part at a time.
  local quotient, remainder = 0, 0
  for place = 52, 0, -1 do
    local digit = math.floor(part / 2 ^ place) % 2
    remainder = 2 * remainder + digit * rest
    quotient = 2 * quotient + math.floor(remainder / whole)
    remainder = math.fmod(remainder, whole)
  end
  return even_share + quotient
end

return calendar
