-- spending checks and counts new spending, on an account and on each of its ancestors.
-- Only this file checks a freeze, the schedule, the rate limit, funds and caps.

local spending = {}

local now = call.now
local second = now - now % 1000

-- rate is how many spending operations an account has had in this second.
local function rate(account)
  local rare = account[RARE]
  return rare and rare.rate_second == second and rare.rate or 0
end

-- holds_free_at is no later than the first expiry of one of an account's holds.
function spending.holds_free_at(account)
  return account[HELD] > 0 and math.max(now, account[HOLDS_EXPIRE_AT]) or MAX
end

-- unrestricted is what an account has available, less the money of its restricted grants.
function spending.unrestricted(account)
  local is_restricted = account[RARE] and account[RARE].restricted
  return account[BALANCE] - account[HELD] - (is_restricted and restrictions.free_money(account) or 0)
end

-- short_of_funds also says when expiring holds, the next allowance or a grant's start may make up what is missing.
local function short_of_funds(account, available, withheld, missing)
  local retry_at = account[HELD] >= missing and spending.holds_free_at(account) or MAX
  if account[TERMS].allowance then retry_at = math.min(retry_at, account[ALLOWANCE_ENDS_AT]) end
  if account[GRANTS] then retry_at = math.min(retry_at, activations.next_at(account)) end
  return refuse.with("insufficient_funds", account[ID], {
    figure = available - withheld,
    retry_at = retry_at < MAX and retry_at or nil,
    note = withheld > 0 and "restricted" or nil,
  })
end

-- check_plain_money returns how much of an amount an account's plain money covers, or nil and a refusal
-- if that is under least. Plain money is all that is not a grant's. Beside live grants there is no overdraft.
function spending.check_plain_money(account, amount, least)
  local granted, has_grants = 0, false
  if account[GRANTS] then granted, has_grants = grants.free_money(account) end
  local available = account[BALANCE] - account[HELD] - granted
  local room = math.max(0, available + (has_grants and 0 or account[TERMS].overdraft))
  if room < least then
    local note = has_grants and "plain" or nil
    return nil, refuse.with("insufficient_funds", account[ID], { figure = available, note = note })
  end
  return math.min(amount, room)
end

-- check_gates refuses spending of any amount on an account that is frozen, outside its schedule, or too busy.
local function check_gates(account, op)
  local terms = account[TERMS]
  if terms.frozen then return refuse.with("account_frozen", account[ID]) end
  local refusal = terms.schedule and schedule.check(account)
  if refusal then return refusal end
  if terms.rate_limit and not op.ignores_rate and rate(account) >= terms.rate_limit then
    return refuse.with("rate_limited", account[ID], { figure = terms.rate_limit, retry_at = second + 1000 })
  end
end

-- check returns how much of an amount an account and its ancestors let out, or nil and a refusal if that is
-- under least. Without least the operation decides: a forced one is not checked, and a partial one takes as
-- little as 1. If the same entry changes the available funds first, ahead has that change for each level.
function spending.check(account, op, amount, least, ahead)
  if not least and op.force then return amount end
  least = least or op.partial and 1 or amount
  local refusal
  repeat
    local terms = account[TERMS]
    refusal = terms.gated and check_gates(account, op)
    if refusal then return nil, refusal end

    local available = account[BALANCE] - account[HELD] + (ahead and ahead[account] or 0)
    if terms.funded then
      -- A grant's money never leaves by a transfer.
      if account[GRANTS] and op.type == "transfer" then
        amount, refusal = spending.check_plain_money(account, amount, least)
        if refusal then return nil, refusal end
      end
      local rare = account[RARE]
      local room, withheld = available + terms.overdraft, 0
      if rare and rare.restricted then
        withheld = restrictions.withheld(account, room - math.max(least, amount))
        room = room - withheld
      end
      if room < amount then
        amount = math.max(0, room)
        if amount < least then return nil, short_of_funds(account, available, withheld, least - room) end
      end
    end

    if terms.capped then
      amount, refusal = caps.check(account, least, amount, available)
      if refusal then return nil, refusal end
    end
    account = account[PARENT]
  until not account
  return amount
end

-- count_at adds an amount to the spending of the periods that hold a time. A negative amount gives spending back.
function spending.count_at(account, amount, time)
  while account and amount ~= 0 do
    caps.count(account, amount, time)
    if account[TERMS].paced then pacing.count(account, amount, time) end
    account = account[PARENT]
  end
end

-- counted_at is when an operation of some time counts in caps. Only force lets a caller choose that.
function spending.counted_at(op, time)
  return op.force and op.occurred_at and math.min(op.occurred_at, time) or time
end

local function count_rate(account)
  local count = rate(account) + 1
  local rare = rows.rare(account)
  rare.rate = count
  rare.rate_second = second
end

-- count adds new spending to the counters of an account and its ancestors. Every account counts, with or
-- without caps, so that a cap which is set at noon knows of the morning.
function spending.count(account, op, amount)
  if op.force and op.occurred_at then return spending.count_at(account, amount, spending.counted_at(op, now)) end
  repeat
    account[JUST_SPENT] = account[JUST_SPENT] + amount
    local terms = account[TERMS]
    if terms.paced then pacing.count(account, amount, now) end
    if terms.rate_limit and not op.force then count_rate(account) end
    account = account[PARENT]
  until not account
end

-- pay finds the money for the account's next entry, which spends a total. Each level draws an amount of
-- that from its grants, as far as they go. What neither they nor its plain money cover becomes debt.
-- The grants' shares are added to paid, if that is given. It returns the shares of debt, if there are any.
function spending.pay(account, amount, total, paid)
  local level, debt_shares = account, nil
  repeat
    -- There is nothing to find on a level that has only plain money, and enough of it.
    if level[GRANTS] or level[RARE] or level[BALANCE] < total then
      local is_ancestor = level ~= account
      if level[GRANTS] then grants.spend(level, amount, paid, is_ancestor) end
      local plain = total - (level[FROM_GRANTS] or 0)
      if plain > 0 and entries.may_owe(level, total) then
        debt_shares = debts.incur(level, { plain = plain, total = total, is_ancestor = is_ancestor }, debt_shares)
      end
    end
    level = level[PARENT]
  until not level
  return debt_shares
end

return spending
