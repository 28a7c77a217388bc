-- merged decides the plain debits of one root by their sums, with the rule of a
-- single debit. Every check is passed by each debit if it is passed by the sum.
-- journal/merged.go describes their text, and works out the entries from it.
-- luacheck: read globals draft head parts rows rules_money source verbs

local merged = {}

local function start_of(account)
  return account.id .. "\t" .. (account.terms.parent or "")
    .. string.format("\t%d\t%d\t%d\t%d\t%d", account.version, account.balance, account.held, account.inflow, account.laps)
    .. (account.more.grants and "\t" .. rows.grants(account.more.grants) or "")
end

-- starts returns the figures of each account before the debits, and then of each ancestor.
local function starts(sums)
  local accounts, listed, lines = {}, {}, {}
  for i = 1, #sums, 3 do
    local account = verbs.family(sums[i])
    if account then accounts[#accounts + 1], listed[account] = account, true end
  end
  for i, account in ipairs(accounts) do
    local parent = account.parent
    if parent and not listed[parent] then accounts[#accounts + 1], listed[parent] = parent, true end
    lines[i] = start_of(account)
  end
  return table.concat(lines, "\n")
end

-- at_once drafts all the debits, or refuses. sums has an account, a count and an amount for each account.
function merged.at_once(debits)
  local sums = debits.sums
  local text = debits.text .. string.format("%d\n", source.at) .. starts(sums)
  local op = { type = "debit", account = "", count = 0, amount = 0 }
  for i = 1, #sums, 3 do
    if draft.refusal then return end
    op.account, op.count, op.amount = sums[i], sums[i + 1], sums[i + 2]
    rules_money.debit(op)
  end
  draft.add(text, debits, "merged")
end

-- one_by_one returns a function that gives each debit as an operation of its own.
function merged.one_by_one(debits)
  local lines = rows.split(debits.text, "\n")
  local amounts, places, actors, metadata =
    rows.split(lines[1], "\t"), rows.split(lines[2], "\t"), rows.split(lines[3], "\t"), rows.split(lines[4], "\t")
  local op = { type = "debit", fingerprint = "=", bare = lines[3] == "" and lines[4] == "" }
  return function(i)
    op.account, op.field = debits.sums[3 * tonumber(places[i] or places[1]) + 1], debits.fields[i]
    op.amount, op.actor, op.metadata = tonumber(amounts[i] or amounts[1]), actors[i] or actors[1], metadata[i] or metadata[1]
    return op
  end
end

-- shares works out which grants paid the debit in a place, from what the debits before it drew.
local function shares(lines, amounts, place)
  local places, levels, by_id = rows.split(lines[2], "\t"), {}, {}
  for i = 6, #lines do
    local c = rows.split(lines[i], "\t")
    levels[i - 5] = { id = c[1], parent = c[2], grants = c[8] and cjson.decode(c[8]) or {}, drawn = 0 }
    by_id[c[1]] = levels[i - 5]
  end
  local own, amount
  for i = 1, place do
    own, amount = levels[tonumber(places[i] or places[1]) + 1], tonumber(amounts[i] or amounts[1])
    local level = own
    while level do
      level.drawn = level.drawn + amount
      level = by_id[level.parent]
    end
  end
  local all, level = {}, own
  while level do
    local free = {}
    for i, grant in ipairs(level.grants) do
      free[i] = { account = level ~= own and level.id or nil, grant = grant.grant, amount = grant.remaining - grant.held }
    end
    parts.slice(free, level.drawn - amount, level.drawn, all)
    level = by_id[level.parent]
  end
  return all[1] and rows.json(all)
end

-- entry reads the debit that a key's pointer names, as rows.entry does a row.
function merged.entry(pointer)
  local name, place = string.match(pointer, "^(.*):(%d+)$")
  local text = head.find(head.recent, name)
  local lines = rows.split(text, "\n")
  local amounts = rows.split(lines[1], "\t")
  local amount = tonumber(amounts[tonumber(place)] or amounts[1])
  return {
    type = "debit", at = tonumber(lines[5]), delta = -amount, amount = amount,
    grants = string.find(text, "\t[{", 1, true) and shares(lines, amounts, tonumber(place)),
  }
end

return merged
