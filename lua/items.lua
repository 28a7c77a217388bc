-- items are the parked amounts of a suspense register, each named by a code.
-- luacheck: read globals claims draft source verbs

local items = {}

function items.is_register(account)
  return account.terms.kind == "suspense"
end

local made = 0

-- name returns the operation with a code. One that is made here has 80 random
-- bits, so it is not looked up.
function items.name(op)
  if op.code then return op end
  made = made + 1
  local digest = redis.sha1hex(source.call.nonce .. ":" .. made)
  return verbs.with(op, { code = string.upper(string.sub(digest, 1, 20)), fresh_code = true })
end

function items.in_use(account, op)
  if op.fresh_code then return false end
  if draft.claim(account, "item", op.code) then return true end
  if source.call.offline then draft.absent("code_not_found", account.id) end
  return false
end

-- park opens the item that the operation's code names.
function items.park(account, op, amount, payer)
  if items.in_use(account, op) then draft.refuse("code_in_use", account.id) end
  claims.open(account, "item", op.code, amount, nil, payer)
end

-- find returns the item that money must leave by, or refuses.
function items.find(account, op)
  if not op.code then
    return draft.refuse("invalid_request", account.id, 0, "code is required to take money out of a suspense register")
  end
  return draft.claim(account, "item", op.code) or draft.absent("code_not_found", account.id)
end

function items.write_off(account, item, amount)
  claims.reduce(account, item, amount)
  if item.remaining == 0 then claims.close(account, item, "closed") end
end

-- reopen undoes a write-off whose money came back.
function items.reopen(account, item, amount)
  if item.state ~= "open" then account.claims = account.claims + 1 end
  item.state, item.remaining = "open", item.remaining + amount
  draft.put_claim(item)
end

function items.refuse_code(account, op)
  if op.code then draft.refuse("invalid_request", account.id, 0, "code is only for suspense registers") end
end

function items.refuse_register(account, op)
  if items.is_register(account) then
    draft.refuse("invalid_request", account.id, 0, "a suspense register takes no " .. op.type)
  end
end

-- take checks money that leaves a register, and returns how much does.
function items.take(account, op)
  local item = items.find(account, op)
  if not item then return 0 end
  local amount = op.partial and item.remaining > 0 and math.min(op.amount, item.remaining) or op.amount
  amount = verbs.spend(account, op, amount, 1)
  items.write_off(account, item, amount)
  return amount
end

return items
