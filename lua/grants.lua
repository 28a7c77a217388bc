-- grants are the verbs for money that has a priority and may expire. They change an account's
-- grants and note the parts; the rule's entry then moves the balance.
--
-- more.grants lists the unexpired ones in spending order. remaining includes held, and an
-- expires_at of 0 is never. more.pinned is the money of expired ones that has not lapsed, since
-- holds reserve it. The rest of the balance is plain money.
-- luacheck: read globals allowance debts draft pacing parts rows source verbs

local grants = {}

local MAX, NONE = 2 ^ 53 - 1, {}
local min, note = math.min, parts.note

-- period_end is when a grant of an allowance expires, which its name says. Of any other it is nil.
function grants.period_end(name)
  return tonumber(string.match(name, "^§.*%-(%d+)$") or "")
end

function grants.find(account, name)
  for _, grant in ipairs(account.more.grants or NONE) do
    if grant.grant == name then return grant end
  end
end

local function precedes(a, b)
  if a.priority ~= b.priority then return a.priority < b.priority end
  if a.expires_at ~= b.expires_at then return b.expires_at == 0 or a.expires_at ~= 0 and a.expires_at < b.expires_at end
  return a.version < b.version
end

-- put replaces the grant of a name, adds it, or with no grant removes it.
local function put(account, name, grant)
  local list = {}
  for _, other in ipairs(account.more.grants or NONE) do
    if other.grant ~= name then
      if grant and precedes(grant, other) then
        list[#list + 1] = grant
        grant = nil
      end
      list[#list + 1] = other
    end
  end
  list[#list + 1] = grant
  rows.keep(account, "grants", list[1] and list)
end

-- change adds to a grant's figures. One that is used up leaves the list, and a refund finds it by
-- its claim. A grant of an allowance has no claim, and stays until its period ends.
local function change(account, grant, remaining, held)
  local changed = rows.changed(grant, "remaining", grant.remaining + remaining)
  changed.held = grant.held + held
  put(account, grant.grant, (changed.remaining > 0 or grants.period_end(grant.grant)) and changed or nil)
end

local function pin(account, amount)
  local pinned = (account.more.pinned or 0) + amount
  rows.keep(account, "pinned", pinned > 0 and pinned or nil)
end

-- free_money returns what the live grants have that is not held, and how many they are, if any.
function grants.free_money(account)
  local free, live = 0, nil
  for _, grant in ipairs(account.more.grants or NONE) do
    if grant.remaining > 0 then free, live = free + grant.remaining - grant.held, (live or 0) + 1 end
  end
  return free, live
end

-- repay pays off debt, in spending order, with the money that grants have just gained.
-- delta is that of the entry, which is not yet posted.
function grants.repay(account, gained, delta)
  if not next(gained) then return end
  local debt = debts.unpaid(account, delta)
  for _, grant in ipairs(account.more.grants or NONE) do
    local amount = min(debt, gained[grant.grant] or 0)
    if amount > 0 then
      change(account, grant, -amount, 0)
      note(account, grant.grant, "repaid", amount)
      debts.record_repayment(account, grant.grant, amount)
      debt = debt - amount
    end
  end
end

-- add lists a grant, in place of any of its name.
function grants.add(account, grant)
  put(account, grant.grant, grant)
  parts.notes(account).listed = true
end

-- give makes a grant of what the account's next entry adds.
function grants.give(account, name, amount, priority, expires_at)
  grants.add(account, {
    grant = name, amount = amount, remaining = amount, held = 0, priority = priority, expires_at = expires_at,
    version = account.version + 1,
  })
  note(account, name, "amount", amount)
  grants.repay(account, { [name] = amount }, amount)
end

-- each_level calls act with an account and with each ancestor, and with the owner that their shares name.
local function each_level(account, act)
  local level = account
  while level do
    parts.notes(level).shared = true
    act(level, level ~= account and level.id or nil)
    level = level.parent
  end
end

-- draw spends an amount from the grants of each level, as far as they go, or with reserve holds it.
-- It returns the shares.
function grants.draw(account, amount, reserve)
  local shares = {}
  each_level(account, function(level, owner)
    local left = amount
    for _, grant in ipairs(level.more.grants or NONE) do
      local taken = min(left, grant.remaining - grant.held)
      if taken > 0 then
        if reserve then change(level, grant, 0, taken) else change(level, grant, -taken, 0) end
        note(level, grant.grant, reserve and "held" or "amount", taken)
        shares[#shares + 1], left = { account = owner, grant = grant.grant, amount = taken }, left - taken
      end
    end
  end)
  return shares
end

-- capture spends shares that a hold reserves.
function grants.capture(account, shares)
  each_level(account, function(level, owner)
    for _, share in ipairs(shares) do
      if share.account == owner then
        local grant = grants.find(level, share.grant)
        if grant then change(level, grant, -share.amount, -share.amount) else pin(level, -share.amount) end
        note(level, share.grant, "amount", share.amount)
        note(level, share.grant, "held", -share.amount)
      end
    end
  end)
end

-- recall returns a grant that is not listed, with nothing left in it, or nil if its claim is not at hand.
local function recall(account, name)
  local ends = name == debts.POOLED and source.at or grants.period_end(name)
  -- A grant of an allowance is listed until it ends. It can end before its time if the clock jumps.
  if ends then return { grant = name, expires_at = min(ends, source.at) } end
  local claim = draft.claim(account, "credit", name)
  return claim and {
    grant = name, amount = claim.amount, remaining = 0, held = 0, priority = claim.more.priority,
    expires_at = claim.expires_at, version = claim.more.version,
  }
end

-- let_lapse takes pinned money that nothing reserves any more. With carries, an allowance's may roll over.
local function let_lapse(account, name, amount, expired_at, carries, gained)
  if carries and grants.period_end(name) then amount = amount - allowance.carry(account, name, amount, gained) end
  if amount > 0 then table.insert(account.notes.lapses, { grant = name, amount = amount, expired_at = expired_at }) end
end

-- free ends the reservation of shares, in an entry with that delta.
function grants.free(account, shares, delta)
  each_level(account, function(level, owner)
    local gained = {}
    for _, share in ipairs(shares) do
      if share.account == owner then
        local name, grant = share.grant, grants.find(level, share.grant)
        note(level, name, "held", -share.amount)
        if grant then
          change(level, grant, 0, -share.amount)
          gained[name] = (gained[name] or 0) + share.amount
        else
          let_lapse(level, name, share.amount, (recall(level, name) or NONE).expires_at, true, gained)
        end
      end
    end
    grants.repay(level, gained, delta)
  end)
end

local function refund(account, share, carries, gained)
  local name, listed = share.grant, grants.find(account, share.grant)
  local grant = listed or recall(account, name)
  if not grant then return draft.absent("operation_not_found", account.id) end
  note(account, name, "amount", share.amount)
  local expired = grant.expires_at ~= 0 and grant.expires_at <= source.at
  -- An account that has begun to post since can have no grant, and would post the money away.
  if expired or account.terms.posting then
    pin(account, share.amount)
    let_lapse(account, name, share.amount, expired and grant.expires_at or source.at, carries, gained)
  else
    change(account, grant, share.amount, 0)
    gained[name], account.notes.listed = (gained[name] or 0) + share.amount, account.notes.listed or not listed
  end
end

-- refund gives back shares of debt and then those of grants, the last one first, in an entry with that delta.
function grants.refund(account, shares, debt_shares, delta, carries)
  each_level(account, function(level, owner)
    local gained = {}
    debts.refund(level, owner, debt_shares, function(name, amount)
      refund(level, { grant = name, amount = amount }, carries, gained)
    end)
    for i = #shares, 1, -1 do
      if shares[i].account == owner then refund(level, shares[i], carries, gained) end
    end
    grants.repay(level, gained, delta)
  end)
end

-- retire takes a grant off the list, and pins all that remains of it.
function grants.retire(account, grant)
  put(account, grant.grant, nil)
  pin(account, grant.remaining)
end

-- unpin takes pinned money of a grant out in the account's next entry, under that figure of its part.
function grants.unpin(account, name, figure, amount)
  pin(account, -amount)
  note(account, name, figure, figure == "carried" and -amount or amount)
end

-- expire retires the grants that have expired by a time, and returns them, the earliest first.
function grants.expire(account, time)
  local ended = {}
  for _, grant in ipairs(account.more.grants or NONE) do
    if grant.expires_at ~= 0 and grant.expires_at <= time then
      ended[#ended + 1] = grant
      grants.retire(account, grant)
    end
  end
  table.sort(ended, function(a, b)
    return a.expires_at < b.expires_at or a.expires_at == b.expires_at and a.version < b.version
  end)
  return ended
end

-- lapse writes off pinned money of a grant.
function grants.lapse(account, name, amount, expired_at)
  if amount == 0 then return end
  local op = verbs.own(account, "§lapse/" .. name, { ref = name, occurred_at = expired_at })
  grants.unpin(account, name, "amount", amount)
  verbs.post(account, op, "lapse", -amount, 0, amount)
  verbs.announce(account, op, "grant.lapsed", { grant = name, amount = amount })
end

-- finish follows an entry with the lapses that it causes.
function grants.finish(account)
  local lapses = account.notes and account.notes.lapses or NONE
  account.notes = false
  for _, lapse in ipairs(lapses) do grants.lapse(account, lapse.grant, lapse.amount, lapse.expired_at) end
  -- These change the funds now, however long ago their grants expired.
  if lapses[1] and account.terms.paced then pacing.adopt(account) end
end

-- first_expiry is the earliest of the grants that count, or MAX.
function grants.first_expiry(account, counts)
  local first = MAX
  for _, grant in ipairs(account.more.grants or NONE) do
    if grant.expires_at ~= 0 and (not counts or counts(grant)) then first = min(first, grant.expires_at) end
  end
  return first
end

return grants
