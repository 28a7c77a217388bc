-- items are the amounts that are parked in a suspense register. Each is a claim that a code names.

local items = {}

local codes_made = 0

-- check_code returns the code under which an operation will park its money in a register, or nil and a refusal.
function items.check_code(register, op)
  if not op.code then
    -- A code that is made here has 80 random bits, so it need not be looked up.
    codes_made = codes_made + 1
    return string.upper(string.sub(redis.sha1hex(call.nonce .. ":" .. codes_made), 1, 20))
  end
  -- Go has looked for the code in a register of another partition, which checks it again when the money arrives.
  if register.has_code then return nil, refuse.with("code_in_use", register[ID]) end
  if register.is_remote then return op.code end
  if claims.find(register, "item", op.code) then return nil, refuse.with("code_in_use", register[ID]) end
  if call.offline then return nil, refuse.with("unavailable", register[ID]) end
  return op.code
end

-- park opens an item. payer is the id of the account that its money came from, if it came by a transfer.
function items.park(register, code, amount, payer)
  local item = claims.new(register, "item", code, amount)
  item.counterparty = payer
  claims.set_state(register, item, "open")
end

-- find returns the item that money must leave a register by, or nil and a refusal.
function items.find(register, op)
  if not op.code then
    return nil, refuse.invalid(register, "code is required to take money out of a suspense register")
  end
  local item = claims.find(register, "item", op.code)
  if not item then return nil, refuse.absent("code_not_found", register[ID]) end
  return item
end

-- check_payout returns how much may leave a register and the item that it leaves by, or a refusal in the third place.
function items.check_payout(register, op)
  local item, refusal = items.find(register, op)
  if refusal then return nil, nil, refusal end
  local amount = op.amount
  if op.partial and item.remaining > 0 then amount = math.min(amount, item.remaining) end
  amount, refusal = spending.check(register, op, amount)
  return amount, item, refusal or claims.check_remaining(register, item, amount)
end

-- change adds an amount to what remains of an item: a negative one for a payout, and a positive one if that comes back.
function items.change(register, item, amount)
  item.remaining = item.remaining + amount
  claims.set_state(register, item, item.remaining > 0 and "open" or "closed")
end

return items
