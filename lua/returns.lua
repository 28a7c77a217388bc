-- returns gives money back to the grants that it came from, on an account and its ancestors: what a
-- hold no longer reserves, and what is refunded. Money whose grant has ended lapses right after the entry,
-- and money whose grant has been revoked is revoked then.
--
-- On each level a "return" gathers what happens: it has the account, what each live grant has gained,
-- and carries, which lets an ended allowance's money roll over.

local returns = {}

-- recall returns a grant that is not listed, with nothing left in it, or nil if its claim is not at hand.
local function recall(account, name)
  local ends_at = name == debts.pooled_name and call.now or grants.period_end(name)
  -- An allowance's grant stays listed to its end. So this one has ended, even if a mended clock says otherwise.
  if ends_at then return grants.new({ name = name, expires_at = math.min(ends_at, call.now) }) end
  local claim = claims.find(account, "credit", name)
  if not claim then return nil end
  local grant = grants.new({
    name = name,
    amount = claim.amount,
    priority = claim.more.priority,
    expires_at = claim.expires_at,
    applies_to = claim.more.applies_to,
    version = claim.more.version,
  })
  -- A revoked grant is never listed again, so this is never stored.
  if claim.remaining == 0 then grant.is_revoked = true end
  return grant
end

local function gain(level, name, amount)
  level.gained = level.gained or {}
  level.gained[name] = (level.gained[name] or 0) + amount
end

-- unrevoked is the part of an amount that has come back to a grant which no cut of an allowance takes.
local function unrevoked(account, name, amount)
  return account[RARE] and account[RARE].cuts and cuts.withhold(account, name, amount) or amount
end

-- let_lapse takes pinned money that nothing reserves any more. ended is its grant, if that is known.
local function let_lapse(level, name, amount, ended)
  if ended and ended.is_revoked then return cuts.revoke_after(level.account, name, amount, 0) end
  amount = unrevoked(level.account, name, amount)
  if level.carries and grants.period_end(name) then
    local carried, rollover = allowance.carry(level.account, name, amount)
    if carried > 0 then gain(level, rollover, carried) end
    amount = amount - carried
  end
  if amount > 0 then
    local expired_at = ended and ended[EXPIRES_AT]
    table.insert(parts.sequel(level.account).lapses, { grant = name, amount = amount, expired_at = expired_at })
  end
end

local function free_share(level, share)
  local account, name = level.account, share.grant
  parts.note(account, name, 0, -share.amount)
  local grant = grants.find(account, name)
  if grant then
    grant[RESERVED] = grant[RESERVED] - share.amount
    gain(level, name, unrevoked(account, name, share.amount))
  else
    let_lapse(level, name, share.amount, recall(account, name))
  end
end

-- free ends the reservation of some shares, in an entry with that delta.
function returns.free(account, reserved, delta)
  local ancestor = account
  repeat
    local level, owner = { account = ancestor, carries = true }, shares.owner(ancestor, account)
    for _, share in ipairs(reserved) do
      if share.account == owner then free_share(level, share) end
    end
    if level.gained then grants.repay(ancestor, level.gained, delta) end
    ancestor = ancestor[PARENT]
  until not ancestor
end

local function refund_to_grant(level, name, amount)
  local account = level.account
  local listed = grants.find(account, name)
  local grant = listed or recall(account, name)
  if not grant then
    -- If the claim has been asked for, this call will store nothing.
    if not call.needs then draft.abort(refuse.absent("operation_not_found", account[ID])) end
    return
  end
  parts.note(account, name, amount, 0)
  local expired = grant[EXPIRES_AT] ~= 0 and grant[EXPIRES_AT] <= call.now
  -- An account that has begun to post since can have no grant, because it would post the money away.
  if expired or account[TERMS].posts_to then
    grants.pin(account, amount)
    let_lapse(level, name, amount, expired and grant or { [EXPIRES_AT] = call.now })
    return
  end
  grant[REMAINING] = grant[REMAINING] + amount
  gain(level, name, unrevoked(account, name, amount))
  if not listed then
    grants.insert(account, grant)
    level.has_more_grants = true
  end
end

-- refund gives back an amount, in an entry with that delta. behind has the shares of debt and of grants that
-- stand behind the amount, and carries. Debt paid last, so it comes back first, and then the last grant.
function returns.refund(account, behind, delta)
  local ancestor = account
  repeat
    local level, owner = { account = ancestor, carries = behind.carries }, shares.owner(ancestor, account)
    for _, repayment in ipairs(debts.refund(ancestor, behind.debts, owner)) do
      refund_to_grant(level, repayment.grant, repayment.amount)
    end
    for i = #behind.grants, 1, -1 do
      local share = behind.grants[i]
      if share.account == owner then refund_to_grant(level, share.grant, share.amount) end
    end
    if level.gained then grants.repay(ancestor, level.gained, delta) end
    if level.has_more_grants and grants.count(ancestor) > MAX_GRANTS then
      draft.abort(refuse.with("too_many_grants", ancestor[ID], { figure = MAX_GRANTS }))
    end
    ancestor = ancestor[PARENT]
  until not ancestor
end

return returns
