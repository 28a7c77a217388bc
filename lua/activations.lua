-- activations has the grants that start later.
--
-- Until its STARTS_AT such a grant is listed like any other, but nothing REMAINS of it, so no rule can
-- draw on it. GIVEN is what it will have. Its activation adds that to the balance, and clears STARTS_AT.

local activations = {}

local none = {}

-- schedule lists a grant that starts later, with the account's next entry, which moves no money.
-- Its terms are those of grants.give.
function activations.schedule(account, terms)
  terms.version = account[VERSION] + 1
  grants.insert(account, grants.new(terms))
  account[CHANGES_AT] = math.min(account[CHANGES_AT], terms.starts_at)
  draft.column(COLUMN_AMOUNT, terms.amount)
end

-- next_at is when the first of an account's grants that have not started does, or MAX.
function activations.next_at(account)
  local time = MAX
  for _, grant in ipairs(account[GRANTS] or none) do time = math.min(time, grant[STARTS_AT] or MAX) end
  return time
end

-- activate starts the first grant, in spending order, whose STARTS_AT is a time.
function activations.activate(account, starts_at)
  local list, place = account[GRANTS], 1
  while list[place][STARTS_AT] ~= starts_at do place = place + 1 end
  local grant = list[place]
  local name = grant[NAME]
  -- Nothing can refuse an activation, so it gives no more than the balance can hold.
  local amount = math.min(grant[GIVEN], MAX - math.max(0, account[BALANCE]))

  grant[STARTS_AT] = false
  grant[REMAINING] = amount
  parts.state_terms(account, grant)
  parts.note(account, name, amount, 0)
  grants.repay(account, { [name] = amount }, amount)
  entries.write_own(account, ACTIVATION, amount, {
    key = "§activation/" .. name,
    ref = name,
    occurred_at = starts_at,
    expires_at = grant[EXPIRES_AT],
  })
  call.work = call.work + #list / 4
end

return activations
