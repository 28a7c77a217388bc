-- rows turns accounts and claims into the bytes that Redis and the journal hold, and back.
-- Package journal is the other reader of these formats, and declares the places in them.
--
-- A row is some values in MessagePack. An account's has a list of figures, and the text of its terms.
-- The unpacked list is the account: account[BALANCE] is its balance. Its grants and its rare figures
-- follow the others, if it has any. All that is in those is stored, and an empty table comes out as a list.

local rows = {}

local pack, unpack_row = cmsgpack.pack, cmsgpack.unpack
local format, quote = string.format, cjson.encode

-- json encodes a table of whole numbers, texts, and such tables. cjson would keep only 14 digits of a number.
local function json(value)
  if type(value) == "number" then return format("%d", value) end
  if type(value) ~= "table" then return quote(value) end
  local parts = {}
  if value[1] ~= nil then
    for i, item in ipairs(value) do parts[i] = json(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for name, item in pairs(value) do parts[#parts + 1] = '"' .. name .. '":' .. json(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end
rows.json = json

local decoded_terms = {}

-- terms decodes what the rules need of an account's settings, which journal/rule_terms.go describes, and
-- adds what follows from them. Many accounts have the same terms and share the table, so nothing may change it.
function rows.terms(text)
  if decoded_terms[text] then return decoded_terms[text] end
  local terms = cjson.decode(text)
  terms.packed = pack(text)
  terms.overdraft = terms.overdraft or 0
  -- refusal is the code with which the account refuses every operation that moves money.
  terms.refusal = terms.closed and "account_closed" or terms.split and "split"
  -- Only a funded account has its spending checked against its funds.
  terms.funded = not terms.register and not terms.unfunded
  terms.takes_grants = terms.funded and not terms.ceiling
  terms.gated = terms.frozen or terms.schedule or terms.rate_limit
  terms.paced = terms.paced_schedule or terms.paced_caps
  terms.capped = terms.caps or terms.paced_schedule
  terms.watched = terms.paced_schedule or terms.low_available or terms.posts_to or terms.ceiling
  decoded_terms[text] = terms
  return terms
end

-- account unpacks a row.
function rows.account(id, row)
  local account, terms = unpack_row(row)
  -- A damaged row must fail here, where only its own operation is refused.
  if not account[FIGURE_COUNT] then error("the row lacks figures", 0) end
  account[ID] = id
  account[TERMS] = decoded_terms[terms] or rows.terms(terms)
  account[ROW_BEFORE] = row
  account[SUMS_BEFORE] = { unpack(account, 1, TOTAL_IN_HIGH) }
  account[JUST_SPENT] = 0
  return account
end

-- has_changed says whether the call has written an entry on an account.
function rows.has_changed(account)
  return account[VERSION] ~= account[SUMS_BEFORE][VERSION]
end

-- blank returns the row of an account that is about to be opened.
function rows.blank()
  local figures = {}
  for place = 1, FIGURE_COUNT do figures[place] = 0 end
  return pack(figures, "{}")
end

-- looked_up returns the row and the settings of an account that Go has found in SQL, or nil.
function rows.looked_up(id)
  local found = call.looked_up("accounts", id)
  if found then return pack(found.figures, found.terms), found.settings end
end

-- rare returns the table of the figures that few accounts have, which it makes if need be.
function rows.rare(account)
  account[RARE] = account[RARE] or {}
  return account[RARE]
end

-- add_up_spending brings an account's four counters of spending up to date. New spending belongs to
-- all of their periods, so a call keeps it in one sum, JUST_SPENT, until someone needs the counters.
local function add_up_spending(account)
  local amount = account[JUST_SPENT]
  if amount == 0 then return end
  account[JUST_SPENT] = 0
  for counter = SPENT_IN_HOUR, SPENT_IN_MONTH do
    local spent = account[counter] + amount
    account[counter] = spent < MAX and spent or MAX
  end
end
rows.add_up_spending = add_up_spending

-- figures packs the first part of an account's row.
function rows.figures(account)
  add_up_spending(account)
  local rare = account[RARE]
  if rare and next(rare) then
    account[GRANTS] = account[GRANTS] or false
    return pack({ unpack(account, 1, RARE) })
  end
  return pack({ unpack(account, 1, account[GRANTS] and GRANTS or FIGURE_COUNT) })
end

-- claim unpacks the row of a claim.
function rows.claim(field, row)
  local state, amount, remaining, at, expires_at, counterparty, more = unpack_row(row)
  return {
    field = field,
    state = state,
    amount = amount,
    remaining = remaining,
    at = at,
    expires_at = expires_at,
    counterparty = counterparty,
    more = more or {},
  }
end

function rows.claim_row(claim)
  local row = pack(claim.state, claim.amount, claim.remaining, claim.at, claim.expires_at, claim.counterparty or "")
  return next(claim.more) and row .. pack(claim.more) or row
end

-- looked_up_claim returns the row of a claim that Go has found in SQL, or nil.
function rows.looked_up_claim(field)
  local values = call.looked_up("claims", field)
  return values and pack(unpack(values))
end

return rows
