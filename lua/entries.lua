-- entries changes an account's balance and what it holds. Nothing else does, and each change is one entry.

local entries = {}

local now, move = call.now, draft.move

-- copied says which types of entry an account's ancestors get a copy of.
local copied = COPIED_TYPES

-- add_to_total_in keeps the sum of all the money that has come in. That outgrows a double, so it has two words.
local function add_to_total_in(account, delta)
  local room = MAX - account[TOTAL_IN_LOW]
  if delta > room then
    account[TOTAL_IN_LOW] = delta - room - 1
    account[TOTAL_IN_HIGH] = account[TOTAL_IN_HIGH] + 1
  else
    account[TOTAL_IN_LOW] = account[TOTAL_IN_LOW] + delta
  end
end

-- fits says whether an account can hold these figures.
local function fits(balance, held)
  return balance <= MAX and held <= MAX and balance - held >= -MAX
end
entries.fits = fits

-- may_owe says whether an account could be in debt once it has spent an amount; see debts.lua.
-- The debt of an account that can never have a grant does not matter.
local function may_owe(account, amount)
  local rare = account[RARE]
  return (account[BALANCE] < amount or account[GRANTS] or rare and rare.pinned) and account[TERMS].takes_grants
end
entries.may_owe = may_owe

local withdrawals = {
  [TRANSFER_OUT] = true,
  [REVERSAL] = true,
  [ADJUSTMENT] = true,
  [REVOCATION] = true,
  [POSTING] = true,
}

-- post writes one entry on one account, and returns its place among the movements. The subject is the
-- place of the command that the entry belongs to, or minus the place of the entry that it goes with.
-- A quiet entry sends no event. Whoever writes several of those in a row checks the alerts after the last,
-- so that no event tells of a passing figure.
local function post(account, type, subject, delta, held_change, quiet)
  local balance, held = account[BALANCE] + delta, account[HELD] + held_change
  if not fits(balance, held) then draft.abort(refuse.with("balance_overflow", account[ID])) end
  local version = account[VERSION] + 1
  account[BALANCE] = balance
  account[HELD] = held
  account[VERSION] = version
  account[AT] = now
  if delta > 0 then add_to_total_in(account, delta) end

  local rare = account[RARE]
  if rare and rare.withdrawn or withdrawals[type] and may_owe(account, 0) then
    debts.track_withdrawn(account, type, delta)
  end
  account[FROM_GRANTS] = false

  local sequel, watched = account[SEQUEL], account[TERMS].watched
  if sequel or version % GRANTS_EVERY == 0 and account[GRANTS] then parts.describe(account) end
  local place = move(type, subject, account[INDEX], delta, held_change)
  if watched then watchers.count(account, type, delta, held_change) end
  if sequel then grants.write_lapses(account) end
  if watched and not quiet then watchers.react(account, type, delta) end
  return place
end

-- write makes the entry of the command that is being decided, and the copies that the ancestors get
-- of its type. It returns the entry's place.
function entries.write(account, type, delta, held_change)
  local place = post(account, type, draft.command, delta, held_change)
  local ancestor = account[PARENT]
  while ancestor and copied[type] do
    post(ancestor, type, -place, delta, held_change)
    ancestor = ancestor[PARENT]
  end
  return place
end

-- write_other_side makes the entry on the second account of a move, which goes with the entry at a place.
function entries.write_other_side(account, type, delta, place)
  post(account, type, -place, delta, 0)
end

-- write_quietly makes the command's entry on one account.
function entries.write_quietly(account, type, delta)
  post(account, type, draft.command, delta, 0, true)
end

-- name_own has the next entry stand under one of the service's own keys, in place of the command's.
function entries.name_own(key, ref)
  draft.column(COLUMN_KEY, draft.text(key))
  if ref then draft.column(COLUMN_REF, draft.text(ref)) end
  call.work = call.work + 6 + #key / 12
end

-- date says when the service's next entry really happened. If that time is locked, the entry counts when it
-- is written. A lapse belongs to the period that it ends, so one at the very time of the lock is locked too.
function entries.date(type, time)
  local is_locked = time < head.locked_before or type == LAPSE and time == head.locked_before
  if not is_locked then draft.column(COLUMN_OCCURRED_AT, time) end
end

-- write_own quietly makes an entry that time or a setting causes. The details are its key and,
-- where it has them, its ref, amount, expires_at and occurred_at.
function entries.write_own(account, type, delta, details)
  entries.name_own(details.key, details.ref)
  if details.amount then draft.column(COLUMN_AMOUNT, details.amount) end
  if details.expires_at then draft.column(COLUMN_EXPIRES_AT, details.expires_at) end
  if details.occurred_at then entries.date(type, details.occurred_at) end
  post(account, type, draft.command, delta, 0, true)
  -- The plan starts from when the funds changed, so that it does not depend on when that is written.
  if account[TERMS].paced_schedule and delta ~= 0 then pacing.replan(account, details.occurred_at) end
end

-- announce adds an event about an account's last entry.
function entries.announce(account, event_type, data)
  move(MOVE_EVENT, draft.text(event_type), account[INDEX], draft.text(rows.json(data)), 0)
  call.work = call.work + 20
end

return entries
