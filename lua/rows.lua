-- rows turns accounts and claims into the text that Redis and the journal hold, and back.
-- Package journal is the other reader and writer of these formats, and declares the places in them.
--
-- An account's row is a JSON list of figures, a tab, and its terms. The decoded list is the account:
-- account[BALANCE] is its balance. Its grants and its rare figures follow the others, if it has any.
--
-- Numbers are written with %d, because tostring and cjson keep only 14 digits.

local rows = {}

local find, format, sub, quote = string.find, string.format, string.sub, cjson.encode

-- json encodes a table of whole numbers, texts, and such tables.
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
  terms.overdraft = terms.overdraft or 0
  -- refusal is the code with which the account refuses every operation that moves money.
  terms.refusal = terms.closed and "account_closed" or terms.split and "split"
  -- Only a funded account has its spending checked against its funds.
  terms.funded = not terms.register and not terms.unfunded
  terms.takes_grants = terms.funded and not terms.ceiling
  terms.gated = terms.frozen or terms.schedule or terms.rate_limit
  terms.capped = terms.caps or terms.paced
  terms.watched = terms.paced or terms.low_available or terms.posts_to or terms.ceiling
  decoded_terms[text] = terms
  return terms
end

-- account decodes a row.
function rows.account(id, row)
  local tab = find(row, "\t", 1, true)
  local figures, terms = sub(row, 1, tab - 1), sub(row, tab + 1)
  local account = cjson.decode(figures)
  -- A damaged row must fail here, where only its own operation is refused.
  if not account[FIGURE_COUNT] then error("the row lacks figures", 0) end
  account[ID] = id
  account[TERMS] = decoded_terms[terms] or rows.terms(terms)
  account[TERMS_TEXT] = terms
  account[FIGURES_BEFORE] = figures
  account[VERSION_BEFORE] = account[VERSION]
  return account
end

-- blank is the row of an account that is about to be opened.
rows.blank = "[0" .. string.rep(",0", FIGURE_COUNT - 1) .. "]\t{}"

-- rare returns the table of the figures that few accounts have, which it makes if need be.
function rows.rare(account)
  account[RARE] = account[RARE] or {}
  return account[RARE]
end

-- grant_items encodes each of a list of grants, with commas between them.
local function grant_items(list)
  local texts = {}
  for i = 1, #list do
    local grant = list[i]
    texts[i] = format("[%d,%d,%d,%d,%d,%d,%s]",
      grant[REMAINING], grant[RESERVED], grant[GIVEN], grant[PRIORITY], grant[EXPIRES_AT], grant[GIVEN_IN],
      quote(grant[NAME]))
  end
  return table.concat(texts, ",")
end

local figures_format = "[" .. string.rep("%d,", FIGURE_COUNT - 1) .. "%d"

-- figures encodes the first part of an account's row.
function rows.figures(account)
  local text = format(figures_format, unpack(account, 1, FIGURE_COUNT))
  local list, rare = account[GRANTS], account[RARE]
  if rare and next(rare) then
    return text .. (list and ",[" .. grant_items(list) .. "]," or ",false,") .. json(rare) .. "]"
  end
  if list then return text .. ",[" .. grant_items(list) .. "]]" end
  return text .. "]"
end

-- claim decodes the row of a claim. Its columns are split by tabs, which no id, key or JSON contains.
function rows.claim(field, row)
  local state, amount, remaining, at, expires_at, counterparty, more =
    string.match(row, "^(%l+)\t([^\t]+)\t([^\t]+)\t([^\t]+)\t([^\t]+)\t([^\t]*)\t(.*)")
  return {
    field = field,
    state = state,
    amount = tonumber(amount),
    remaining = tonumber(remaining),
    at = tonumber(at),
    expires_at = tonumber(expires_at),
    counterparty = counterparty,
    more = more ~= "" and cjson.decode(more) or {},
  }
end

function rows.claim_row(claim)
  local more = next(claim.more) and json(claim.more) or ""
  return format("%s\t%d\t%d\t%d\t%d\t%s\t%s",
    claim.state, claim.amount, claim.remaining, claim.at, claim.expires_at, claim.counterparty or "", more)
end

return rows
