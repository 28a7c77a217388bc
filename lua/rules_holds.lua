-- The rules for holds. An expired hold can still be captured, as a debit would be.
-- luacheck: read globals claims draft holds items parts source verbs

local rules = {}

local DEFAULT_LIFETIME = 15 * 60 * 1000

function rules.hold(op)
  local account = verbs.family(op.account)
  if not account then return end
  items.refuse_register(account, op)
  local change, more = holds.change(), { on_expiry = op.on_expiry == "capture" and op.on_expiry or nil }
  local amount, granted = verbs.spend(account, op, op.amount, 1)
  holds.reserve(account, more, amount, granted, source.at + (op.expires_in or DEFAULT_LIFETIME), change)
  claims.open(account, "hold", op.key, amount, change.expires_at, nil, more)
  change.amount = amount
  holds.book(account, op, "hold", change)
end

function rules.capture(op)
  local hold, account = holds.find(op)
  if not hold then return end
  local change, wanted = holds.change(), op.amount > 0 and op.amount or hold.remaining
  holds.charge(account, op, hold, wanted, change)
  if op.final == false then
    draft.put_claim(hold)
  else
    holds.free(account, hold, change)
    claims.close(account, hold, "closed")
  end
  change.requested = op.partial and wanted
  holds.book(account, op, "capture", change)
end

function rules.release(op)
  local hold, account = holds.find(op)
  if not hold then return end
  local change = holds.change()
  change.amount = holds.free(account, hold, change)
  claims.close(account, hold, "closed")
  holds.book(account, op, "release", change)
end

function rules.expiry(op)
  local hold, account = holds.find(op)
  if not hold then return end
  if not holds.due(hold) then return draft.refuse("outdated", account.id) end
  holds.expire(account, op, hold)
end

-- reserve_again checks wanted as a new hold, on the funds that the change leaves each level.
local function reserve_again(account, op, hold, wanted, change)
  local ahead, level = {}, account
  while level do
    ahead[level] = change.delta - change.reserve - (level.notes and parts.lapsing(level) or 0)
    level = level.parent
  end
  local amount = wanted
  if wanted > 0 then
    amount = op.partial and verbs.room(account, op, wanted, ahead) or verbs.check(account, op, wanted, wanted, ahead)
  end
  hold.more.lifetime = hold.more.lifetime or hold.expires_at - hold.at
  -- The contract has no hold of amount 0, so one that gets nothing keeps its last amount.
  hold.amount, hold.remaining, hold.at = amount > 0 and amount or hold.amount, amount, source.at
  hold.expires_at = source.at + (op.expires_in or hold.more.lifetime)
  holds.reserve(account, hold.more, amount, verbs.count(account, op, amount), hold.expires_at, change)
  change.reserved, change.requested = amount, op.partial and wanted
  draft.put_claim(hold)
end

-- A renewal books op.used, frees the rest of its hold, and then closes it or reserves anew.
function rules.renewal(op)
  local hold, account = holds.find(op)
  if not hold then return end
  local live = hold.state == "open"
  if not live and not op.zero_amount then return draft.refuse("hold_closed", account.id, 0, "expired") end
  local change = holds.change()
  holds.charge(account, op, hold, math.max(0, (op.used or 0) - holds.used(hold)), change, live and op.partial)
  change.used = holds.used(hold)
  local left = holds.free(account, hold, change)
  if op.zero_amount then
    claims.close(account, hold, "closed")
  else
    hold.more.used = change.used
    reserve_again(account, op, hold, op.amount > 0 and op.amount or left, change)
  end
  holds.book(account, op, "renewal", change)
end

return rules
