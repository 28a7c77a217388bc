-- accounts finds accounts for the rules: in Redis, or else among those that Go looked up in SQL.
--
-- Redis keeps two fields for an account, always in the same hash. The one under its id is its row. The
-- other has its settings as the caller gave them, which an ordinary operation neither reads nor writes.

local accounts = {}

local now = call.now

-- loaded has each account that this call has read, by id, and false for an id that it found no account for.
local loaded = {}

-- list has them in the order in which they were read. Movements name an account by its INDEX here.
local list = {}
accounts.list = list

local function add(id, row)
  local account = rows.account(id, row)
  local index = #list + 1
  account[INDEX] = index
  list[index] = account
  loaded[id] = account
  call.work = call.work + 4 + #row / 16
  return account
end

-- prefetched has rows of the young hash that no rule has asked for yet, and false for those that it lacks.
local prefetched, last_prefetched = {}, 0

-- prefetch reads the accounts of the next commands at once, where each would otherwise take its own command
-- of Redis. It reads no further ahead than this, because the call may stop early.
local function prefetch()
  local ids, unread = call.ids, {}
  last_prefetched = math.min(#ids, draft.command + 99)
  for place = draft.command, last_prefetched do
    local id = ids[place]
    if prefetched[id] == nil then
      prefetched[id] = false
      unread[#unread + 1] = id
    end
  end
  if not unread[1] then return end
  local found = redis.call("HMGET", head.accounts.young, unpack(unread))
  for i = 1, #unread do prefetched[unread[i]] = found[i] end
end

local function load(id)
  if loaded[id] == false then return nil end
  if draft.command > last_prefetched then prefetch() end
  local row = prefetched[id] or redis.call("HGET", head.accounts.young, id)
  if row then return add(id, row) end

  local settings
  row, settings = unpack(redis.call("HMGET", head.accounts.old, id, head.settings_field(id)))
  if not row then row, settings = rows.looked_up(id) end
  if not row then
    loaded[id] = false
    return nil
  end
  -- An account that has SETTINGS is stored whole in the young hash.
  local account = add(id, row)
  account[SETTINGS] = settings
  return account
end

-- settings returns the text of an account's settings.
function accounts.settings(account)
  return account[SETTINGS] or redis.call("HGET", head.accounts.young, head.settings_field(account[ID]))
end

-- find returns an account, or nil and a refusal. What time has done to the account is written first,
-- so that no rule meets an expired grant or a period that has ended.
--
-- wanted is nil if an account of any status will do. "usable" asks for one that can take money, which is
-- neither closed nor split. "family" asks the same of its ancestors too, and PARENT then leads from each to the next.
local function find(id, wanted)
  local account = loaded[id] or load(id)
  if not account or account[VERSION] == 0 then return nil, refuse.absent("account_not_found", id) end
  if draft.careful then draft.save(account) end
  if account[CHANGES_AT] <= now then scheduled.catch_up(account) end

  local terms = account[TERMS]
  if wanted and terms.refusal then return nil, refuse.with(terms.refusal, id) end
  if terms.parent and wanted == "family" then
    local parent, refusal = find(terms.parent, wanted)
    if refusal then return nil, refusal end
    account[PARENT] = parent
  end
  return account
end
accounts.find = find

-- blank returns an account at version 0, for a rule to open.
function accounts.blank(id)
  local account = loaded[id] or add(id, rows.blank())
  if draft.careful then draft.save(account) end
  return account
end

-- check_currency refuses to move money between accounts that differ in currency or scale.
function accounts.check_currency(terms, other)
  if terms.currency ~= other[TERMS].currency or terms.scale ~= other[TERMS].scale then
    return refuse.with("currency_mismatch", other[ID])
  end
end

return accounts
