-- decide gives each command its verdict: it applies, its key is known, or it is refused.
--
-- ARGV[7] has lists in MessagePack, each with an item for each command: the digest of its key, the place of
-- its op, its account and its amount. If any command has a ref, two more have the refs and their digests.
-- ARGV[8] is a JSON list of the ops. An op has the command's type and its other fields; journal/command.go
-- lists them. Commands that are alike share one. It has is_referred_to if another command of this call has
-- the same key, or names it as its ref.
--
-- A unit is one command, or an atomic batch, whose first op has its length in "unit".

local decide = {}

local digests, op_places, ids, amounts, refs, ref_digests = cmsgpack.unpack(ARGV[7])
local ops = cjson.decode(ARGV[8])
local pointers = keys.pointers(digests)
local receipts, use_key = call.keys, draft.use_key
call.ids = ids

-- The rule that opens an account is given only its id. The lock has no account at all.
local function no_account(id)
  return id
end

-- Each type has the file of its rule, and what the rule wants of its account; see accounts.find.
local types = {
  debit = { rules = rules_money, wants = "family" },
  credit = { rules = rules_money, wants = "usable" },
  adjustment = { rules = rules_money, wants = "usable", not_on_register = true },
  refund = { rules = rules_money, wants = "family", not_on_register = true },
  void = { rules = rules_money },
  revocation = { rules = rules_grants, wants = "usable", not_on_register = true },
  hold = { rules = rules_holds, wants = "family", not_on_register = true },
  capture = { rules = rules_holds, wants = "family" },
  release = { rules = rules_holds, wants = "family" },
  renewal = { rules = rules_holds, wants = "family" },
  expiry = { rules = rules_holds, wants = "family" },
  transfer = { rules = rules_transfers, wants = "usable" },
  posting = { rules = rules_transfers, wants = "usable", dated_by_service = true },
  accept = { rules = rules_transfers, dated_by_service = true },
  settle = { rules = rules_transfers, dated_by_service = true },
  opening = { rules = rules_accounts, find = no_account },
  settings = { rules = rules_accounts },
  catch_up = { rules = rules_accounts, has_no_key = true },
  lock = { rules = rules_accounts, find = no_account, has_no_key = true },
}

-- known is the verdict on a key that has been used. Go tells a replay from a key that is reused.
local known = refuse.with("known", "")

-- Commands that are alike mostly come in a row, so what follows from an op is worked out only when it changes.
-- op is that of the command which is being decided.
local op, op_place, find, wanted, rule, has_own_checks, has_key, is_unproven, is_referred_to, unit_length

local function turn_to_op(place)
  op_place = place
  op = ops[place]
  draft.op = op
  local kind = types[op.type]
  find = kind.find or accounts.find
  wanted = kind.wants
  rule = kind.rules[op.type]
  has_own_checks = op.occurred_at or kind.not_on_register
  has_key = not kind.has_no_key
  is_unproven = op.is_unproven
  is_referred_to = op.is_referred_to
  unit_length = op.unit
end

-- The date is checked here and not at the door, so that a replay is answered however old it is.
local function check_date(id)
  local age = call.now - op.occurred_at
  if (age > MAX_AGE or -age > MAX_SKEW) and not types[op.type].dated_by_service then
    local reason = "occurred_at must be within the last 35 days, and not in the future"
    return refuse.with("invalid_request", id, { note = reason })
  end
  if op.occurred_at < head.locked_before then
    return refuse.with("period_locked", id, { figure = head.locked_before })
  end
end

-- check_op makes the checks that several rules share.
local function check_op(id, account)
  local refusal = op.occurred_at and check_date(id)
  if refusal then return refusal end
  if types[op.type].not_on_register and account[TERMS].register then
    return refuse.invalid(account, "a suspense register takes no " .. op.type)
  end
end

-- receipt is what a later command of this call will know of this one, if it has or names its key; see keys.lua.
local function receipt()
  local made = op.receipt or { amount = op.amount }
  op.receipt = nil
  made.type = op.type
  made.at = call.now
  made.command = draft.command
  made.force = op.force
  made.occurred_at = op.occurred_at
  return made
end

-- room is how many more operations may wait for the database.
local room = call.max_backlog - (head.operations - math.max(call.committed, head.trimmed_operations))
if head.bytes - math.max(call.committed_bytes, head.trimmed_bytes) >= call.max_backlog_bytes then room = 0 end

local applied = 0

-- command applies the command in a place, or returns why it does not. Its op has been turned to.
local function command(place)
  local digest, id = digests[place], ids[place]
  if receipts[digest] then return known end
  if pointers[place] then
    return keys.journaled(digest, pointers[place]).lost and refuse.with("unavailable", id) or known
  end
  if is_unproven then return refuse.with("unproven", id) end
  if applied >= room then return refuse.with("backlog", id) end

  draft.command = place
  -- The account comes before the date, since a split account's key is known only on its shards.
  local account, refusal = find(id, wanted)
  if has_own_checks and not refusal then refusal = check_op(id, account) end
  if refusal then return refusal end
  op.amount = amounts[place]
  if refs then
    op.ref = refs[place]
    op.ref_digest = ref_digests[place]
  end
  refusal = rule(op, account)
  if refusal then return refusal end
  if has_key then use_key(digest, is_referred_to and receipt()) end
end

-- careful_command is command for a call that expects a rule to abort, or to fail on a damaged row.
local function careful_command(place)
  local finished, outcome = pcall(command, place)
  if finished or type(outcome) == "table" and outcome.code then return outcome end
  local cause = type(outcome) == "table" and outcome.err or tostring(outcome)
  return refuse.with("damaged", ids[place], { note = cause })
end

local one_command = call.careful and careful_command or command

-- verdicts has the place and the refusal of each command that wrote nothing.
local verdicts = {}

local function say(place, refusal)
  verdicts[#verdicts + 1] = place
  refuse.add_to_reply(verdicts, refusal)
end

-- atomic_batch decides commands that must all apply or all be known.
-- It returns a refusal and its place, if there is one.
local function atomic_batch(first, last)
  local most_work, known_count = draft.work() + MAX_UNIT_WORK, 0
  for place = first, last do
    turn_to_op(op_places[place])
    local refusal = one_command(place)
    if refusal == known then
      known_count = known_count + 1
      say(place, known)
    elseif refusal then
      return refusal, place
    end
    if known_count > 0 and known_count <= place - first then
      return refuse.with("key_reused", ids[place], { note = "mixture" }), place
    end
    if draft.work() > most_work and place < last then return refuse.with("too_large", ids[place]), place end
  end
  if known_count == 0 then applied = applied + last - first + 1 end
end

-- fall takes back what a refused unit has done, and notes the refusal of the command in a place.
local function fall(place, refusal)
  draft.undo()
  say(place, refusal)
  -- Go must send this command to a shard, and the later ones of its batch may depend on it. So the call ends here.
  if refusal.code == "split" then call.work = call.work + call.most_work end
end

-- all decides units in order until the call has done its share of work, so that no caller keeps the others
-- waiting. It returns how many commands it has decided, how many of those applied, and the verdicts of the others.
function decide.all()
  local place, last, most_work, work = 1, #ids, call.most_work, draft.work
  draft.careful = call.careful
  repeat
    if op_places[place] ~= op_place then turn_to_op(op_places[place]) end
    local length, refused_place = unit_length, place
    local refusal
    if length then
      draft.careful = true
      refusal, refused_place = atomic_batch(place, place + length - 1)
      draft.careful = call.careful
    else
      refusal = one_command(place)
      if not refusal then applied = applied + 1 end
    end
    if refusal then fall(refused_place, refusal) end
    draft.savepoint = false
    place = place + (length or 1)
  until place > last or work() > most_work
  return place - 1, applied, verdicts
end

return decide
