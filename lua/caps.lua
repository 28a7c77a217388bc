-- caps works out what an account's caps and its paced schedule leave.

local caps = {}

local now = call.now
local next_minute = now - now % MINUTE + MINUTE
local min, max = math.min, math.max
local period_names = calendar.period_names
local share = calendar.share

-- count adds an amount, which may be negative, to the running periods that hold a time.
function caps.count(account, amount, time)
  local periods = calendar.periods(account)
  periods.last_start = periods.last_start or max(periods.hour[1], periods.day[1], periods.week[1], periods.month[1])
  local is_in_all = time >= periods.last_start
  if is_in_all and amount > 0 then
    account[JUST_SPENT] = account[JUST_SPENT] + amount
    return
  end
  rows.add_up_spending(account)
  for counter = SPENT_IN_HOUR, SPENT_IN_MONTH do
    if is_in_all or time >= periods[period_names[counter]][1] then
      local spent = account[counter] + amount
      account[counter] = spent < 0 and 0 or spent < MAX and spent or MAX
    end
  end
end

-- A limit is a cap as it stands now. It has the cap's period, amount and paced; the window over which
-- it is paced, from starts_at to ends_at; what is spent of it; and resets_at, when it starts afresh.
-- spent_before is the part of the amount that was spent before that window. Only the rest is paced.

-- allowed_now is what a limit lets through by the end of this minute. A paced one gets the count of its
-- open minutes in "minutes", and of those that have begun in "begun".
local function allowed_now(account, limit)
  if not limit.paced then return limit.amount end
  limit.minutes = schedule.minutes(account, limit.starts_at, limit.ends_at)
  if limit.minutes == 0 then return limit.spent_before end
  limit.begun = schedule.minutes(account, limit.starts_at, min(next_minute, limit.ends_at))
  return limit.spent_before + share(limit.amount - limit.spent_before, limit.begun, limit.minutes)
end

-- allows_at is when a limit first allows a total that it does not allow now, or else when it resets.
local function allows_at(account, limit, total)
  if not limit.paced or total > limit.amount or limit.minutes == 0 then return limit.resets_at end
  local spread, needed = limit.amount - limit.spent_before, total - limit.spent_before
  local minute = math.floor(needed / spread * limit.minutes)
  while share(spread, minute, limit.minutes) < needed do minute = minute + 1 end
  return schedule.start_of_minute(account, next_minute, minute - limit.begun, limit.resets_at)
end

-- retry_at is the first time at which a limit may allow an amount: with the holds as they are, or once
-- they have begun to expire.
local function retry_at(account, limit, allowed, wanted)
  local without_holds = limit.spent - account[HELD] + wanted
  local once_freed = spending.holds_free_at(account)
  if without_holds > allowed then once_freed = max(once_freed, allows_at(account, limit, without_holds)) end
  return min(once_freed, allows_at(account, limit, limit.spent + wanted))
end

-- weigh returns what a limit leaves. It also returns the refusal so far, or its own if that will last longer.
local function weigh(account, limit, least, refusal)
  local allowed = allowed_now(account, limit)
  local left = max(0, allowed - limit.spent)
  if left >= least then return left, refusal end
  -- Pacing stands still while an ancestor is closed. That ancestor is the cause, and will refuse in its turn.
  if limit.paced and schedule.is_closed_above(account) then return left, refusal end
  local time = retry_at(account, limit, allowed, least)
  if refusal and refusal.retry_at >= time then return left, refusal end
  return left, refuse.with("cap_exceeded", account[ID], { figure = left, retry_at = time, note = limit.period })
end

local function limit_of(account, cap)
  local period = period_names[cap.counter]
  local window = calendar.periods(account)[period]
  rows.add_up_spending(account)
  local limit = {
    period = period,
    amount = cap.amount,
    paced = cap.paced,
    -- Pacing goes by whole minutes, and an anchor may lie within one.
    starts_at = window[1] - window[1] % MINUTE,
    ends_at = window[2] + -window[2] % MINUTE,
    resets_at = window[2],
    spent = account[cap.counter],
    spent_before = 0,
    minutes = 0,
    begun = 0,
  }
  if cap.paced then pacing.follow_cap_plan(account, limit) end
  return limit
end

-- check returns how much of an amount the caps and the pacing of one account let out. If that is under
-- least, it also returns the refusal of the one that will be the last to allow it.
function caps.check(account, least, amount, available)
  local terms, wanted = account[TERMS], math.max(least, amount)
  local left, refusal
  for _, cap in ipairs(terms.caps or {}) do
    -- A cap that is not paced and has room needs nothing of the calendar.
    if cap.paced or cap.amount - account[cap.counter] - account[JUST_SPENT] < wanted then
      left, refusal = weigh(account, limit_of(account, cap), least, refusal)
      amount = min(amount, left)
    end
  end
  if terms.paced_schedule then
    left, refusal = weigh(account, pacing.limit(account, available), least, refusal)
    amount = min(amount, left)
  end
  return amount, refusal
end

-- progress lists, for each of an account's caps and then for its paced schedule, what the limit allows by
-- the end of this minute, what is spent of that, and what it leaves.
function caps.progress(account)
  local terms, list = account[TERMS], {}
  for i, cap in ipairs(terms.caps or {}) do list[i] = limit_of(account, cap) end
  if terms.paced_schedule then list[#list + 1] = pacing.limit(account, account[BALANCE] - account[HELD]) end
  for i, limit in ipairs(list) do
    local allowed = allowed_now(account, limit)
    list[i] = { allowed, limit.spent, max(0, allowed - limit.spent) }
  end
  return list
end

return caps
