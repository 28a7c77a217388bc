-- parts records what an entry does to each grant, so that history alone accounts for every one.
--
-- While a rule works, account.notes gathers the parts of the account's next entry. A share is
-- a part with only a grant, an amount, and an account if the grant is an ancestor's.
-- luacheck: read globals rows verbs

local parts = {}

-- An entry whose version is a multiple of this lists its account's grants, as does one that adds
-- to them. That bounds the entries that tell what they were at some time. journal.GrantsEvery is the same.
local GRANTS_EVERY = 1000

-- notes returns those of an account's next entry.
function parts.notes(account)
  if not account.notes then account.notes = { named = {}, lapses = {} } end
  return account.notes
end

-- note adds to a figure of a grant's part: amount, which moves with the entry's delta; held;
-- carried, which moves between grants; or repaid, which pays off debt.
function parts.note(account, name, figure, amount)
  local notes = parts.notes(account)
  local part = notes.named[name]
  if not part then
    part = { grant = name, amount = 0, held = 0, carried = 0, repaid = 0 }
    notes[#notes + 1], notes.named[name] = part, part
  end
  part[figure] = part[figure] + amount
end

-- slice returns the shares that make up an amount from one point of it to another, added
-- to into. On each account the shares count from 0 in their order, and plain money follows them.
function parts.slice(shares, from, to, into)
  local reached = {}
  into = into or {}
  for _, share in ipairs(shares) do
    local start = reached[share.account or ""] or 0
    local amount = math.min(to, start + share.amount) - math.max(from, start)
    if amount > 0 then into[#into + 1] = rows.changed(share, "amount", amount) end
    reached[share.account or ""] = start + share.amount
  end
  return into
end

local function unless_zero(number)
  return number ~= 0 and number or nil
end

-- list adds an account's parts as an entry shows them. Where no money moves, the amount is what is reserved, freed or carried.
local function list(all, account, owner, still)
  for _, part in ipairs(account.notes or {}) do
    if part.amount ~= 0 or part.held ~= 0 or part.carried ~= 0 or part.repaid ~= 0 then
      all[#all + 1] = {
        account = owner, grant = part.grant, held = unless_zero(part.held), carried = unless_zero(part.carried),
        repaid = unless_zero(part.repaid),
        amount = still and math.max(math.abs(part.held), math.abs(part.carried)) or part.amount,
      }
    end
  end
end

-- lapsing is how much will lapse right after an account's next entry.
function parts.lapsing(account)
  local sum = 0
  for _, lapse in ipairs(account.notes and account.notes.lapses or {}) do sum = sum + lapse.amount end
  return sum
end

-- describe returns the operation with the columns that its entry has for grants.
function parts.describe(account, op, type, delta)
  local notes, all, still = account.notes or {}, {}, delta == 0 and type ~= "renewal"
  list(all, account, nil, still)
  local level = notes.shared and account.parent
  while level do
    list(all, level, level.id, still)
    level = level.parent
  end
  local listed = notes.listed or account.more.grants and account.version % GRANTS_EVERY == 0
  return verbs.with(op, {
    grants = all[1] and rows.json(all), lapsed = parts.lapsing(account),
    grants_after = listed and rows.grants(account.more.grants or {}),
  })
end

return parts
