-- preview says what accounts can spend now. It is a dry run: it drafts what time has done to them, tries
-- the checks of a debit, and stores nothing. So a read and a verdict cannot disagree.
--
-- call.lua describes ARGV[5], ARGV[6] is a JSON list of ids, and ARGV[7] is the debit to try, a journal.Probe.
--
-- Replies {relation} or {"need", ...} as apply does, or {"ok", now, previews}. There is a preview for each
-- of the first ids, as many as one call's work allows. That of an unknown account is empty. The others have:
--   figures    as they are stored
--   settings   or "" if they are those that Go has looked up
-- and then, unless the rules cannot read the account:
--   figures    with the lapses and allowances that are not yet written, or "" if there are none
--   spendable  or -1 where there is no verdict
--   lasts      until when, at least, only an entry can change the refusal or bring one; 0 is for ever
--   open       1 if the account has a schedule of its own that is open, and otherwise 0
--   progress   as caps.progress gives it
--   refusal    that of the debit, if there is one, as refuse.add_to_reply gives it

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

local function preview(id)
  local account = accounts.find(id)
  if not account then return {} end
  local caught_up = rows.has_changed(account) and rows.figures(account) or ""
  local reply = { account[ROW_BEFORE], accounts.settings(account), caught_up, -1, 0, 0, {} }
  local terms = account[TERMS]
  local family, refusal = accounts.find(id, "family")
  if terms.schedule and schedule.state(account, call.now) then reply[6] = 1 end
  if terms.capped then reply[7] = caps.progress(account) end
  -- Go sums the shards of a split account.
  if terms.split then reply[4] = 0 end
  if terms.register or terms.split then return reply end

  local amount
  if family then amount, refusal = spendable(account, debit.amount or 1) end
  if family and refusal and debit.amount then amount = spendable(account, 1) end
  reply[4] = amount or 0
  reply[5] = lasts_until(family)
  if refusal then refuse.add_to_reply(reply, refusal) end
  return reply
end

local function stored_only(id)
  local row = head.find(head.accounts, id)
  if not row then return { rows.looked_up(id) } end
  return { row, head.find(head.accounts, head.settings_field(id)) }
end

local previews = {}
call.ids = cjson.decode(ARGV[6])
for i, id in ipairs(call.ids) do
  draft.command = i
  -- One account's damaged row must not fail the reads of others.
  local finished, reply = pcall(preview, id)
  if finished then
    -- What time has done stands for the rest of the call, so that siblings need not catch their ancestors up again.
    draft.savepoint = false
  else
    draft.undo()
    reply = stored_only(id)
  end
  previews[i] = reply
  if draft.work() > call.most_work then break end
end

if call.needs then return call.needs_reply() end
return { "ok", call.now, previews }
