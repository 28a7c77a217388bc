-- pacing spreads an account's funds over the open minutes that its schedule has left.
--
-- more.plan has the minute from which the plan runs and what was spent since, and the minute
-- of the last spending with what was spent in it. The funds to spread are those that are left
-- and those that were spent, so a cost or a refund from before the plan is spread with them.
-- luacheck: read globals rows source

local pacing = {}

local MAX, MINUTE = 2 ^ 53 - 1, 60000
local minute = source.at - source.at % MINUTE

-- current returns a copy of the plan as it stands now, and the midnight at which it ends.
local function current(account)
  local plan, day = account.more.plan, source.windows(account.terms.timezone).day
  local today = plan.from >= day[1]
  return {
    from = today and plan.from or day[1], spent = today and plan.spent or 0,
    minute = minute, recent = plan.minute == minute and plan.recent or 0,
  }, day[2]
end

-- cap gives the plan as a paced cap, with its window, what it has used and when it ends.
function pacing.cap(account, available)
  local plan, midnight = current(account)
  local funds = math.max(0, math.min(MAX, available + account.terms.overdraft + plan.spent))
  return { period = "schedule", amount = funds, paced = true }, { plan.from, account.terms.times.ends_at }, plan.spent, midnight
end

-- count adds spending, or with a negative amount gives it back.
function pacing.count(account, amount, counted_at)
  local plan = current(account)
  if counted_at >= plan.from then plan.spent = math.max(0, math.min(MAX, plan.spent + amount)) end
  if counted_at >= minute then plan.recent = math.max(0, math.min(MAX, plan.recent + amount)) end
  rows.keep(account, "plan", plan)
end

-- adopt plans afresh, or drops the plan of an account that is not paced. What this minute has
-- spent stays counted, or each small credit would open the minute again.
function pacing.adopt(account, time)
  local old, from = account.more.plan or {}, time and time - time % MINUTE or minute
  local plan = { from = from, spent = old.minute == from and old.recent or 0, minute = old.minute, recent = old.recent }
  rows.keep(account, "plan", account.terms.paced and plan or nil)
end

-- The entries that spend, or give spending back.
local SPENDING = {
  debit = true, capture = true, renewal = true, release = true, expiry = true, refund = true, transfer_out = true,
}

-- see plans afresh after any other entry that changes the funds. What time has done counts
-- from when it fell due, so that the plan does not depend on when that is written.
function pacing.see(account, type, delta, op)
  if delta ~= 0 and not SPENDING[type] then pacing.adopt(account, op.quiet and op.occurred_at) end
end

return pacing
