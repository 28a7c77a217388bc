-- apply decides a group of units in order, and then stores the outcome.
--
-- ARGV[5] is described in source.lua. ARGV[6] and ARGV[7] are JSON arrays. The
-- first has each command's field: account, tab, key. The second has four values
-- for each: type, account, amount, and an object of further fields or false.
-- "unit" among those makes the command the first of an atomic batch of that many.
-- The type "merged" stands for merged debits, with their sums as the last value.
-- Their fields and their text are the next two of ARGV[8], ARGV[9] and so on.
--
-- Replies:
--   {relation}                                        the cursor does not fit; see head.lua
--   {"sealed"}                                        an operator has paused the partition
--   {"clock", clock}                                  Redis's clock and the caller's are too far apart
--   {"need", at, accounts, keys, claims, zones}       nothing was written; call again with these
--   {"ok", sequence, token, verdicts, texts, record}
--
-- verdicts has a place and then a text for each operation that wrote nothing, and
-- texts what the rows of known keys point to. The caller tells a replay from a reused key.
-- luacheck: read globals draft head merged source store rules_accounts rules_grants rules_holds rules_money rules_transfers

local call = source.call
local relation = head.relation_for_rows(call.offline)
if relation ~= "ok" then return { relation } end
if head.sealed_until > source.clock then return { "sealed" } end
if math.abs(source.clock - call.now) > call.max_skew then return { "clock", source.clock } end

local STRIDE, MANY = 4, 256
local fields, commands = cjson.decode(ARGV[6]), cjson.decode(ARGV[7])
local cached = #fields > 0 and source.cached_keys(fields)
local written, stored = draft.written, call.keys

-- place counts the operations that have been decided, merged debits one by one.
local place, applied, verdicts, texts = 0, 0, {}, {}
local room = call.max_backlog - (head.operations - math.max(call.committed, head.trimmed_operations))
if head.bytes - math.max(call.committed_bytes, head.trimmed_bytes) >= call.max_backlog_bytes then room = 0 end

local function say(text)
  verdicts[#verdicts + 1] = place
  verdicts[#verdicts + 1] = text
end

local OLDEST = 35 * 24 * 60 * 60 * 1000

-- check_occurrence is here and not at the door, so that a replay is answered however old it is.
local function check_occurrence(op)
  local age = source.at - op.occurred_at
  if (age > OLDEST or -age > call.max_skew) and op.type ~= "accept" and op.type ~= "posting" then
    draft.refuse("invalid_request", op.account, 0, "occurred_at must be within the last 35 days, and not in the future")
  end
end

local function run(op)
  local type = op.type
  local rule = rules_money[type] or rules_holds[type] or rules_transfers[type] or rules_accounts[type] or rules_grants[type]
  if op.occurred_at then check_occurrence(op) end
  rule(op)
end

-- decide drafts an operation, or says that its key is known and returns true.
local function decide(op, cached_row)
  local field = op.field
  local row = written(field) or stored[field] ~= "" and stored[field] or cached_row
  if row then
    head.point_at(row, texts)
    say("known\t\t0\t0\t" .. row)
    return true
  end
  -- One account's damaged row must not fail the operations of others.
  local sound, fault = pcall(run, op)
  if not sound then draft.refuse("damaged", op.account, 0, type(fault) == "table" and fault.err or tostring(fault)) end
  if applied >= room then draft.refuse("backlog", op.account) end
  return false
end

-- finish ends a unit of so many operations, and counts those that applied.
local function finish(count, known)
  if draft.refusal then
    say(draft.refusal)
    if string.find(draft.refusal, "^already_applied") then head.point_at(string.match(draft.refusal, "[^\t]*$"), texts) end
    draft.drop()
  elseif not known then
    applied = applied + count
    draft.merge()
  end
end

-- Plain debits with nothing more share one table.
local bare = { bare = true, fingerprint = "=", type = "", account = "", amount = 0, field = "" }

local function operation(command, field)
  local last = command * STRIDE
  local op, account = commands[last] or bare, commands[last - 2]
  op.type, op.account, op.amount, op.field = commands[last - 3], account, commands[last - 1], field
  if op ~= bare then op.key, op.forced = string.sub(field, #account + 2), op.force end
  if op.partial then op.requested = op.requested or op.amount end
  return op
end

-- unit decides count commands, which all apply, are all known, or are refused.
local function unit(command, field, count)
  local last, all_known = place + count - 1, nil
  for i = 0, count - 1 do
    local op = operation(command + i, fields[field + i])
    local known = decide(op, cached[field + i])
    if i == 0 then all_known = known end
    if known ~= all_known then draft.refuse("key_reused", op.account, 0, "mixture") end
    if draft.refusal then break end
    place = place + 1
  end
  finish(count, all_known)
  place = last + 1
end

local function decide_merged(debits)
  local known, count = source.cached_keys(debits.fields), #debits.fields
  local at_once = applied + count <= room
  for i = 1, count do
    if known[i] then at_once = false end
  end
  if at_once and pcall(merged.at_once, debits) and not draft.refusal then
    finish(count)
    place = place + count
    return
  end
  draft.drop()
  if source.lacking then return end
  local debit = merged.one_by_one(debits)
  for i = 1, count do
    finish(1, decide(debit(i), known[i]))
    place = place + 1
  end
end

if #fields > MANY then source.foresee(commands, 2, STRIDE) end

local command, field, argument = 1, 1, 8
while command * STRIDE <= #commands do
  local more = commands[command * STRIDE]
  if commands[command * STRIDE - 3] == "merged" then
    decide_merged({ sums = more, keys = ARGV[argument], fields = cjson.decode(ARGV[argument]), text = ARGV[argument + 1] })
    command, argument = command + 1, argument + 2
  else
    local count = more and more.unit or 1
    unit(command, field, count)
    command, field = command + count, field + count
  end
end

local need = source.need
if source.lacking then return { "need", source.at, need.accounts, need.keys, need.claims, need.zones } end
local record = store(applied)
return { "ok", head.sequence, head.token, verdicts, texts, record }
