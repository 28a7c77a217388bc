-- allowance gives a grant in each period, and carries over what is left of the last.
--
-- The account has the anchor, and when the period that was last granted starts and ends. These outlive
-- the setting, so that making the setting again gives nothing more.

local allowance = {}

local now = call.now

-- These return the start and the end of the period that holds now, and how many lie between since and
-- its start. With no anchor, it starts now. With no since, nothing has been granted yet.

local function period_by_length(length, anchor, since)
  anchor = anchor or now
  -- An anchor that is meant as now may come from a clock that is a little ahead.
  if not since and anchor > now and anchor - now <= math.min(MAX_SKEW, length / 2) then return now, anchor + length end
  local starts_at = anchor + math.floor((now - anchor) / length) * length
  return starts_at, starts_at + length, since and math.ceil((starts_at - since) / length)
end

local function period_by_calendar(terms, anchor, since)
  -- Now is later in the call that has the answer, so the question is about the start of this minute.
  local into_minute = anchor and 0 or now % MINUTE
  local answer = calendar.ask(string.format("allowance\t%s\t%s\t%d\t%d",
    terms.zone, terms.allowance.every, anchor or now - into_minute, since or 0))
  -- Without an answer this call will store nothing, and any period lets it find its other needs.
  if not answer then return now, now + 1, 0 end
  return answer.period[1] + into_minute, answer.period[2] + into_minute, answer.between
end

local function current_period(account, anchor, since)
  local length = account[TERMS].allowance.length
  if length then return period_by_length(length, anchor, since) end
  return period_by_calendar(account[TERMS], anchor, since)
end

-- grant_name names the period's grant of a kind, which is "allowance" or "rollover".
local function grant_name(account, kind)
  return "§" .. kind .. string.format("/%d-%d", account[ALLOWANCE_STARTS_AT], account[ALLOWANCE_ENDS_AT])
end

local function rollover_max(account)
  return account[TERMS].allowance and account[TERMS].allowance.rollover_max or 0
end

-- carry moves pinned money of an ended period's grant into this period's rollover, as far as that has
-- room. It returns the amount, and the rollover's name.
function allowance.carry(account, from, amount)
  local name = grant_name(account, "rollover")
  local rollover = grants.find(account, name)
  amount = math.min(amount, rollover_max(account) - (rollover and rollover[GIVEN] or 0))
  if amount <= 0 then return 0, name end
  if not rollover then
    rollover = grants.new({
      name = name,
      amount = 0,
      priority = account[TERMS].allowance.priority,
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
  local excess = -rollover_max(account)
  for _, grant in ipairs(ended) do
    if grants.period_end(grant[NAME]) then excess = excess + grant[REMAINING] - grant[RESERVED] end
  end
  local kept = {}
  for _, grant in ipairs(ended) do
    local free = grant[REMAINING] - grant[RESERVED]
    local lapsed = free
    if grants.period_end(grant[NAME]) then
      lapsed = math.max(0, math.min(free, excess))
      excess = excess - lapsed
    end
    grants.lapse(account, grant[NAME], lapsed, grant[EXPIRES_AT])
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

-- give grants the allowance of so many periods, as far as the balance can hold it.
local function give(account, periods, occurred_at)
  local setting, name = account[TERMS].allowance, grant_name(account, "allowance")
  local amount = math.min(setting.amount * periods, MAX - math.max(0, account[BALANCE]))
  local expires_at = account[ALLOWANCE_ENDS_AT]
  grants.give(account, { name = name, amount = amount, priority = setting.priority, expires_at = expires_at })
  entries.write_own(account, ALLOWANCE, amount, { key = name, expires_at = expires_at, occurred_at = occurred_at })
end

local function turn(account, starts_at, ends_at, periods)
  account[ALLOWANCE_STARTS_AT] = starts_at
  account[ALLOWANCE_ENDS_AT] = ends_at
  roll_over(account, lapse_ended(account))
  give(account, periods, starts_at)
end

-- renew brings an allowance whose period has ended up to now. Nothing was spent in the periods
-- between, so one grant for all of them pays off the same debt and carries over as much.
function allowance.renew(account)
  local since = account[ALLOWANCE_ENDS_AT]
  local starts_at, ends_at, between = current_period(account, account[ALLOWANCE_ANCHOR], since)
  if between > 0 then turn(account, since, starts_at, between) end
  turn(account, math.max(since, starts_at), ends_at, 1)
end

-- adopt follows a change of the settings of an account that has an allowance.
function allowance.adopt(account)
  local anchor = account[TERMS].allowance.anchor
  if now < account[ALLOWANCE_ENDS_AT] then
    account[ALLOWANCE_ANCHOR] = anchor or account[ALLOWANCE_ANCHOR]
    return
  end
  local starts_at, ends_at = current_period(account, anchor)
  account[ALLOWANCE_ANCHOR] = anchor or starts_at
  account[ALLOWANCE_STARTS_AT] = starts_at
  account[ALLOWANCE_ENDS_AT] = ends_at
  give(account, 1)
end

return allowance
