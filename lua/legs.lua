-- legs takes the money of a transfer, a debit, a capture or a posting to its receivers.
--
-- A leg has "to" and an amount. One whose receiver is in this partition is written with the payer's entry.
-- Any other is left in transit, as a claim of the payer; rules_transfers.lua has the steps that follow.
-- The script cannot read such a receiver, so Go describes it in op.remote, under its id.
--
-- Payments to the same receivers share an op. So the amounts of their legs come apart, in ARGV[10],
-- which has a MessagePack list for each command.

local legs = {}

local amounts_by_command = cmsgpack.unpack(ARGV[10])

local find, write_other_side = accounts.find, entries.write_other_side

-- The request that sent the money also delivers it. The job steps in after so many milliseconds.
local delivery_grace = 1000

local function remote_receiver(id, described)
  if not described.terms then return nil, refuse.with("account_not_found", id) end
  local receiver = described.figures and rows.account(id, cmsgpack.pack(described.figures, described.terms))
    or { [ID] = id, [TERMS] = rows.terms(described.terms) }
  if receiver[TERMS].refusal then return nil, refuse.with(receiver[TERMS].refusal, id) end
  receiver.is_remote = true
  receiver.has_code = described.has_code
  return receiver
end

-- find_receiver returns an account that can take money, or nil and a refusal.
local function find_receiver(op, id)
  local described = op.remote and op.remote[id]
  if described then return remote_receiver(id, described) end
  return find(id, "usable")
end
legs.find_receiver = find_receiver

-- A budget's spending is also its wallet's, so money that moved in or out of it would be made or lost.
function legs.refuse_budget(account)
  return refuse.invalid(account, "a budget under a parent takes no transfers or postings")
end

-- check finds the receiver of each leg, and keeps it in the leg. It returns a refusal if one cannot take
-- the payer's money. It also sets op.into_register.
function legs.check(op, payer)
  -- Commands that are alike share their op, and with it this list.
  local list = op.legs or { { to = op.to } }
  op.legs = list
  local wallet = payer
  while wallet[PARENT] do wallet = wallet[PARENT] end

  local terms, into_register, mismatch = payer[TERMS], false, nil
  for i = 1, #list do
    local leg = list[i]
    local receiver, refusal = find_receiver(op, leg.to)
    if refusal then return refusal end
    local its_terms = receiver[TERMS]
    if its_terms.parent then return legs.refuse_budget(receiver) end
    -- The wallet would get back as plain money what it has just spent, perhaps from a grant.
    if receiver == wallet then return refuse.invalid(receiver, "a receiver cannot be in the payer's own tree") end
    if its_terms ~= terms then mismatch = mismatch or accounts.check_currency(terms, receiver) end
    into_register = into_register or its_terms.register
    leg.receiver = receiver
  end
  op.into_register = into_register
  if op.code and not terms.register and not into_register then
    return refuse.invalid(payer, "code is only for suspense registers")
  end
  return mismatch
end

-- check_code returns the one code under which each register among the receivers will park its leg,
-- or nil and a refusal.
function legs.check_code(op)
  local code, refusal
  for _, leg in ipairs(op.legs) do
    if leg.receiver[TERMS].register then code, refusal = items.check_code(leg.receiver, op) end
    if refusal then return nil, refusal end
  end
  return code
end

-- leave_in_transit opens the payer's claim on a leg of its entry at a place. journal/transit.go has its name.
function legs.leave_in_transit(op, payer, place, leg)
  local name = keys.own()
  local is_one_leg = op.to and (op.type == "transfer" or op.type == "posting")
  if not is_one_leg then
    name = name .. (op.type == "refund" and "§from/" or "§to/") .. leg.to
    draft.move(MOVE_LEG_IN_TRANSIT, place, payer[INDEX], draft.text(leg.to), leg.amount)
  end
  local in_transit = claims.new(payer, "flight", name, leg.amount)
  in_transit.expires_at = call.now + delivery_grace
  in_transit.counterparty = leg.to
  claims.set_state(payer, in_transit, "open")
end

-- keep_receipt tells a refund later in this call where the money went. As in the stored entry, only a leg
-- that has arrived has a version.
local function keep_receipt(op, amount)
  local list = {}
  for i, leg in ipairs(op.legs) do
    local version = not leg.receiver.is_remote and leg.receiver[VERSION] or nil
    list[i] = { to = leg.to, amount = leg.amount, version = version }
  end
  op.receipt = op.receipt or { amount = amount }
  op.receipt.legs = list
end

-- deliver gives the receivers the amount that the payer's entry at a place has paid. The legs have been
-- checked, and code is what check_code has returned.
function legs.deliver(op, payer, place, amount, code)
  local list, type = op.legs, op.type == "posting" and POSTING or TRANSFER_IN
  -- An only leg gets all that was paid, which a partial operation or a capture decides.
  local amounts = list[2] and amounts_by_command[draft.command]
  for i = 1, #list do
    local leg = list[i]
    leg.amount = amounts and amounts[i] or amount
    local receiver = leg.receiver
    if receiver.is_remote then
      legs.leave_in_transit(op, payer, place, leg)
    else
      if code and receiver[TERMS].register then items.park(receiver, code, leg.amount, payer[ID]) end
      write_other_side(receiver, type, leg.amount, place)
    end
  end
  if op.is_referred_to then keep_receipt(op, amount) end
end

return legs
