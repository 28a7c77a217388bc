-- preview says what accounts can spend now. It is a dry run: it drafts what time has done to them, tries
-- the checks of a debit, and stores nothing. So a read and a verdict cannot disagree.
--
-- call.lua describes ARGV[5], ARGV[6] is a JSON list of ids, and ARGV[7] is the debit to try, a journal.Probe.
--
-- Replies {relation} or {"need", ...} as apply does, or {"ok", now, standings, details}. Both lists have an item
-- for each of the first ids, as many as one call's work allows.
--
-- A standing is the rules' verdict in MessagePack; journal/preview.go reads it. It is "" if the account is
-- unknown, or if the rules cannot read it.
--
-- The details are what a reply shows beside that. They are false for an unknown account, and wherever the
-- probe is brief and the standing says enough. Otherwise they are a list of:
--   figures    as they are stored
--   settings   or "" if they are those that Go has looked up
-- and then, unless the rules cannot read the account:
--   figures    with the lapses and allowances that are not yet written, or "" if there are none
--   open       1 if the account has a schedule of its own that is open, and otherwise 0
--   progress   as caps.progress gives it

local relation = head.relation_for_rows(call.as_of)
if relation ~= "ok" then return { relation } end

local debit = cjson.decode(ARGV[7])
debit.ignores_rate = true
draft.op = debit

local function lasts_until(account)
  local time = MAX
  while account do
    local terms = account[TERMS]
    if terms.schedule then time = math.min(time, (select(2, schedule.state(account, call.now)))) end
    if terms.capped then time = math.min(time, calendar.windows(terms.zone).hour[2]) end
    -- A cap that has an anchor may start afresh within the hour.
    if terms.anchors then time = math.min(time, account[CHANGES_AT]) end
    if account[GRANTS] or terms.allowance then time = math.min(time, scheduled.next_change(account)) end
    account = account[PARENT]
  end
  return time < MAX and time or 0
end

-- spendable returns the largest debit that would pass, or nil and a refusal if that is under least.
local function spendable(account, least)
  local amount, refusal = spending.check(account, debit, MAX, least)
  -- A level that has no check of its funds must still stay within the range of a balance.
  while account and not refusal do
    amount = math.min(amount, MAX + math.min(0, account[BALANCE] - account[HELD]))
    if amount < least then refusal = refuse.with("balance_overflow", account[ID]) end
    account = account[PARENT]
  end
  return not refusal and amount or nil, refusal
end

-- judge returns what an account can spend, or false for a register, and the debit's refusal if it has one.
local function judge(account)
  local terms = account[TERMS]
  local family, refusal = accounts.find(account[ID], "family")
  -- Go sums the shards of a split account.
  if terms.split then return 0 end
  if terms.register then return false end
  if not family then return 0, refusal end
  local amount
  amount, refusal = spendable(account, debit.amount or 1)
  if refusal and debit.amount then amount = spendable(account, 1) end
  return amount or 0, refusal
end

local no_refusal = refuse.with("", "")

local function standing_of(account)
  local terms, rare = account[TERMS], account[RARE]
  local amount, refusal = judge(account)
  refusal = refusal or no_refusal
  return cmsgpack.pack(
    amount or -1,
    refusal.code,
    refusal.account,
    refusal.retry_at or 0,
    lasts_until(account),
    terms.low_available and alerts.is_low(account) or false,
    terms.paced or false,
    rare and rare.rescheduled and account[SETTINGS_VERSION] or 0,
    terms.parent or "")
end

local function details_of(account)
  local terms = account[TERMS]
  return {
    account[ROW_BEFORE],
    accounts.settings(account),
    rows.has_changed(account) and rows.figures(account) or "",
    terms.schedule and schedule.state(account, call.now) and 1 or 0,
    terms.capped and caps.progress(account) or {},
  }
end

local function preview(id)
  local account = accounts.find(id)
  if not account then return "", false end
  local standing = standing_of(account)
  local has_details = not debit.brief or account[TERMS].split
  return standing, has_details and details_of(account) or false
end

local function stored_only(id)
  local row = head.find(head.accounts, id)
  if not row then return { rows.looked_up(id) } end
  return { row, head.find(head.accounts, head.settings_field(id)) }
end

local standings, details = {}, {}
call.ids = cjson.decode(ARGV[6])
for i, id in ipairs(call.ids) do
  draft.command = i
  -- One account's damaged row must not fail the reads of others.
  local finished, standing, its_details = pcall(preview, id)
  if finished then
    -- What time has done stands for the rest of the call, so that siblings need not catch their ancestors up again.
    draft.savepoint = false
  else
    draft.undo()
    standing = ""
    its_details = stored_only(id)
  end
  standings[i] = standing
  details[i] = its_details
  if draft.work() > call.most_work then break end
end

if call.needs then return call.needs_reply() end
return { "ok", call.now, standings, details }
