-- pacing spreads an account's funds over the open minutes that its schedule has left.
--
-- The plan is among the account's rare figures. It runs from the minute "from", and has what was spent
-- since. It also has the minute of the last spending, and in "recent" what was spent in that minute.
-- Each midnight starts a new plan. The funds to spread are those that are left and those that the plan has
-- spent, so a cost or a refund from before the plan is spread with them.

local pacing = {}

local now = call.now
local this_minute = now - now % MINUTE

local function within_range(amount)
  return math.max(0, math.min(MAX, amount))
end

-- rescheduled is the last minute in which the open minutes of one of an account's ancestors may have changed.
-- A plan from before then would count minutes as open that were not.
local function rescheduled(account)
  local latest, ancestor = 0, account[PARENT]
  while ancestor do
    latest = math.max(latest, ancestor[RARE] and ancestor[RARE].rescheduled or 0)
    ancestor = ancestor[PARENT]
  end
  return latest
end

-- todays_plan returns from when today's plan runs, what it has spent, and the midnight at which it ends.
local function todays_plan(account)
  local plan, day = account[RARE].plan, calendar.windows(account[TERMS].zone).day
  local earliest = math.max(day[1], rescheduled(account))
  if plan.from >= earliest then return plan.from, plan.spent, day[2] end
  return earliest, plan.minute == earliest and plan.recent or 0, day[2]
end

-- limit gives the plan in the form of a paced cap; see caps.lua.
function pacing.limit(account, available)
  local from, spent, midnight = todays_plan(account)
  local terms = account[TERMS]
  return {
    period = "schedule",
    amount = within_range(available + terms.overdraft + spent),
    paced = true,
    starts_at = from,
    ends_at = terms.schedule.ends_at,
    resets_at = math.min(midnight, scheduled.next_change(account)),
    spent = spent,
  }
end

-- count adds spending that counts at some time. A negative amount gives spending back.
function pacing.count(account, amount, time)
  local plan = account[RARE].plan
  plan.from, plan.spent = todays_plan(account)
  if plan.minute ~= this_minute then
    plan.minute = this_minute
    plan.recent = 0
  end
  if time >= plan.from then plan.spent = within_range(plan.spent + amount) end
  if time >= this_minute then plan.recent = within_range(plan.recent + amount) end
end

-- replan starts a new plan now, or at an earlier time, because the funds have changed. What that minute
-- has spent stays counted, or else each small credit would open the minute again.
function pacing.replan(account, time)
  local rare = rows.rare(account)
  local plan = rare.plan or {}
  plan.from = time and time - time % MINUTE or this_minute
  plan.spent = plan.minute == plan.from and plan.recent or 0
  rare.plan = plan
end

return pacing
