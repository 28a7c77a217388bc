-- The rules that open an account and change its settings. Each takes
-- settings, the account's whole terms as JSON, already validated.
-- luacheck: read globals alerts allowance caps draft grants items pacing rows source upkeep verbs

local rules = {}

local MAX_LEVELS = 5

local function adopt(account, op, type, delta)
  local was_posting, existed = account.terms.posting, account.version > 0
  account.settings, account.terms, account.adopted = op.settings, rows.terms(op.settings), true
  op.quiet = true
  verbs.post(account, op, type, delta, 0, math.abs(delta))
  if draft.refusal then return end
  if existed then account.settings_version = account.version end
  -- Posting covers what happens from here on.
  if account.terms.posting and not was_posting then
    account.posted_version, account.posted_at, account.posting_base = account.version, source.at, account.balance
    account.posting_entry, account.moved_version = 0, 0
  end
  if account.terms.allowance and account.terms.status ~= "closed" then allowance.adopt(account) end
  if account.terms.paced or account.more.plan then pacing.adopt(account) end
  if account.terms.watched or account.more.low then alerts.check(account, op) end
end

local function check_parent(terms)
  local parent = verbs.family(terms.parent)
  if not parent then return end
  if items.is_register(parent) then draft.refuse("invalid_request", parent.id, 0, "a suspense register cannot be a parent") end
  local levels, level = 1, parent
  while level do levels, level = levels + 1, level.parent end
  if levels > MAX_LEVELS then draft.refuse("invalid_request", parent.id, 0, "a tree of budgets has at most five levels") end
  verbs.match_currency(terms, parent)
end

-- A parent has one claim, which names the newest budget under it. The script cannot list
-- budgets, so the caller looks for open ones in SQL before it closes an account. This claim
-- shows whether one has been opened since.
local function note_budget(parent_id, budget_id)
  draft.put_claim({
    field = draft.claim_field({ id = parent_id }, "budget", "newest"), state = "closed", amount = 0, remaining = 0,
    at = source.at, expires_at = 0, counterparty = budget_id,
  })
end

local function newest_budget(account)
  local claim = draft.claim(account, "budget", "newest")
  return claim and claim.counterparty or nil
end

-- Every account is opened under the same key, so this rule runs only for an id
-- that is new.
function rules.opening(op)
  local terms = rows.terms(op.settings)
  if terms.parent then
    check_parent(terms)
    note_budget(terms.parent, op.account)
  end
  adopt(draft.account(op.account, true), op, "opening", op.amount)
end

local function empty(account)
  local unposted = account.terms.posting and account.moved_version > account.posted_version
  return (account.balance == 0 or account.terms.unfunded) and account.held == 0 and account.claims == 0 and not unposted
end

-- settings applies only on top of op.previous, from which the caller made them.
function rules.settings(op)
  local account = draft.account(op.account)
  if not account then return end
  if account.terms.status == "closed" then return draft.refuse("account_closed", account.id) end
  local version = math.max(1, account.settings_version)
  if op.settings_version and op.settings_version < version then return draft.refuse("settings_changed", account.id, version) end
  if account.settings ~= op.previous then return draft.refuse("outdated", account.id) end
  if rows.terms(op.settings).status == "closed" then
    if not empty(account) then return draft.refuse("account_not_empty", account.id) end
    if newest_budget(account) ~= op.newest_budget then
      return draft.refuse("outdated", account.id, 0, "a budget has been opened since the check")
    end
  end
  if rows.terms(op.settings).posting and (account.more.pinned or select(2, grants.free_money(account))) then
    return draft.refuse("invalid_request", account.id, 0, "an account with grants takes no posting")
  end
  local zone = rows.terms(op.settings).timezone
  if zone ~= account.terms.timezone then caps.change_zone(account, zone) end
  adopt(account, op, "settings", 0)
end

-- upkeep writes what time has done to an account that has had no operation since.
function rules.upkeep(op)
  local account = draft.account(op.account)
  if not account then return end
  upkeep.remind(account)
  if draft.unchanged(account) then draft.refuse("outdated", account.id) end
end

return rules
