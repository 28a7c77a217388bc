-- draft is the copy-on-write state that the rules change. The changes of a unit
-- are merged when it succeeds, and dropped when it is refused.
--
-- The first refusal sticks. A rule may carry on after one, since all that it
-- then does is dropped.
-- luacheck: read globals rows source upkeep

local draft = { refusal = false }

-- writes is what the call will store: a field, then its row, up to n. A row is
-- an operation's own entry, unless kinds has another word for its place.
local writes, kinds, n, merged = {}, {}, 0, 0

-- places maps each key and claim that this call wrote to its place in writes,
-- and earlier leads from a place to the one that it replaced.
local places, earlier = {}, {}

-- add writes a row. Its kind is nil, "unnamed", "merged", "voids", "claims" or "events".
local function add(field, row, kind)
  n = n + 2
  writes[n - 1], writes[n] = field, row
  if kind then
    kinds[n] = kind
    if kind ~= "voids" and kind ~= "claims" then return end
    earlier[n] = places[field]
  end
  places[field] = n
end
draft.add = add

function draft.writes()
  return writes, kinds, merged
end

-- written returns the row that this call has put under a field.
local function written(field)
  local place = places[field]
  return place and writes[place]
end
draft.written = written

-- refuse drops the unit. figure, retry_at and note explain the code.
function draft.refuse(code, account_id, figure, note, retry_at)
  if not draft.refusal then
    draft.refusal = string.format("%s\t%s\t%d\t%d\t", code, account_id, figure or 0, retry_at or 0) .. (note or "")
  end
end

-- absent refuses for want of something. Without a look-up, SQL may yet have it.
function draft.absent(code, account_id)
  draft.refuse(source.call.offline and "unavailable" or code, account_id)
end

-- A copy of an account is a small table with the figures that every entry
-- changes. Other figures are read from the original. Those that a rule changes
-- wait in the table rare until the unit is merged.
local COPY = {
  __index = function(account, name)
    return account.rare and account.rare[name] or account.original[name]
  end,
  __newindex = function(account, name, value)
    account.rare = account.rare or {}
    account.rare[name] = value
  end,
}

local function assign(to, from)
  to.terms, to.balance, to.held, to.version, to.inflow, to.laps, to.spending, to.more =
    from.terms, from.balance, from.held, from.version, from.inflow, from.laps, from.spending, from.more
end

local copies, touched, touches = {}, {}, 0

-- account returns the unit's copy of an account, or refuses. With new, it is one to open.
-- What time has done to the account is written first, so no rule meets an expired grant.
function draft.account(id, new)
  local account = copies[id]
  if not account then
    local o = new and source.blank(id) or source.account(id)
    if not o then return draft.absent("account_not_found", id) end
    account = setmetatable({
      id = id, original = o, rare = false, touched = false, parent = false, notes = false,
      terms = o.terms, balance = o.balance, held = o.held, version = o.version, inflow = o.inflow, laps = o.laps,
      spending = o.spending, more = o.more,
    }, COPY)
    copies[id] = account
  end
  if not account.touched then
    touches = touches + 1
    touched[touches], account.touched = account, true
    if account.original.overdue then upkeep.catch_up(account) end
  end
  if account.version == 0 and not new then return draft.absent("account_not_found", id) end
  return account
end

-- key returns the row stored under a key of an account.
function draft.key(account, key)
  local field = account.id .. "\t" .. key
  return written(field) or source.key(field)
end

function draft.claim_field(account, kind, name)
  return account.id .. "\t" .. kind .. "\t" .. name
end

-- claim returns a copy of a claim, or nil.
function draft.claim(account, kind, name)
  local field = draft.claim_field(account, kind, name)
  local row = written(field) or source.claim(field)
  return row and rows.claim(field, row)
end

function draft.put_claim(claim)
  add(claim.field, rows.claim_row(claim), "claims")
end

function draft.merge()
  for i = 1, touches do
    local account = touched[i]
    local original = account.original
    assign(original, account)
    if account.rare then
      for name, value in pairs(account.rare) do original[name] = value end
    end
    account.rare, account.touched = false, false
  end
  touches, merged = 0, n
end

function draft.drop()
  for i = 1, touches do
    local account = touched[i]
    assign(account, account.original)
    account.rare, account.touched, account.notes = false, false, false
  end
  for place = n, merged + 2, -2 do
    local field = writes[place - 1]
    if places[field] == place then places[field] = earlier[place] end
    kinds[place], earlier[place] = nil, nil
  end
  touches, n, draft.refusal = 0, merged, false
end

return draft
