-- draft is the copy-on-write state that the rules change. The changes of a unit
-- are merged when it succeeds, and dropped when it is refused.
--
-- The first refusal sticks. A rule may carry on after one, since all that it
-- then does is dropped.
-- luacheck: read globals rows, globals source

local draft = { refusal = false }

local function list()
  return { n = 0, merged = 0 }
end

-- What the call will store. Each list holds a field, then its row.
local entries, voids, claims, events, recent = list(), list(), list(), list(), list()
draft.entries, draft.voids, draft.claims, draft.events, draft.recent = entries, voids, claims, events, recent

local function add(to, field, row)
  local n = to.n + 2
  to[n - 1], to[n], to.n = field, row, n
end

-- places maps each key and claim that this call wrote to its place in recent,
-- and earlier leads from a place to the one that it replaced.
local places, earlier = {}, {}

local function remember(field, row)
  add(recent, field, row)
  earlier[recent.n], places[field] = places[field], recent.n
end

-- written returns the row that this call has put under a field.
function draft.written(field)
  local place = places[field]
  return place and recent[place]
end

-- refuse drops the unit. figure, retry_at and note explain the code.
function draft.refuse(code, account_id, figure, note, retry_at)
  if not draft.refusal then
    draft.refusal = string.format("%s\t%s\t%d\t%d\t", code, account_id, figure or 0, retry_at or 0) .. (note or "")
  end
end

-- absent refuses for want of something. Without a look-up, SQL may yet have it.
function draft.absent(code, account_id)
  draft.refuse(source.call.blind and "unavailable" or code, account_id)
end

local copies, touched = {}, {}

local function copy(id, loader)
  local account = copies[id]
  if not account then
    local original = loader(id)
    if not original then return nil end
    account = setmetatable({}, { __index = original })
    copies[id] = account
  end
  touched[id] = account
  return account
end

-- account returns the unit's copy of an account, or refuses.
function draft.account(id)
  local account = copy(id, source.account)
  if account and account.version > 0 then return account end
  draft.absent("account_not_found", id)
end

function draft.new_account(id)
  return copy(id, source.blank)
end

-- key returns the line stored under a key of an account.
function draft.key(account, key)
  local field = account.id .. "\t" .. key
  return draft.written(field) or source.keys({ field })[1]
end

function draft.add_entry(account, op, line)
  local named = op.fingerprint ~= ""
  local field = named and op.field or account.id .. "\t" .. op.key
  add(entries, field, line)
  if named then remember(field, line) end
end

function draft.add_void(account, key, line)
  local field = account.id .. "\t" .. key
  add(voids, field, line)
  remember(field, line)
end

function draft.add_event(account, row)
  add(events, account.id, row)
end

function draft.claim_field(account, kind, name)
  return account.id .. "\t" .. kind .. "\t" .. name
end

-- claim returns a copy of a claim, or nil.
function draft.claim(account, kind, name)
  local field = draft.claim_field(account, kind, name)
  local row = draft.written(field) or source.claim(field)
  return row and rows.claim(field, row)
end

function draft.put_claim(claim)
  local row = rows.claim_row(claim)
  add(claims, claim.field, row)
  remember(claim.field, row)
end

function draft.merge()
  for id, account in pairs(touched) do
    local original = source.accounts[id]
    for name, value in pairs(account) do original[name], account[name] = value, nil end
    touched[id] = nil
  end
  entries.merged, voids.merged, claims.merged, events.merged, recent.merged =
    entries.n, voids.n, claims.n, events.n, recent.n
end

function draft.drop()
  for id, account in pairs(touched) do
    for name in pairs(account) do account[name] = nil end
    touched[id] = nil
  end
  for place = recent.n, recent.merged + 2, -2 do places[recent[place - 1]] = earlier[place] end
  entries.n, voids.n, claims.n, events.n, recent.n =
    entries.merged, voids.merged, claims.merged, events.merged, recent.merged
  draft.refusal = false
end

return draft
