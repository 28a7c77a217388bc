-- alerts sends the event available.low, on which a receiver may charge a card.
--
-- An episode is one need of money. It begins with an event, and all its events have the same id. It ends when new
-- money lifts the account to the threshold, or when a credit applies whose key is that id, which is a top-up.
-- The outbox delivers an event only while its account still names the episode.
--
-- The account's rare figure "low" has:
--   episode  the id of the episode that is under way, if one is
--   sent     when the cooldown began: at the last event, or at a top-up that left the account low
--   owed     1 if the cooldown is holding an event back

local alerts = {}

local now = call.now
local none = {}

-- These types of entry can cause an event, if they take money or hold more of it.
local spending_causes = {
  [DEBIT] = "debit",
  [HOLD] = "hold",
  [CAPTURE] = "capture",
  [RENEWAL] = "renewal",
  [EXPIRY] = "expiry",
  [TRANSFER_OUT] = "transfer_out",
}

-- These bring new money, if they raise the balance. A refund or a release only gives back what was there.
local new_money = {
  [CREDIT] = true,
  [ALLOWANCE] = true,
  [ACTIVATION] = true,
  [TRANSFER_IN] = true,
  [POSTING] = true,
  [ADJUSTMENT] = true,
}

-- These come with a lapse when time passes, and do not change what it causes.
local beside_lapses = { [ALLOWANCE] = true, [ACTIVATION] = true, [ROLLOVER] = true }

-- What each account's entries have done since it was last judged. A cause of false says that an entry which
-- causes no event came first, so the lapses that follow from it cause none either.
local causes, has_new_money = {}, {}

-- note sees each entry of an account that has the setting.
function alerts.note(account, type, delta, held_change)
  if spending_causes[type] and (delta < 0 or held_change > 0) then
    causes[account] = spending_causes[type]
  elseif type == LAPSE then
    if causes[account] == nil then causes[account] = "lapse" end
  elseif type == REMINDER then
    causes[account] = "reminder"
  elseif not beside_lapses[type] then
    causes[account] = false
  end
  if delta > 0 and new_money[type] then has_new_money[account] = true end
end

-- new_episode makes an id that no other episode has, even one that a restored backup has forgotten.
local function new_episode(account)
  local digest = redis.sha1hex(string.format("%s %s %d %d", head.database, account[ID], account[VERSION], now))
  return "evt_" .. string.sub(digest, 1, 32)
end

local function send(account, low, cause)
  local episode = low.episode or new_episode(account)
  entries.announce(account, "available.low", {
    episode = episode,
    available = spending.unrestricted(account),
    low_available = account[TERMS].low_available.amount,
    cause = cause,
  })
  rows.rare(account).low = { episode = episode, sent = now }
end

-- is_low says whether an account that has the setting is below its threshold.
function alerts.is_low(account)
  return spending.unrestricted(account) < account[TERMS].low_available.amount
end

-- check judges an account after the last of the entries that belong together, such as the turn of a period.
function alerts.check(account)
  local cause, was_funded = causes[account], has_new_money[account]
  causes[account] = nil
  has_new_money[account] = nil

  local terms, low = account[TERMS], account[RARE] and account[RARE].low
  local setting = terms.low_available
  if not setting or terms.closed then
    -- The cooldown stays, so that turning the setting off and on cannot hasten a second charge.
    if low then account[RARE].low = { sent = low.sent } end
    return
  end

  local is_low = alerts.is_low(account)
  if not is_low and was_funded then
    if low then account[RARE].low = nil end
  elseif not is_low or terms.frozen then
    if low then low.owed = nil end
  elseif cause and low and now < low.sent + setting.cooldown then
    low.owed = 1
  elseif cause then
    send(account, low or none, cause)
  end
end

-- credited follows a credit that has been judged. If it is the top-up of an episode and has not lifted the
-- account, the episode ends all the same. The cooldown then starts again, since a card has just been charged.
function alerts.credited(account, key)
  local low = account[RARE] and account[RARE].low
  if not low or low.episode ~= key then return end
  account[RARE].low = { sent = now, owed = 1 }
  alerts.check(account)
end

-- owed_at is when a cooldown ends that has held an event back, or MAX.
function alerts.owed_at(account)
  local setting, low = account[TERMS].low_available, account[RARE] and account[RARE].low
  if not setting or not low or not low.owed then return MAX end
  return low.sent + setting.cooldown
end

return alerts
