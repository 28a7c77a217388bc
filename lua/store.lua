-- store writes what the call has decided: one record in the journal, and the rows that have changed.
-- journal/record.go describes the record. ARGV[9] has what only Go needs of each command, for its entry.

-- Lua's stack bounds how many values unpack can give.
local most_values = 2000

local none = {}

-- put sets the fields and values of a list in a hash, and returns how many of them are new.
local function put(key, list)
  local added = 0
  for first = 1, #list, most_values do
    added = added + redis.call("HSET", key, unpack(list, first, math.min(#list, first + most_values - 1)))
  end
  return added
end

local function push(list, first, second)
  local last = #list
  list[last + 1] = first
  list[last + 2] = second
end

-- account_rows returns the fields and values that Redis must cache, and the record's list of accounts:
-- for each one that was read, its id and, if it has changed, its sums before and its figures after.
local function account_rows()
  local list, cached, recorded = accounts.list, {}, {}
  for index = 1, #list do
    local account = list[index]
    local id, before, after = account[ID], none, ""
    if rows.has_changed(account) then
      local may_be_due = account[GRANTS] or account[RARE] or account[TERMS].allowance
      account[DUE_AT] = may_be_due and scheduled.due_at(account) or 0
      before = account[SUMS_BEFORE]
      after = rows.figures(account)
      push(cached, id, after .. account[TERMS].packed)
    elseif account[SETTINGS] then
      push(cached, id, account[ROW_BEFORE])
    end
    if account[SETTINGS] then push(cached, head.settings_field(id), account[SETTINGS]) end
    recorded[3 * index - 2] = id
    recorded[3 * index - 1] = before
    recorded[3 * index] = after
  end
  return cached, recorded
end

-- claim_rows returns the field and the last row of each claim that the call has written.
local function claim_rows()
  local list, listed = {}, {}
  for _, field in ipairs(draft.claim_fields) do
    if not listed[field] then
      listed[field] = true
      push(list, field, draft.claim_rows[field])
    end
  end
  return list
end

-- append adds the record to the journal. It returns the record, less the two sections that Go has given.
local function append(operations, recorded_accounts, recorded_claims)
  head.sequence = head.sequence + 1
  head.at = call.now
  head.operations = head.operations + operations
  local record = {
    "format", FORMAT,
    "token", "",
    "keys", ARGV[6],
    "commands", ARGV[9],
    "previous", head.token,
    "nonce", call.nonce,
    "generation", ARGV[2],
    "at", string.format("%d", head.at),
    "operations", string.format("%d", head.operations),
    "effects", cmsgpack.pack({ recorded_accounts, draft.texts, recorded_claims, draft.movements }),
  }
  if draft.states_lock then push(record, "locked_before", string.format("%d", head.locked_before)) end
  for i = 1, #record do head.bytes = head.bytes + #record[i] end
  push(record, "bytes", string.format("%d", head.bytes))

  -- The token is a hash of every value after its own. Go has hashed the first two, which are the longest.
  local digests = { call.commands_hash }
  for i = 10, #record, 2 do digests[#digests + 1] = redis.sha1hex(record[i]) end
  head.advance(redis.sha1hex(table.concat(digests)))
  record[4] = head.token
  redis.call("XADD", head.journal, head.record_id(head.sequence), unpack(record))
  record[6] = ""
  record[8] = ""
  return record
end

-- store returns the record, which is empty if no operation applied. When Redis is out of memory or read-only
-- it refuses only a script's first write, so either everything here is written or nothing is.
return function(operations)
  local cached, recorded_accounts = account_rows()
  local record = {}
  -- An ACL could let the first write through, and deny the second.
  if redis.acl_check_cmd and not redis.acl_check_cmd("HSET", head.key, "", "") then head.save() end
  if operations > 0 then
    local recorded_claims = claim_rows()
    record = append(operations, recorded_accounts, recorded_claims)
    head.keys_young = head.keys_young + put(head.keys.young, draft.key_rows)
    head.claims_young = head.claims_young + put(head.claims.young, recorded_claims)
  end
  if cached[1] or draft.states_lock then
    head.accounts_young = head.accounts_young + put(head.accounts.young, cached)
    head.save()
  end
  for question, answer in pairs(calendar.new_answers) do redis.call("HSET", head.key, "zone:" .. question, answer) end
  return record
end
