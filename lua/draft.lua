-- draft is the state that the rules change. The changes of a unit are merged
-- when it succeeds, and dropped when it is refused.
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

-- Rules change an account in place. A unit first saves all that they may change, which drop restores.
local function save(s, a)
  s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8] = a.version, a.balance, a.held, a.inflow, a.laps, a.claims, a.rate, a.lent
  s[9], s[10], s[11], s[12], s[13], s[14] = a.spending, a.hour, a.day, a.week, a.month, a.holds_expire
  s[15], s[16], s[17], s[18], s[19] = a.posted_version, a.posted_at, a.posting_base, a.posting_entry, a.moved_version
  s[20], s[21], s[22], s[23], s[24], s[25] = a.settings, a.terms, a.adopted, a.settings_version, a.more, a.overdue
end

local function restore(s, a)
  a.version, a.balance, a.held, a.inflow, a.laps, a.claims, a.rate, a.lent = unpack(s, 1, 8)
  a.spending, a.hour, a.day, a.week, a.month, a.holds_expire = unpack(s, 9, 14)
  a.posted_version, a.posted_at, a.posting_base, a.posting_entry, a.moved_version = unpack(s, 15, 19)
  a.settings, a.terms, a.adopted, a.settings_version, a.more, a.overdue = unpack(s, 20, 25)
end

-- touched has the unit's accounts, and saves a table for each, which the next unit uses again.
local touched, saves, touches = {}, {}, 0

-- account returns an account for the unit to change, or refuses. With new, it is one to open.
-- What time has done to the account is written first, so no rule meets an expired grant.
function draft.account(id, new)
  local account = source.accounts[id] or new and source.blank(id) or source.account(id)
  if not account then return draft.absent("account_not_found", id) end
  if not account.saved then
    touches = touches + 1
    local saved = saves[touches] or {}
    touched[touches], saves[touches], account.saved = account, saved, saved
    save(saved, account)
    if account.overdue then upkeep.catch_up(account) end
  end
  if account.version == 0 and not new then return draft.absent("account_not_found", id) end
  return account
end

-- unchanged says whether the unit has yet to write an entry on one of its accounts.
function draft.unchanged(account)
  return account.version == account.saved[1]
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
  return row and rows.claim(field, kind, row)
end

function draft.put_claim(claim)
  add(claim.field, rows.claim_row(claim), "claims")
end

function draft.merge()
  for i = 1, touches do touched[i].saved = false end
  touches, merged = 0, n
end

function draft.drop()
  for i = 1, touches do
    local account = touched[i]
    restore(account.saved, account)
    account.saved, account.notes = false, false
  end
  for place = n, merged + 2, -2 do
    local field = writes[place - 1]
    if places[field] == place then places[field] = earlier[place] end
    kinds[place], earlier[place] = nil, nil
  end
  touches, n, draft.refusal = 0, merged, false
end

return draft
