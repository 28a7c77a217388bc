-- watchers are the settings that must see each entry of their account. Its terms then have watched.

local watchers = {}

-- spending says which types of entry spend money, or give spending back.
local spending_types = SPENDING_TYPES

-- is_rebalancing says whether the command that is being decided is a step of a transfer between two shards.
-- The key of each step has that of the transfer in it, which no caller can spell.
local function is_rebalancing()
  return string.find(keys.own(), REBALANCE_PREFIX, 1, true)
end

-- is_over_ceiling says whether the command would take a shard past its ceiling, by adding an amount.
function watchers.is_over_ceiling(shard, amount)
  return shard[BALANCE] + amount > shard[TERMS].ceiling and not is_rebalancing()
end

-- A shard is an ordinary account that holds part of a split one. Its ceiling keeps the sum of the shards in
-- range. It also counts what it has lent to the others, so that balance plus lent stays the same while money moves.
local function watch_shard(account, type, delta)
  local is_transfer = type == TRANSFER_OUT or type == TRANSFER_IN or type == RETURN
  if is_transfer and is_rebalancing() then
    local rare = rows.rare(account)
    rare.lent = (rare.lent or 0) - delta
  elseif (type == CREDIT or type == REFUND or type == TRANSFER_IN) and watchers.is_over_ceiling(account, 0) then
    draft.abort(refuse.with("balance_overflow", account[ID]))
  end
end

-- count keeps the figures that follow from each entry, the service's own included.
function watchers.count(account, type, delta, held_change)
  local terms = account[TERMS]
  if terms.ceiling then watch_shard(account, type, delta) end
  if terms.posts_to and delta ~= 0 then rows.rare(account).moved_version = account[VERSION] end
  if terms.low_available then alerts.note(account, type, delta, held_change) end
end

-- react follows the entry of an operation, and any lapses that it has caused.
function watchers.react(account, type, delta)
  local terms = account[TERMS]
  if terms.paced_schedule and delta ~= 0 and not spending_types[type] then pacing.replan(account) end
  if terms.low_available then alerts.check(account) end
end

return watchers
