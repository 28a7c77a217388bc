-- parts records what an entry does to each grant, so that history alone accounts for every one.
-- A part comes before its entry among the movements, and Go adds up those of one grant.

local parts = {}

local move, text = draft.move, draft.text

-- Go writes the grant's name into the entry of its account, and into those of the budgets below.
local function count_work(name)
  call.work = call.work + 3 + #name / 15
end

-- note says that a grant gives or gets an amount of the next entry's delta, and by how much what holds
-- reserve of it changes.
function parts.note(account, name, amount, held_change)
  move(MOVE_PART, text(name), account[INDEX], amount, held_change)
  account[FROM_GRANTS] = (account[FROM_GRANTS] or 0) + amount
  count_work(name)
end

-- note_internal says what a grant does in the next entry that leaves the balance alone: it gets money
-- that is carried over from another grant, or gives that, or it repays debt.
function parts.note_internal(account, name, carried, repaid)
  move(MOVE_INTERNAL_PART, text(name), account[INDEX], carried, repaid)
  account[FROM_GRANTS] = account[FROM_GRANTS] or 0
  count_work(name)
end

-- sequel returns what remains to be done with an account's next entry: the grants whose terms it must
-- state, and the lapses that must follow it.
function parts.sequel(account)
  account[SEQUEL] = account[SEQUEL] or { stated = {}, lapses = {} }
  return account[SEQUEL]
end

-- state_terms has the next entry give the terms of a grant that it makes, brings back or ends.
function parts.state_terms(account, grant)
  local stated = parts.sequel(account).stated
  for _, other in ipairs(stated) do
    if other == grant then return end
  end
  stated[#stated + 1] = grant
end

-- lapsing is how much will lapse right after an account's next entry.
function parts.lapsing(account)
  local sum = 0
  for _, lapse in ipairs(account[SEQUEL] and account[SEQUEL].lapses or {}) do sum = sum + lapse.amount end
  return sum
end

local function add_grants_column(column, list)
  local objects = {}
  for i, grant in ipairs(list) do
    -- What is leaving will be revoked by an entry that follows this one; see cuts.lua.
    local remaining = grant[REMAINING] + (grant.leaving or 0)
    local rare_terms = grant[STARTS_AT] and string.format(',"starts_at":%d', grant[STARTS_AT]) or ""
    if grant[APPLIES_TO] then rare_terms = rare_terms .. ',"applies_to":' .. cjson.encode(grant[APPLIES_TO]) end
    objects[i] = string.format(
      '{"grant":%s,"amount":%d,"remaining":%d,"held":%d,"priority":%d,"expires_at":%d,"version":%d%s}',
      cjson.encode(grant[NAME]), grant[GIVEN], remaining, grant[RESERVED], grant[PRIORITY],
      grant[EXPIRES_AT], grant[GIVEN_IN], rare_terms)
  end
  local value = "[" .. table.concat(objects, ",") .. "]"
  draft.column(column, text(value))
  call.work = call.work + #value / 25
end

-- describe gives the entry that is being written its columns about grants. One entry in GRANTS_EVERY
-- lists them all, which bounds how many must be read to learn what they were at some past time.
function parts.describe(account)
  if account[GRANTS] and account[VERSION] % GRANTS_EVERY == 0 then
    add_grants_column(COLUMN_GRANTS_AFTER, account[GRANTS])
  end
  local sequel = account[SEQUEL]
  if sequel and sequel.stated[1] then add_grants_column(COLUMN_GRANT_TERMS, sequel.stated) end
  if sequel and sequel.lapses[1] then draft.column(COLUMN_LAPSED, parts.lapsing(account)) end
end

return parts
