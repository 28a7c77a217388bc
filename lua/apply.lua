-- apply decides a group of units in order, and then stores the outcome.
--
-- ARGV[5] is described in source.lua. ARGV[6] is a JSON array with six values for
-- each command: type, account, key, fingerprint, amount, and either an object
-- of further fields or false. "span" on a command makes it the first of an
-- atomic unit of that many.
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

local rules = {}
for _, set in ipairs({ rules_accounts, rules_holds, rules_money, rules_transfers }) do
  for name, rule in pairs(set) do rules[name] = rule end
end

local STRIDE = 6
local commands = cjson.decode(ARGV[6])
local count = #commands / STRIDE

local fields = {}
for i = 1, count do fields[i] = commands[i * STRIDE - 4] .. "\t" .. commands[i * STRIDE - 3] end
local stored = source.keys(fields)

local plain = { plain = true }

-- decide runs command i, or returns the line that its key already stored.
local function decide(i)
  local last, field = i * STRIDE, fields[i]
  local account, fingerprint = commands[last - 4], commands[last - 2]
  local line = draft.written(field) or stored[i]
  if not line then
    local op = commands[last] or plain
    op.type, op.account, op.key, op.fingerprint, op.amount, op.field =
      commands[last - 5], account, commands[last - 3], fingerprint, commands[last - 1], field
    rules[op.type](op)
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
      draft.refuse("key_reused", commands[i * STRIDE - 4], 0, "mixture")
    elseif not line and applied >= room then
      draft.refuse("backlog", commands[i * STRIDE - 4])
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
    draft.merge()
  end
end

local first = 1
while first <= count do
  local more = commands[first * STRIDE]
  local last = first + (more and more.span or 1) - 1
  unit(first, last)
  first = last + 1
end

local need = source.need
if #need.accounts + #need.zones > 0 then return { "need", source.at, need.accounts, need.zones } end
local record = store.all(applied)
return { "ok", head.sequence, head.token, verdicts, record }
