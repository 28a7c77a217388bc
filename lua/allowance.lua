-- allowance gives a grant in each period, and carries over what is left of the last.
--
-- more.allowance has the anchor, and when the period that was last granted starts and ends.
-- It outlives the setting, so that making the setting again gives nothing more.
-- luacheck: read globals grants parts rows source verbs

local allowance = {}

local MAX, at = 2 ^ 53 - 1, source.at

-- period returns the start and end of the period that holds now, and how many lie between since
-- and its start. With no anchor, it starts now.
local function period(account, anchor, since)
  local terms = account.terms
  local every = terms.times.every
  if every then
    anchor = anchor or at
    -- An anchor that is meant as now may come from a clock that is a little ahead.
    local early = not since and anchor > at and anchor - at <= math.min(source.call.max_skew, every / 2)
    local starts = anchor + (early and 0 or math.floor((at - anchor) / every) * every)
    return early and at or starts, starts + every, since and math.ceil((starts - since) / every)
  end
  -- Now is later in the call that has the answer, so the question is about the start of this minute.
  local into = anchor and 0 or at % 60000
  local answer = source.calendar("allowance\t" .. terms.timezone .. "\t" .. terms.allowance.every
    .. string.format("\t%d\t%d", anchor or at - into, since or 0))
  -- Without an answer nothing is stored, and carrying on finds the call's other needs.
  if not answer then return at, at + 1, 0 end
  return answer.period[1] + into, answer.period[2] + into, answer.between
end

local function name_of(kind, state)
  return "§" .. kind .. string.format("/%d-%d", state.starts, state.ends)
end

local function rollover_max(account)
  return account.terms.allowance and account.terms.allowance.rollover_max or 0
end

-- carry moves pinned money of an ended period into this period's rollover, as far as that has
-- room. It adds the amount to gained, and returns it.
function allowance.carry(account, from, amount, gained)
  local state = account.more.allowance
  local name = name_of("rollover", state)
  local old = grants.find(account, name) or { amount = 0, remaining = 0, held = 0, version = account.version + 1 }
  amount = math.min(amount, rollover_max(account) - old.amount)
  if amount <= 0 then return 0 end
  grants.unpin(account, from, "carried", amount)
  grants.add(account, {
    grant = name, amount = old.amount + amount, remaining = old.remaining + amount, held = old.held,
    priority = old.priority or account.terms.allowance.priority, expires_at = state.ends, version = old.version,
  })
  parts.note(account, name, "carried", amount)
  gained[name] = (gained[name] or 0) + amount
  return amount
end

-- end_period lapses what has expired by the start of the new period, but for what rolls over. The oldest money lapses.
local function end_period(account, state)
  local ended, excess, kept = grants.expire(account, state.starts), -rollover_max(account), {}
  for _, grant in ipairs(ended) do
    if grants.period_end(grant.grant) then excess = excess + grant.remaining - grant.held end
  end
  for _, grant in ipairs(ended) do
    local free = grant.remaining - grant.held
    local lapsed = free
    if grants.period_end(grant.grant) then
      lapsed = math.max(0, math.min(free, excess))
      excess = excess - lapsed
    end
    grants.lapse(account, grant.grant, lapsed, grant.expires_at)
    if lapsed < free then kept[#kept + 1] = { grant = grant.grant, amount = free - lapsed } end
  end
  local gained, carried = {}, 0
  for _, share in ipairs(kept) do carried = carried + allowance.carry(account, share.grant, share.amount, gained) end
  if carried == 0 then return end
  grants.repay(account, gained, 0)
  local op = verbs.own(account, name_of("rollover", state), { expires_at = state.ends, occurred_at = state.starts })
  verbs.post(account, op, "rollover", 0, 0, carried)
end

-- give grants the allowance of so many periods, as far as the balance can hold it.
local function give(account, state, periods, occurred_at)
  local setting, name = account.terms.allowance, name_of("allowance", state)
  local amount = math.min(setting.amount * periods, MAX - math.max(0, account.balance))
  grants.give(account, name, amount, setting.priority, state.ends)
  local op = verbs.own(account, name, { expires_at = state.ends, occurred_at = occurred_at })
  verbs.post(account, op, "allowance", amount, 0, amount)
end

local function turn(account, starts, ends, periods)
  local state = { anchor = account.more.allowance.anchor, starts = starts, ends = ends }
  rows.keep(account, "allowance", state)
  end_period(account, state)
  give(account, state, periods, starts)
end

-- renew brings an allowance whose period has ended up to now. Nothing was spent in the periods
-- between, so one grant for all of them pays off the same debt and carries over as much.
function allowance.renew(account)
  local since = account.more.allowance.ends
  local starts, ends, between = period(account, account.more.allowance.anchor, since)
  if between > 0 then turn(account, since, starts, between) end
  turn(account, math.max(since, starts), ends, 1)
end

-- adopt follows a change of the settings of an account that has an allowance.
function allowance.adopt(account)
  local state, anchor = account.more.allowance, account.terms.times.anchor
  if state and at < state.ends then
    return rows.keep(account, "allowance", rows.changed(state, "anchor", anchor or state.anchor))
  end
  local starts, ends = period(account, anchor)
  state = { anchor = anchor or starts, starts = starts, ends = ends }
  rows.keep(account, "allowance", state)
  give(account, state, 1)
end

return allowance
