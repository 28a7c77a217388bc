-- The rules that open an account and change its settings. Each takes
-- settings, the account's whole terms as JSON, already validated.
-- luacheck: read globals caps draft items rows source verbs

local rules = {}

local function adopt(account, op, type, delta)
  local was_posting = account.terms.posting
  account.settings, account.terms = op.settings, rows.terms(op.settings)
  verbs.post(account, op, type, delta, 0, math.abs(delta))
  -- Posting covers what happens from here on.
  if account.terms.posting and not was_posting then
    account.posted_version, account.posted_at, account.posting_base = account.version, source.at, account.balance
    account.posting_entry, account.moved_version = 0, 0
  end
end

local function check_parent(terms)
  local parent = verbs.account(terms.parent)
  if not parent then return end
  if parent.terms.parent or items.is_register(parent) then
    draft.refuse("invalid_request", parent.id, 0, "parent must be a standard account that has no parent itself")
  end
  verbs.match_currency(terms, parent)
end

-- Every account is opened under the same key, so this rule runs only for an id
-- that is new.
function rules.opening(op)
  local terms = rows.terms(op.settings)
  if terms.parent then check_parent(terms) end
  adopt(draft.account(op.account, true), op, "opening", op.amount)
end

local function empty(account)
  local unposted = account.terms.posting and account.moved_version > account.posted_version
  return account.balance == 0 and account.held == 0 and account.claims == 0 and not unposted
end

-- settings applies only on top of op.previous, from which the caller made them.
function rules.settings(op)
  local account = draft.account(op.account)
  if not account then return end
  if account.terms.status == "closed" then return draft.refuse("account_closed", account.id) end
  if account.settings ~= op.previous then return draft.refuse("outdated", account.id) end
  if rows.terms(op.settings).status == "closed" and not empty(account) then
    return draft.refuse("account_not_empty", account.id)
  end
  local zone = rows.terms(op.settings).timezone
  if zone ~= account.terms.timezone then caps.change_zone(account, zone) end
  adopt(account, op, "settings", 0)
end

return rules
