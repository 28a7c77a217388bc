-- apply decides a group of units in order, and then stores the outcome.
--
-- ARGV[5] is described in source.lua. ARGV[6] and ARGV[7] are JSON arrays. The
-- first has each command's field: account, tab, key. The second has five values
-- for each: type, account, fingerprint, amount, and either an object of further
-- fields or false. "span" on a command makes it the first of an atomic unit of that many.
--
-- Replies:
--   {standing}                                 the cursor does not fit; see head.lua
--   {"sealed"}                                 an operator has paused the partition
--   {"need", at, accounts, zones}              nothing was written; call again with these
--   {"ok", sequence, token, verdicts, record}  verdicts: index, then text, for each command that wrote nothing
-- luacheck: read globals draft head source rows store rules_accounts rules_holds rules_money rules_transfers

local call = source.call
local standing = head.standing_for_rows(call.blind)
if standing ~= "ok" then return { standing } end
if head.sealed_until > call.now then return { "sealed" } end

local STRIDE = 5
local fields, commands = cjson.decode(ARGV[6]), cjson.decode(ARGV[7])
local stored = source.keys(fields)
local written, merge = draft.written, draft.merge

-- Commands with no further fields share one table.
local plain = { plain = true, type = "", account = "", fingerprint = "", amount = 0, field = "" }

-- decide runs command i, or returns the line that its key already stored.
local function decide(i)
  local last, field = i * STRIDE, fields[i]
  local type, account, fingerprint = commands[last - 4], commands[last - 3], commands[last - 2]
  local line = written(field) or stored[i]
  if not line then
    local op = commands[last]
    if op then op.key = string.sub(field, #account + 2) else op = plain end
    op.type, op.account, op.fingerprint, op.amount, op.field = type, account, fingerprint, commands[last - 1], field
    local rule = rules_money[type] or rules_holds[type] or rules_transfers[type] or rules_accounts[type]
    rule(op)
    return nil
  end
  local first_use = rows.fingerprint(line)
  if first_use ~= fingerprint then draft.refuse(first_use == rows.VOIDED and "key_voided" or "key_reused", account) end
  return line
end

local verdicts = {}

local function say(i, text)
  verdicts[#verdicts + 1] = i - 1
  verdicts[#verdicts + 1] = text
end

local applied = 0
local room = call.max_backlog - (head.operations - math.max(call.committed, head.trimmed_operations))

-- unit decides commands first to last, which all apply, all replay, or are refused.
local function unit(first, last)
  local replays
  for i = first, last do
    local line = decide(i)
    if i == first then replays = line and {} end
    if (line == nil) ~= (replays == nil) then
      draft.refuse("key_reused", commands[i * STRIDE - 3], 0, "mixture")
    elseif not line and applied >= room then
      draft.refuse("backlog", commands[i * STRIDE - 3])
    end
    if draft.refusal then
      say(i, draft.refusal)
      return draft.drop()
    end
    if line then replays[i] = line end
  end
  if replays then
    for i = first, last do say(i, "replay\t\t0\t0\t" .. replays[i]) end
  else
    applied = applied + last - first + 1
    merge()
  end
end

local first, count = 1, #fields
while first <= count do
  local more = commands[first * STRIDE]
  local last = first + (more and more.span or 1) - 1
  unit(first, last)
  first = last + 1
end

local need = source.need
if #need.accounts + #need.zones > 0 then return { "need", source.at, need.accounts, need.zones } end
local record = store(applied)
return { "ok", head.sequence, head.token, verdicts, record }
