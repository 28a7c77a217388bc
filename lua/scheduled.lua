-- scheduled writes the entries that time alone causes: lapses, activations, allowances and reminders.
-- They are written before the account's next operation, or else by a job, so no verdict depends on that job.

local scheduled = {}

local now = call.now
local min = math.min
local none = {}

local function allowance_runs(account)
  return account[TERMS].allowance and not account[TERMS].closed
end

-- next_change is when a grant next starts or expires, or the allowance's period turns, or MAX.
local function next_change(account)
  local time = allowance_runs(account) and account[ALLOWANCE_ENDS_AT] or MAX
  for _, grant in ipairs(account[GRANTS] or none) do
    if grant[EXPIRES_AT] ~= 0 then time = min(time, grant[EXPIRES_AT]) end
    if grant[STARTS_AT] then time = min(time, grant[STARTS_AT]) end
  end
  return time
end
scheduled.next_change = next_change

-- pass_until writes the turns of the allowance, and the lapses, that are due by a time.
local function pass_until(account, time)
  if allowance_runs(account) and account[ALLOWANCE_ENDS_AT] <= time then allowance.renew(account, time) end
  for _, grant in ipairs(grants.expire(account, time)) do
    grants.lapse(account, grant[NAME], grant[REMAINING] - grant[RESERVED], grant[EXPIRES_AT])
  end
end

local function write_due_entries(account)
  -- If the operation that has found these entries due is refused, it must leave nothing behind.
  draft.save(account)
  local version = account[VERSION]
  -- The order matters, because the money that comes first pays off the debt.
  local starts_at = activations.next_at(account)
  while starts_at <= now do
    pass_until(account, starts_at)
    activations.activate(account, starts_at)
    starts_at = activations.next_at(account)
  end
  pass_until(account, now)
  if account[VERSION] > version and account[TERMS].low_available then alerts.check(account) end
end

-- catch_up brings an account up to now, and notes in CHANGES_AT when time will next change it.
-- Until then an operation asks nothing of the calendar.
function scheduled.catch_up(account)
  local period_ends_at = calendar.roll(account)
  if next_change(account) <= now then write_due_entries(account) end
  account[CHANGES_AT] = min(period_ends_at, next_change(account))
end

-- remind sends the event that a cooldown has held back. An event commits with an entry, so it writes one.
function scheduled.remind(account)
  if alerts.owed_at(account) > now then return end
  draft.save(account)
  entries.write_own(account, REMINDER, 0, { key = "§reminder" })
  alerts.check(account)
end

-- due_at is when the job will have an entry to write, or 0.
function scheduled.due_at(account)
  local renews = allowance_runs(account)
  local due = account[RARE] and account[RARE].low and alerts.owed_at(account) or MAX
  if renews then
    -- The job turns periods that are shorter than an hour only once an hour.
    due = min(due, math.max(account[ALLOWANCE_ENDS_AT], account[ALLOWANCE_STARTS_AT] + 60 * MINUTE))
  end
  local list = account[GRANTS] or none
  for i = 1, #list do
    local grant = list[i]
    local expires_at = grant[EXPIRES_AT]
    local lapses_sooner = expires_at < due and expires_at ~= 0 and grant[REMAINING] > grant[RESERVED]
    if lapses_sooner and not (renews and grants.period_end(grant[NAME])) then due = expires_at end
    if grant[STARTS_AT] then due = min(due, grant[STARTS_AT]) end
  end
  return due < MAX and due or 0
end

return scheduled
