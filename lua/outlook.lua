-- outlook says what accounts can spend now. It drafts what time has done to them, tries the
-- checks of a debit, and stores nothing.
--
-- ARGV[5] is described in source.lua, and ARGV[6] is a JSON array of ids.
--
-- Replies {relation}, {"need", ...} as apply does, or {"ok", at, outlooks}. An outlook is empty
-- for an account that there is none of, and has only the row if the rules cannot read that. Otherwise it has:
--   row        the account as it is stored
--   balance    with the lapses and allowances that are not yet written
--   more       likewise, or "" if there are none
--   spendable  or -1 where there is no verdict
--   refusal    that of the least debit, or ""
--   lasts      until when, at least, only an entry can change that refusal or bring one; 0 is for ever
-- luacheck: read globals draft head rows schedule source upkeep verbs

local MAX = 2 ^ 53 - 1

local relation = head.relation_for_rows(source.call.offline)
if relation ~= "ok" then return { relation } end

-- A count of 0 leaves the rate limit out.
local DEBIT = { type = "debit", count = 0 }

local function lasts(account)
  local time = MAX
  while account do
    local terms = account.terms
    if terms.schedule then time = math.min(time, (select(2, schedule.state(account, source.at)))) end
    if terms.caps or terms.paced then time = math.min(time, source.windows(terms.timezone).hour[2]) end
    if account.more ~= rows.NOTHING then time = math.min(time, upkeep.next_change(account)) end
    account = account.parent
  end
  return time < MAX and time or 0
end

-- spendable also keeps a level that has no funds check within the range of a balance.
local function spendable(account)
  local amount, level = verbs.check(account, DEBIT, MAX, 1), account
  while level do
    amount = math.min(amount, MAX + math.min(0, level.balance - level.held))
    if amount == 0 then draft.refuse("balance_overflow", level.id) end
    level = level.parent
  end
  return draft.refusal and 0 or amount
end

local function outlook(id)
  local account = draft.account(id)
  if not account then return {} end
  local found = {
    account.uncached or head.find(head.accounts, id), string.format("%d", account.balance),
    account.overdue ~= nil and rows.json(account.more) or "", "-1", "", "0",
  }
  -- The caller sums the shards of a split account.
  if account.terms.shards then found[4] = "0" end
  if account.terms.kind == "suspense" or account.terms.shards then return found end
  account = verbs.family(id)
  -- Siblings need not catch their ancestors up again.
  if account then draft.merge() end
  found[4], found[6] = string.format("%d", account and spendable(account) or 0), string.format("%d", lasts(account))
  found[5] = draft.refusal or ""
  return found
end

local outlooks = {}
for i, id in ipairs(cjson.decode(ARGV[6])) do
  -- One account's damaged row must not fail the reads of others.
  local sound, found = pcall(outlook, id)
  outlooks[i] = sound and found or { head.find(head.accounts, id) or source.call.accounts[id] }
  draft.drop()
end

local need = source.need
if source.lacking then return { "need", source.at, need.accounts, need.keys, need.claims, need.zones } end
return { "ok", source.at, outlooks }
