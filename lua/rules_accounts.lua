-- The rules that open an account and change its settings, and the job's command for an idle account.
--
-- op.settings is the text of all the account's settings, which Go has checked, and op.terms is what
-- the rules need of them.

local rules = {}

local none = {}

-- start_posting sets the mark from which posting covers what happens.
local function start_posting(account)
  local rare = rows.rare(account)
  rare.posted_version = account[VERSION]
  rare.posted_at = call.now
  rare.posting_base = account[BALANCE]
  rare.posting_entry = nil
  rare.moved_version = nil
end

-- adopt gives an account new settings, in an entry of some type.
local function adopt(op, account, type)
  local previous, terms = account[TERMS], rows.terms(op.terms)
  if (previous.allowance or terms.allowance) and not terms.closed then plans.prepare(op, account) end
  account[TERMS] = terms
  account[SETTINGS] = op.settings
  draft.move(MOVE_SETTINGS, draft.text(op.settings), account[INDEX], 0, 0)
  call.work = call.work + 10 + (#op.settings + #op.terms) / 25
  entries.write_quietly(account, type, op.amount)

  if terms.posts_to and not previous.posts_to then start_posting(account) end
  if terms.allowance and not terms.closed then plans.adopt(op, account, previous.allowance) end
  -- The script cannot list the budgets under an account, so each paced one looks for this; see pacing.lua.
  if type ~= OPENING and schedule.differs(terms, previous) then
    rows.rare(account).rescheduled = call.now - call.now % MINUTE
  end
  if terms.paced_schedule then
    pacing.replan(account)
  elseif account[RARE] then
    account[RARE].plan = nil
  end
  if account[RARE] and not terms.paced_caps then account[RARE].cap_plan = nil end
  if terms.low_available or account[RARE] then alerts.check(account) end
  -- The next operation works out when time will change the account under these settings.
  account[CHANGES_AT] = 0
end

local function check_parent(terms, parent)
  if parent[TERMS].register then return refuse.invalid(parent, "a suspense register cannot be a parent") end
  local levels, ancestor = 1, parent
  while ancestor do
    levels = levels + 1
    ancestor = ancestor[PARENT]
  end
  if levels > MAX_LEVELS then return refuse.invalid(parent, "a tree of budgets has at most five levels") end
  return accounts.check_currency(terms, parent)
end

-- A parent has one claim, which names the newest budget under it. The script cannot list budgets, so Go
-- looks for open ones in SQL before it closes an account. This claim shows whether one has been opened since.
local function note_budget(parent, budget_id)
  local claim = claims.new(parent, "budget", "newest", 0)
  claim.counterparty = budget_id
  claims.put(claim)
end

local function newest_budget(account)
  local claim = claims.find(account, "budget", "newest")
  return claim and claim.counterparty or nil
end

-- opening creates an account. Every account is opened under the same key, so this runs only for an id that is new.
function rules.opening(op, id)
  local terms = rows.terms(op.terms)
  if terms.parent then
    local parent, refusal = accounts.find(terms.parent, "family")
    refusal = refusal or check_parent(terms, parent)
    if refusal then return refusal end
    note_budget(parent, id)
  end
  adopt(op, accounts.blank(id), OPENING)
end

local function is_empty(account)
  local terms, rare = account[TERMS], account[RARE] or none
  local unposted = terms.posts_to and (rare.moved_version or 0) > (rare.posted_version or 0)
  -- A balance of zero can be a live grant beside as much debt, which the grant's lapse would leave for good.
  local has_money = account[BALANCE] ~= 0 and not terms.unfunded or grants.free_money(account) > 0
  if activations.next_at(account) < MAX then return false end
  return not has_money and account[HELD] == 0 and account[OPEN_CLAIMS] == 0 and not unposted
end

-- has_grants also counts the grants that have not started, and the expired ones that holds keep.
local function has_grants(account)
  local _, any_live = grants.free_money(account)
  return any_live or (account[RARE] or none).pinned or activations.next_at(account) < MAX
end

local function check_change(op, account, terms)
  if account[TERMS].closed then return refuse.with("account_closed", account[ID]) end
  local version = math.max(1, account[SETTINGS_VERSION])
  if op.settings_version and op.settings_version < version then
    return refuse.with("settings_changed", account[ID], { figure = version })
  end
  if accounts.settings(account) ~= op.previous then return refuse.outdated(account) end
  if terms.closed and not is_empty(account) then return refuse.with("account_not_empty", account[ID]) end
  if terms.closed and newest_budget(account) ~= op.newest_budget then
    return refuse.with("outdated", account[ID], { note = "a budget has been opened since the check" })
  end
  if terms.posts_to and has_grants(account) then
    return refuse.invalid(account, "an account with grants takes no posting")
  end
  if op.apply then return plans.check(op, account, terms) end
end

-- dry_run says what a change has done, in a refusal, so that the change is undone. journal/dry_run.go reads it.
local function dry_run(account, balance_before)
  local amount, ends_at = 0, 0
  if account[TERMS].allowance and not account[TERMS].closed then amount, ends_at = plans.next_grant(account) end
  local numbers = string.format("%d\t%d\t%d\t", balance_before, amount, ends_at)
  local note = numbers .. account[SETTINGS] .. "\t" .. rows.figures(account)
  return refuse.with("dry_run", account[ID], { note = note })
end

-- settings replaces an account's settings, but only if they are still op.previous, from which Go made the new ones.
function rules.settings(op, account)
  local terms = rows.terms(op.terms)
  local refusal = check_change(op, account, terms)
  if refusal then return refusal end

  local balance_before = account[BALANCE]
  if op.dry_run then draft.save(account) end
  calendar.adopt(account, terms)
  account[SETTINGS_VERSION] = account[VERSION] + 1
  adopt(op, account, SETTINGS_CHANGE)
  if op.dry_run then return dry_run(account, balance_before) end
end

-- catch_up has nothing to do but send a reminder, since finding the account has written all else that was due.
function rules.catch_up(_, account)
  scheduled.remind(account)
  if not draft.has_moved() then return refuse.outdated(account) end
end

-- lock has the call's record state the ledger's lock, even if it has no entry. engine/lock.go says why.
function rules.lock()
  if head.locked_before == 0 then return refuse.with("outdated", "", { note = "the database has lost the lock" }) end
  draft.states_lock = true
end

return rules
