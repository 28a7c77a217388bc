-- holds are the verbs for holds. A hold is open, then expired or closed.
--
-- An expired one reserves nothing. If it was charged on expiry, its remaining is the part of
-- that charge which its holder has not reported as spent.
--
-- Its more may have: shares, the grants behind what remains; debts, the shares of debt that
-- its expiry made of that; on_expiry; used, its total spent,
-- where amount less remaining is not that; and lifetime, once it has been renewed.
--
-- The verbs add to a change, {delta, reserve, amount}, which book writes as one entry.
-- luacheck: read globals claims draft grants parts rows source verbs

local holds = {}

local MAX = 2 ^ 53 - 1

function holds.change()
  return { delta = 0, reserve = 0, amount = 0 }
end

-- book writes the change. Its other fields are columns of the entry.
function holds.book(account, op, type, change)
  verbs.book(account, verbs.with(op, change), type, change.delta, change.reserve, change.amount)
end

function holds.used(hold)
  return hold.more.used or hold.amount - hold.remaining
end

local function prepaid(hold)
  return hold.state == "expired" and hold.more.on_expiry
end

-- cover is how much of a hold needs no further check.
local function cover(hold)
  return (hold.state == "open" or prepaid(hold)) and hold.remaining or 0
end

-- reserve holds an amount that has been counted, and keeps each level's bound on the expiry of its holds.
function holds.reserve(account, more, amount, granted, expires_at, change)
  local shares = granted and grants.draw(account, amount, true)
  more.shares = shares and shares[1] and shares or nil
  local frees_at, level = (more.on_expiry or amount == 0) and MAX or expires_at, account
  while level do
    level.holds_expire = level.held + change.reserve == 0 and frees_at or math.min(level.holds_expire, frees_at)
    level = level.parent
  end
  change.reserve, change.expires_at = change.reserve + amount, expires_at
end

-- take_shares returns the shares behind the first so much of a hold, and leaves it the others.
local function take_shares(hold, amount)
  local shares = hold.more.shares
  if not shares then return nil end
  local rest = parts.slice(shares, amount, MAX)
  hold.more.shares = rest[1] and rest
  return parts.slice(shares, 0, amount)
end

-- take_debts is take_shares for the debt that a hold's expiry made, which counts from the end. It adds to into.
local function take_debts(hold, amount, into)
  local rest = parts.slice(hold.more.debts, 0, hold.remaining - amount)
  into = parts.slice(hold.more.debts, hold.remaining - amount, MAX, into)
  hold.more.debts = rest[1] and rest
  return into[1] and into
end

-- charge spends wanted from a hold. What the hold does not cover is checked like a debit; with
-- lenient, as much of that goes through as can.
function holds.charge(account, op, hold, wanted, change, lenient)
  local used, covered = holds.used(hold), math.min(wanted, cover(hold))
  local paid = take_shares(hold, covered)
  if hold.state == "open" then
    if paid then grants.capture(account, paid) end
    change.delta, change.reserve = -covered, -covered
  end
  change.covered, change.covered_at = covered, hold.at
  if op.forced and op.occurred_at then
    change.covered_at = verbs.counted_at(op, source.at)
    verbs.recount(account, -covered, hold.at)
    verbs.recount(account, covered, change.covered_at)
  end

  local excess, granted = wanted - covered, false
  if excess > 0 and lenient then
    excess = verbs.room(account, op, excess)
    granted = verbs.count(account, op, excess)
  elseif excess > 0 then
    excess, granted = verbs.spend(account, op, excess, covered > 0 and 0 or 1)
  end
  local drawn = granted and grants.draw(account, excess)
  -- The covered money left with the expiry, so this entry's own parts do not tell a refund who paid.
  if paid and prepaid(hold) then change.paid = rows.json(parts.slice(drawn or {}, 0, MAX, paid)) end

  change.delta, change.amount = change.delta - excess, covered + excess
  local debts = verbs.incur(account, -change.delta)
  if hold.more.debts then debts = take_debts(hold, covered, debts) end
  change.debts = debts and rows.json(debts)
  hold.remaining = math.max(0, hold.remaining - change.amount)
  used = math.min(MAX, used + change.amount)
  hold.more.used = used ~= hold.amount - hold.remaining and used or nil
end

-- free gives up what a hold still covers, and returns how much that is.
function holds.free(account, hold, change)
  local amount, shares = cover(hold), hold.more.shares
  verbs.recount(account, -amount, hold.at)
  if hold.state == "open" then
    change.reserve = change.reserve - amount
    if shares then grants.free(account, shares, change.delta) end
  else
    change.delta = change.delta + amount
    if shares or hold.more.debts then
      grants.refund(account, shares or {}, hold.more.debts or {}, change.delta, true)
    end
  end
  hold.more.shares, hold.more.debts = nil, nil
  return amount
end

function holds.due(hold)
  return hold.state == "open" and hold.expires_at <= source.at
end

-- expire frees what a hold reserves, or charges it if the hold was made so.
function holds.expire(account, op, hold)
  local change = holds.change()
  if hold.more.on_expiry then
    if hold.more.shares then grants.capture(account, hold.more.shares) end
    change.delta, change.reserve, change.amount = -hold.remaining, -hold.remaining, hold.remaining
    hold.more.debts = verbs.incur(account, hold.remaining)
  else
    change.amount = holds.free(account, hold, change)
  end
  claims.close(account, hold, "expired")
  holds.book(account, op, "expiry", change)
end

-- find returns the hold that an operation refers to, and its account, or refuses. One that
-- is past its time expires first, so the verdict does not depend on the job.
function holds.find(op)
  local account = verbs.family(op.account)
  if not account then return nil end
  local hold = draft.claim(account, "hold", op.ref)
  -- SQL drops the claim of a closed hold, which leaves only its entry.
  if not hold and rows.entry(draft.key(account, op.ref)).type ~= "hold" then
    return draft.absent("operation_not_found", account.id)
  end
  if not hold and source.call.offline then return draft.absent("hold_closed", account.id) end
  if not hold or hold.state == "closed" then return draft.refuse("hold_closed", account.id) end
  if holds.due(hold) and op.type ~= "expiry" then
    holds.expire(account, { field = account.id .. "\t§expiry/" .. op.ref, ref = op.ref, fingerprint = "" }, hold)
  end
  return hold, account
end

return holds
