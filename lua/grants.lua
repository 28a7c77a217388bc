-- grants are money that has a priority and may expire. These functions change the grants of one
-- account and note the parts. The rule's entry then moves the balance.
--
-- account[GRANTS] lists the unexpired ones in spending order, or is false. REMAINING includes what
-- holds have RESERVED, and an EXPIRES_AT of 0 is never. The rare figure "pinned" is the money of expired
-- grants that has not lapsed, because holds reserve it. The rest of the balance is plain money.
-- Few grants have STARTS_AT or APPLIES_TO, which activations.lua and restrictions.lua describe.

local grants = {}

local none = {}
local min = math.min

-- period_end is when a grant of an allowance expires, which its name says. Of any other grant it is nil.
local function period_end(name)
  -- Only the service's own names start with a sign outside ASCII.
  if string.byte(name) < 128 then return nil end
  return tonumber(string.match(name, "%-(%d+)$") or "")
end
grants.period_end = period_end

-- find returns a listed grant and its place, or nil.
local function find(account, name)
  local list = account[GRANTS] or none
  for place = 1, #list do
    if list[place][NAME] == name then
      call.work = call.work + place / 16
      return list[place], place
    end
  end
  call.work = call.work + #list / 16
end
grants.find = find

local function is_spent_before(grant, other)
  if grant[PRIORITY] ~= other[PRIORITY] then return grant[PRIORITY] < other[PRIORITY] end
  if grant[EXPIRES_AT] ~= other[EXPIRES_AT] then
    return other[EXPIRES_AT] == 0 or grant[EXPIRES_AT] ~= 0 and grant[EXPIRES_AT] < other[EXPIRES_AT]
  end
  return grant[GIVEN_IN] < other[GIVEN_IN]
end

-- new makes a grant that has no money yet, from its name, amount, priority, expires_at and version.
-- It may also have starts_at and applies_to.
function grants.new(terms)
  local grant = { 0, 0, 0, 0, 0, 0, "" }
  grant[NAME] = terms.name
  grant[GIVEN] = terms.amount
  grant[PRIORITY] = terms.priority
  grant[EXPIRES_AT] = terms.expires_at
  grant[GIVEN_IN] = terms.version
  if terms.starts_at or terms.applies_to then
    -- A grant is stored as a list, which can have no holes.
    grant[STARTS_AT] = terms.starts_at or false
    grant[APPLIES_TO] = terms.applies_to or false
  end
  return grant
end

local function count_restricted(account, change)
  local rare = rows.rare(account)
  local count = (rare.restricted or 0) + change
  rare.restricted = count > 0 and count or nil
end

-- insert lists a grant in its place in the spending order.
function grants.insert(account, grant)
  local list = account[GRANTS] or {}
  local place = 1
  while list[place] and not is_spent_before(grant, list[place]) do place = place + 1 end
  table.insert(list, place, grant)
  account[GRANTS] = list
  if grant[APPLIES_TO] then count_restricted(account, 1) end
  if grant[EXPIRES_AT] ~= 0 then account[CHANGES_AT] = min(account[CHANGES_AT], grant[EXPIRES_AT]) end
  parts.state_terms(account, grant)
  call.work = call.work + 2 + place / 4
end

local function remove(account, place)
  local list = account[GRANTS]
  if table.remove(list, place)[APPLIES_TO] then count_restricted(account, -1) end
  if not list[1] then account[GRANTS] = false end
end

-- take lowers what remains of the grant in a place, and says whether it is still listed. One that is used
-- up leaves the list, and a refund finds it by its claim. An allowance's has no claim, and stays to its end.
local function take(account, place, amount)
  local grant = account[GRANTS][place]
  grant[REMAINING] = grant[REMAINING] - amount
  if grant[REMAINING] > 0 or period_end(grant[NAME]) then return true end
  remove(account, place)
  return false
end

-- pin adds an amount, which may be negative, to the money of expired grants.
local function pin(account, amount)
  local rare = rows.rare(account)
  local pinned = (rare.pinned or 0) + amount
  rare.pinned = pinned > 0 and pinned or nil
end
grants.pin = pin

-- free_money returns what the live grants have that is not held, and whether there are any.
function grants.free_money(account)
  local free, any = 0, false
  for _, grant in ipairs(account[GRANTS] or none) do
    free = free + grant[REMAINING] - grant[RESERVED]
    any = any or grant[REMAINING] > 0
  end
  return free, any
end

-- count is the number of grants that MAX_GRANTS bounds. Those of an allowance are not among them.
function grants.count(account)
  local count = 0
  for _, grant in ipairs(account[GRANTS] or none) do
    if not period_end(grant[NAME]) then count = count + 1 end
  end
  call.work = call.work + count / 4
  return count
end

-- repay pays off debt, in spending order, with the money that grants have just gained.
-- gained has that by their names, and delta is that of the entry, which is not yet written.
-- A restricted grant pays none, since a debt does not say what it was spent on.
function grants.repay(account, gained, delta)
  local debt = debts.unpaid(account, delta)
  local list, place = account[GRANTS] or none, 1
  while debt > 0 and list[place] do
    local name = list[place][NAME]
    local amount = list[place][APPLIES_TO] and 0 or min(debt, gained[name] or 0)
    if amount > 0 then
      parts.note_internal(account, name, 0, amount)
      debts.record_repayment(account, name, amount)
      debt = debt - amount
    end
    if amount == 0 or take(account, place, amount) then place = place + 1 end
  end
end

-- give makes a grant of what the account's next entry adds. Its terms are those of new, but for the version.
function grants.give(account, terms)
  terms.version = account[VERSION] + 1
  local grant = grants.new(terms)
  grant[REMAINING] = terms.amount
  grants.insert(account, grant)
  parts.note(account, terms.name, terms.amount, 0)
  grants.repay(account, { [terms.name] = terms.amount }, terms.amount)
end

-- spend takes an amount from an account's grants, as far as they go. It adds their shares to paid, if that is given.
function grants.spend(account, amount, paid, is_ancestor)
  local list, place = account[GRANTS], 1
  while amount > 0 and list[place] do
    local grant = list[place]
    local taken = min(amount, grant[REMAINING] - grant[RESERVED])
    if grant[APPLIES_TO] and taken > 0 and not restrictions.admits(grant) then taken = 0 end
    if taken > 0 then
      amount = amount - taken
      parts.note(account, grant[NAME], taken, 0)
      if paid then
        paid[#paid + 1] = { account = is_ancestor and account[ID] or nil, grant = grant[NAME], amount = taken }
      end
    end
    if taken == 0 or take(account, place, taken) then place = place + 1 end
  end
  call.work = call.work + place / 8
end

-- reserve holds an amount of an account's grants, as far as they go, and adds their shares to a list.
function grants.reserve(account, amount, reserved, owner)
  for _, grant in ipairs(account[GRANTS]) do
    local taken = min(amount, grant[REMAINING] - grant[RESERVED])
    if taken > 0 and (not grant[APPLIES_TO] or restrictions.admits(grant)) then
      amount = amount - taken
      grant[RESERVED] = grant[RESERVED] + taken
      parts.note(account, grant[NAME], 0, taken)
      reserved[#reserved + 1] = { account = owner, grant = grant[NAME], amount = taken }
    end
    if amount == 0 then break end
  end
  call.work = call.work + #account[GRANTS] / 8
end

-- capture spends a share that a hold reserves. Its grant may have expired since.
function grants.capture(account, share)
  local grant, place = find(account, share.grant)
  if grant then
    grant[RESERVED] = grant[RESERVED] - share.amount
    take(account, place, share.amount)
  else
    pin(account, -share.amount)
  end
  parts.note(account, share.grant, share.amount, -share.amount)
end

-- revoke_part takes an amount that is neither spent nor held of the grant in a place, which stays live.
function grants.revoke_part(account, place, amount)
  local grant = account[GRANTS][place]
  take(account, place, amount)
  parts.note(account, grant[NAME], amount, 0)
  parts.state_terms(account, grant)
end

-- revoke ends the grant in a place now, and returns what was neither spent nor held of it.
function grants.revoke(account, place)
  local grant = account[GRANTS][place]
  local amount = grant[REMAINING] - grant[RESERVED]
  remove(account, place)
  pin(account, grant[RESERVED])
  grant[REMAINING] = grant[RESERVED]
  grant[EXPIRES_AT] = call.now
  parts.note(account, grant[NAME], amount, 0)
  parts.state_terms(account, grant)
  return amount
end

local function expired_first(grant, other)
  if grant[EXPIRES_AT] ~= other[EXPIRES_AT] then return grant[EXPIRES_AT] < other[EXPIRES_AT] end
  return grant[GIVEN_IN] < other[GIVEN_IN]
end

-- expire takes the grants that have expired by a time off the list, and pins all that remains of them.
-- It returns them, the earliest first.
function grants.expire(account, time)
  local list, expired = account[GRANTS] or none, {}
  for place = #list, 1, -1 do
    local grant = list[place]
    if grant[EXPIRES_AT] ~= 0 and grant[EXPIRES_AT] <= time then
      expired[#expired + 1] = grant
      remove(account, place)
      pin(account, grant[REMAINING])
    end
  end
  table.sort(expired, expired_first)
  return expired
end

-- lapse writes off pinned money of a grant.
function grants.lapse(account, name, amount, expired_at)
  if amount == 0 then return end
  pin(account, -amount)
  parts.note(account, name, amount, 0)
  entries.write_own(account, LAPSE, -amount, { key = "§lapse/" .. name, ref = name, occurred_at = expired_at })
  entries.announce(account, "grant.lapsed", { grant = name, amount = amount })
end

-- write_lapses follows an entry with the lapses and revocations that it causes.
function grants.write_lapses(account)
  local lapses = account[SEQUEL].lapses
  account[SEQUEL] = false
  for _, lapse in ipairs(lapses) do
    if lapse.is_revoked then
      cuts.write(account, lapse)
    else
      grants.lapse(account, lapse.grant, lapse.amount, lapse.expired_at)
    end
  end
  -- These change the funds now, however long ago their grants expired.
  if lapses[1] and account[TERMS].paced_schedule then pacing.replan(account) end
end

return grants
