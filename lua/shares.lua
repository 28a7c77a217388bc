-- shares say which money stands behind an amount: that of a hold, or of an operation that can be refunded.
--
-- A share has an amount, and the grant or the debt that it is of. It has an account if that is an
-- ancestor's. On each level the shares count from 0 in their order, and plain money follows them.

local shares = {}

-- owner is what the shares of one level of an account's family have as their account.
function shares.owner(level, account)
  return level ~= account and level[ID] or nil
end

-- slice returns the shares that make up an amount from one point of it to another, added to into.
function shares.slice(list, from, to, into)
  local reached = {}
  into = into or {}
  for _, share in ipairs(list) do
    local level = share.account or ""
    local start = reached[level] or 0
    local amount = math.min(to, start + share.amount) - math.max(from, start)
    if amount > 0 then
      into[#into + 1] = { account = share.account, grant = share.grant, debt = share.debt, amount = amount }
    end
    reached[level] = start + share.amount
  end
  call.work = call.work + #list
  return into
end

-- merged returns the shares with each grant once, as an entry's parts have them.
function shares.merged(list)
  local merged, by_name = {}, {}
  for _, share in ipairs(list) do
    local name = (share.account or "") .. "\t" .. share.grant
    if not by_name[name] then
      by_name[name] = { account = share.account, grant = share.grant, amount = 0 }
      merged[#merged + 1] = by_name[name]
    end
    by_name[name].amount = by_name[name].amount + share.amount
  end
  return merged
end

-- add_column gives the next entry a column of shares.
function shares.add_column(column, list)
  local value = rows.json(list)
  draft.column(column, draft.text(value))
  call.work = call.work + #value / 12
end

return shares
