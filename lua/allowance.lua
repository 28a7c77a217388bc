-- allowance gives a grant in each period, and carries over what is left of the last.
--
-- The account has the anchor, and when the period that was last granted starts and ends. These outlive
-- the setting, so that making the setting again gives nothing more. The setting has the terms of the periods
-- to come, and plans.lua follows its changes. Those may leave these rare figures:
--
--   running    the terms on which the running period was sold, if they are not the setting's
--   carry_max  the rollover_max with which the period before ended, if it is not the running period's
--   short      the length of a running period that began late; see cycle.shortened
--   restarts   how many periods have ended early, which keeps the names of their grants apart

local allowance = {}

local none = {}

-- running returns the terms of the running period.
local function running(account)
  return (account[RARE] or none).running or account[TERMS].allowance
end
allowance.running = running

-- carry_max is the most that may roll over into the running period.
local function carry_max(account)
  if not account[TERMS].allowance then return 0 end
  return (account[RARE] or none).carry_max or running(account).rollover_max or 0
end
allowance.carry_max = carry_max

-- grant_name names the period's grant of a kind, which is "allowance" or "rollover".
local function grant_name(account, kind)
  local restarts = (account[RARE] or none).restarts
  local period = string.format("/%d-%d", account[ALLOWANCE_STARTS_AT], account[ALLOWANCE_ENDS_AT])
  return "§" .. kind .. (restarts and string.format("/%d", restarts) or "") .. period
end

-- find_grant returns the period's grant of a kind, or nil. If mend-time has moved the period, the grant
-- still has its first name.
local function find_grant(account, kind)
  local prefix = "§" .. kind
  for _, grant in ipairs(account[GRANTS] or none) do
    if string.sub(grant[NAME], 1, #prefix) == prefix then return grant end
  end
end
allowance.find_grant = find_grant

-- carry moves pinned money of an ended period's grant into this period's rollover, as far as that has
-- room. It returns the amount, and the rollover's name.
function allowance.carry(account, from, amount)
  local rollover = find_grant(account, "rollover")
  local name = rollover and rollover[NAME] or grant_name(account, "rollover")
  local is_revoked = rollover and (account[RARE] or none).cuts and cuts.find(account, name)
  amount = math.min(amount, carry_max(account) - (rollover and rollover[GIVEN] or 0))
  if amount <= 0 or is_revoked then return 0, name end
  if not rollover then
    rollover = grants.new({
      name = name,
      amount = 0,
      priority = running(account).priority,
      expires_at = account[ALLOWANCE_ENDS_AT],
      version = account[VERSION] + 1,
    })
    grants.insert(account, rollover)
  end
  grants.pin(account, -amount)
  rollover[GIVEN] = rollover[GIVEN] + amount
  rollover[REMAINING] = rollover[REMAINING] + amount
  parts.note_internal(account, from, -amount, 0)
  parts.note_internal(account, name, amount, 0)
  parts.state_terms(account, rollover)
  return amount, name
end

-- lapse_ended lapses what has expired by the start of the new period, except what may roll over. The
-- oldest money lapses first. It returns the shares that may roll over.
local function lapse_ended(account)
  local ended = grants.expire(account, account[ALLOWANCE_STARTS_AT])
  local excess = -carry_max(account)
  for _, grant in ipairs(ended) do
    if grants.period_end(grant[NAME]) then excess = excess + grant[REMAINING] - grant[RESERVED] end
  end
  local kept = {}
  for _, grant in ipairs(ended) do
    local free = grant[REMAINING] - grant[RESERVED]
    local lapsed = free
    local period_end, expired_at = grants.period_end(grant[NAME]), grant[EXPIRES_AT]
    if period_end then
      lapsed = math.max(0, math.min(free, excess))
      excess = excess - lapsed
    end
    -- A date would put a restart's lapse in the moment before it, when the grant may not yet have been given.
    local is_restarted = period_end and period_end > call.now and expired_at == call.now
    grants.lapse(account, grant[NAME], lapsed, not is_restarted and expired_at or nil)
    if lapsed < free then kept[#kept + 1] = { grant = grant[NAME], amount = free - lapsed } end
  end
  return kept
end

local function roll_over(account, kept)
  local carried = 0
  for _, share in ipairs(kept) do carried = carried + allowance.carry(account, share.grant, share.amount) end
  if carried == 0 then return end
  local name = grant_name(account, "rollover")
  grants.repay(account, { [name] = carried }, 0)
  entries.write_own(account, ROLLOVER, 0, {
    key = name,
    amount = carried,
    expires_at = account[ALLOWANCE_ENDS_AT],
    occurred_at = account[ALLOWANCE_STARTS_AT],
  })
end

-- give makes the period's grant, as far as the balance can hold it.
local function give(account, amount, occurred_at)
  local name, priority = grant_name(account, "allowance"), account[TERMS].allowance.priority
  local expires_at = account[ALLOWANCE_ENDS_AT]
  amount = math.min(amount, MAX - math.max(0, account[BALANCE]))
  grants.give(account, { name = name, amount = amount, priority = priority, expires_at = expires_at })
  entries.write_own(account, ALLOWANCE, amount, { key = name, expires_at = expires_at, occurred_at = occurred_at })
end

-- begin makes a period the running one, on the terms of the setting.
local function begin(account, period)
  account[ALLOWANCE_STARTS_AT] = period[1]
  account[ALLOWANCE_ENDS_AT] = period[2]
  local rare = account[RARE]
  if not rare then return end
  rare.running = nil
  rare.carry_max = nil
  rare.short = nil
end

-- turn ends the running period on its own terms, and begins another with a grant of an amount.
local function turn(account, period, amount)
  local ending_max = running(account).rollover_max or 0
  begin(account, period)
  if ending_max ~= carry_max(account) then rows.rare(account).carry_max = ending_max end
  roll_over(account, lapse_ended(account))
  give(account, amount, period[1])
end
allowance.turn = turn

-- renew brings an allowance whose period has ended up to a time. Nothing was spent in the periods
-- between, so one grant for all of them pays off the same debt and carries over as much.
function allowance.renew(account, time)
  local setting, zone = account[TERMS].allowance, account[TERMS].zone
  local anchor, since = account[ALLOWANCE_ANCHOR], account[ALLOWANCE_ENDS_AT]
  local first, first_number = cycle.holding(setting, zone, anchor, since)
  local last, last_number = cycle.holding(setting, zone, anchor, time)
  local short = cycle.shortened(first, since)
  local first_amount = cycle.prorate(setting.amount, short)
  if last_number > first_number then
    turn(account, { since, last[1] }, first_amount + setting.amount * (last_number - first_number - 1))
    turn(account, last, setting.amount)
  else
    turn(account, { since, last[2] }, first_amount)
    if short then rows.rare(account).short = short end
  end
end

-- start gives the whole grant of the present period to an account that has no period running.
function allowance.start(account)
  local setting = account[TERMS].allowance
  local period = cycle.first(setting, account[TERMS].zone)
  account[ALLOWANCE_ANCHOR] = setting.anchor or period[1]
  begin(account, period)
  give(account, setting.amount)
end

return allowance
