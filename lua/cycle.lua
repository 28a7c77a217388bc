-- cycle finds the periods that count from an anchor, for an allowance or a cap. Their terms have a length
-- if all are equally long, and otherwise every, which is a unit of the calendar.

local cycle = {}

local now = call.now

local function holding_by_length(length, anchor, time)
  local number = math.floor((time - anchor) / length)
  local starts_at = anchor + number * length
  return { starts_at, starts_at + length }, number
end

-- holding returns the start and the end of the period that holds a time, and that period's number.
function cycle.holding(terms, zone, anchor, time)
  if terms.length then return holding_by_length(terms.length, anchor, time) end
  -- Now is later in the call that has the answer, so a question about now names no time.
  local question = string.format("cycle\t%s\t%s\t%d\t%d", zone, terms.every, anchor, time ~= now and time or 0)
  local answer = calendar.ask(question)
  -- Without an answer this call will store nothing, and any period lets it find its other needs.
  if not answer then return { time, time + 1 }, 0 end
  return answer.period, answer.number
end

-- most_skew is how far a time that is meant as the start of a period may be from it.
function cycle.most_skew(period)
  return math.min(MAX_SKEW, (period[2] - period[1]) / 2)
end

-- first returns the period with which some terms begin. If they have no anchor, it starts now.
function cycle.first(terms, zone)
  local anchor = terms.anchor
  if not anchor then
    -- The question is about the start of this minute, so that it is the same in the call that has the answer.
    local into_minute = now % MINUTE
    local period = cycle.holding(terms, zone, now - into_minute, now - into_minute)
    return { now, period[2] + into_minute }
  end
  -- An anchor that is meant as now may come from a clock that is a little ahead.
  if anchor > now and anchor - now <= MAX_SKEW then
    local period = cycle.holding(terms, zone, anchor, anchor)
    if anchor - now <= cycle.most_skew(period) then return { now, period[2] } end
  end
  return (cycle.holding(terms, zone, anchor, now))
end

-- are_alike says whether two terms have periods of the same kind.
function cycle.are_alike(terms, other)
  return terms.every == other.every and terms.length == other.length
end

-- shortened describes a period that begins late, at some time: it has the part of it that is left, and its
-- whole length. It is nil if the period begins on time.
function cycle.shortened(period, begins_at)
  if begins_at <= period[1] then return nil end
  return { part = period[2] - begins_at, whole = period[2] - period[1] }
end

-- prorate is what a period gets of an amount. short is nil unless the period is shortened.
function cycle.prorate(amount, short)
  if not short then return amount end
  return calendar.share(amount, short.part, short.whole)
end

return cycle
