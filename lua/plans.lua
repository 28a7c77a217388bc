-- plans follows a change of an account's allowance. op.apply says when the new terms count: "now", from a
-- "restart", or else from the next period. allowance.lua describes the figures that this file sets.

local plans = {}

local now = call.now
local min, max = math.min, math.max
local none = {}

local function period_runs(account)
  return now < account[ALLOWANCE_ENDS_AT]
end

-- check refuses a change that cannot count when it says.
function plans.check(op, account, terms)
  -- A version that the account has not reached would let every resend pass.
  if op.apply == "restart" and op.settings_version > account[VERSION] then
    return refuse.invalid(account, "settings_version is ahead of the account; send the one that a read gives")
  end
  local running, new = allowance.running(account), terms.allowance
  if op.apply ~= "now" or not running or not period_runs(account) then return end
  local moves_anchor = new.anchor and new.anchor ~= account[ALLOWANCE_ANCHOR] and new.anchor ~= running.anchor
  if moves_anchor or not cycle.are_alike(running, new) then
    return refuse.invalid(account,
      "allowance: with apply now, every and anchor stay those of the running period; use next_period or restart")
  end
end

-- prepare comes before the entry of a change, while the account has its old settings. It keeps the terms on
-- which the running period was sold. For a restart it has that entry end the period's grants.
function plans.prepare(op, account)
  if not period_runs(account) then return end
  local rare, setting = rows.rare(account), account[TERMS].allowance
  rare.running = rare.running or setting and {
    amount = setting.amount,
    every = setting.every,
    length = setting.length,
    anchor = account[ALLOWANCE_ANCHOR],
    priority = setting.priority,
    rollover_max = setting.rollover_max,
  }
  if op.apply ~= "restart" then return end
  for _, grant in ipairs(account[GRANTS] or none) do
    if grants.period_end(grant[NAME]) then
      grant[EXPIRES_AT] = now
      parts.state_terms(account, grant)
    end
  end
end

local function restart(account)
  local terms, rare = account[TERMS], rows.rare(account)
  local period = cycle.first(terms.allowance, terms.zone)
  -- An anchor that is meant as now is a moment old when it arrives, and must not shorten the period.
  local short = now - period[1] > cycle.most_skew(period) and cycle.shortened(period, now) or nil
  account[ALLOWANCE_ANCHOR] = terms.allowance.anchor or period[1]
  rare.restarts = (rare.restarts or 0) + 1
  allowance.turn(account, { now, period[2] }, cycle.prorate(terms.allowance.amount, short))
  rare.short = short
end

-- choose_anchor returns the anchor of the periods to come. previous is the setting that is replaced, if any.
local function choose_anchor(account, previous)
  local new, running = account[TERMS].allowance, allowance.running(account)
  if new.anchor then return new.anchor end
  if previous and cycle.are_alike(previous, new) then return account[ALLOWANCE_ANCHOR] end
  -- This calls off a change that was still waiting.
  if cycle.are_alike(running, new) then return running.anchor or account[ALLOWANCE_ANCHOR] end
  return account[ALLOWANCE_ENDS_AT]
end

local function raise(account, grant, amount)
  local name = grant[NAME]
  grant[GIVEN] = grant[GIVEN] + amount
  grant[REMAINING] = grant[REMAINING] + amount
  parts.note(account, name, amount, 0)
  parts.state_terms(account, grant)
  grants.repay(account, { [name] = amount }, amount)
  entries.write_own(account, ALLOWANCE, amount, { key = name, ref = name, expires_at = grant[EXPIRES_AT] })
end

-- resize leaves the period's grant with an amount, less all that has been taken of it. What was given is
-- raised or lowered with what is left, so their difference is always what has been taken.
local function resize(account, grant, amount)
  local name, free = grant[NAME], grant[REMAINING] - grant[RESERVED]
  local taken = grant[GIVEN] - free
  local cut = cuts.open(account, name)
  cut.excess = taken > amount and taken - amount or nil
  cut.is_revoked = cut.revoked_up_to and amount <= cut.revoked_up_to or nil
  local left = cut.is_revoked and 0 or max(0, amount - taken)
  cuts.tidy(account)

  local gain = min(left - free, MAX - max(0, account[BALANCE]))
  if gain > 0 then raise(account, grant, gain) end
  if gain < 0 then
    cuts.set_aside(account, grant, -gain)
    cuts.write(account, { grant = name, amount = -gain, excess = -gain })
  end
end

-- apply_now puts the running period on the new terms. What the period before may carry into it stays as it was.
local function apply_now(account)
  local new, rare = account[TERMS].allowance, rows.rare(account)
  local carry_max = allowance.carry_max(account)
  rare.carry_max = carry_max ~= (new.rollover_max or 0) and carry_max or nil
  local running = rare.running
  if running then
    running.amount = new.amount
    running.priority = new.priority
    running.rollover_max = new.rollover_max
  end
  local grant = allowance.find_grant(account, "allowance")
  if grant then resize(account, grant, cycle.prorate(new.amount, rare.short)) end
end

local function is_waiting(account)
  local new, running = account[TERMS].allowance, account[RARE].running
  return running and not (cycle.are_alike(running, new)
    and running.anchor == account[ALLOWANCE_ANCHOR]
    and running.amount == new.amount
    and running.priority == new.priority
    and running.rollover_max == new.rollover_max)
end

-- adopt follows the entry that has given an account its allowance. previous is the setting before, if any.
function plans.adopt(op, account, previous)
  if not period_runs(account) then return allowance.start(account) end
  if op.apply == "restart" then return restart(account) end
  account[ALLOWANCE_ANCHOR] = choose_anchor(account, previous)
  if op.apply == "now" then apply_now(account) end
  if not is_waiting(account) then account[RARE].running = nil end
end

-- next_grant returns what the next period will give, and when that period ends.
function plans.next_grant(account)
  local terms, since = account[TERMS], account[ALLOWANCE_ENDS_AT]
  local period = cycle.holding(terms.allowance, terms.zone, account[ALLOWANCE_ANCHOR], since)
  return cycle.prorate(terms.allowance.amount, cycle.shortened(period, since)), period[2]
end

return plans
