-- pacing keeps the plans by which a paced schedule spreads an account's funds, and a paced cap its amount,
-- over the open minutes that are left.
--
-- A plan is among the account's rare figures. It runs from the minute "from", and has what was spent
-- since. It also has the minute of the last spending, and in "recent" what was spent in that minute.
-- What it spreads is what is left and what the plan has spent, so a cost or a refund from before the plan
-- is spread with that.
--
-- A change of the open minutes starts every plan anew. The schedule's, "plan", also starts anew at each
-- midnight and when the funds or the settings change. The paced caps share "cap_plan", which each of them
-- follows only for the rest of the period in which it began.

local pacing = {}

local now = call.now
local this_minute = now - now % MINUTE

local function within_range(amount)
  return amount < 0 and 0 or amount < MAX and amount or MAX
end

-- rescheduled is the last minute in which an account or one of its ancestors changed its open minutes.
-- A plan from before then would count minutes as open that were not, or the reverse.
local function rescheduled(account)
  local latest = 0
  repeat
    local minute = account[RARE] and account[RARE].rescheduled
    if minute and minute > latest then latest = minute end
    account = account[PARENT]
  until not account
  return latest
end

-- running_plan returns from when a plan runs, which is no earlier than some minute, and what it has spent.
-- All spending brings the plan up to date, so one that is behind has spent nothing after that minute.
local function running_plan(plan, earliest)
  if plan.from >= earliest then return plan.from, plan.spent end
  return earliest, plan.minute == earliest and plan.recent or 0
end

-- todays_plan returns from when the schedule's plan runs, what it has spent, and the midnight at which it ends.
local function todays_plan(account)
  local day = calendar.windows(account[TERMS].zone).day
  local from, spent = running_plan(account[RARE].plan, math.max(day[1], rescheduled(account)))
  return from, spent, day[2]
end

-- cap_plan returns from when the plan of the caps runs, and what it has spent. It is first stored with spending.
local function cap_plan(account)
  local plan = account[RARE] and account[RARE].cap_plan
  if not plan then return rescheduled(account), 0 end
  return running_plan(plan, rescheduled(account))
end

-- follow_cap_plan has a paced cap's limit spread only what was left of it when the open minutes last changed,
-- if that was within its period.
function pacing.follow_cap_plan(account, limit)
  local from, spent = cap_plan(account)
  if from <= limit.starts_at then return end
  limit.starts_at = from
  limit.spent_before = math.min(limit.amount, within_range(limit.spent - spent))
end

-- limit gives the schedule's plan in the form of a paced cap; see caps.lua.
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
    spent_before = 0,
  }
end

local function count_in_plan(plan, amount, time)
  if plan.minute ~= this_minute then
    plan.minute = this_minute
    plan.recent = 0
  end
  if time >= plan.from then plan.spent = within_range(plan.spent + amount) end
  if time >= this_minute then plan.recent = within_range(plan.recent + amount) end
end

-- count adds spending that counts at some time. A negative amount gives spending back.
function pacing.count(account, amount, time)
  local terms, rare = account[TERMS], rows.rare(account)
  if terms.paced_schedule then
    local plan = rare.plan
    plan.from, plan.spent = todays_plan(account)
    count_in_plan(plan, amount, time)
  end
  if terms.paced_caps then
    local plan = rare.cap_plan or {}
    plan.from, plan.spent = cap_plan(account)
    count_in_plan(plan, amount, time)
    rare.cap_plan = plan
  end
end

-- restart starts the plan of some name anew in a minute. What that minute has spent stays counted,
-- or else each small change would open the minute again.
local function restart(account, name, minute)
  local rare = rows.rare(account)
  local plan = rare[name] or {}
  plan.from = minute
  plan.spent = plan.minute == minute and plan.recent or 0
  rare[name] = plan
end

-- replan starts a new plan for the schedule now, or at an earlier time, because the funds have changed.
function pacing.replan(account, time)
  restart(account, "plan", time and time - time % MINUTE or this_minute)
end

-- replan_caps starts a new plan for the caps, because a new anchor has moved the end of a running period.
function pacing.replan_caps(account)
  restart(account, "cap_plan", this_minute)
end

return pacing
