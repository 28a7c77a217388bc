-- rows turns accounts, entries and claims into the text that Redis and the
-- journal hold, and back. Columns are split by tabs, which no id, key or JSON
-- contains. Package journal is the other reader and writer of these formats.
--
-- Numbers go through %d, since tostring keeps only 14 digits.
-- luacheck: read globals COLUMNS merged shards upkeep

local rows = {}
local format = string.format

-- VOIDED is the fingerprint of a key that can never apply.
rows.VOIDED = "0"

local decoded = {}

-- terms decodes an account's terms. Many accounts have the same. It adds
-- refusal, the code with which the account refuses every operation, if it does,
-- and watched, which says that some setting must see each entry.
function rows.terms(settings)
  local terms = decoded[settings]
  if not terms then
    terms = cjson.decode(settings)
    terms.refusal = terms.status == "closed" and "account_closed"
    terms.paced = terms.schedule and terms.schedule.paced
    terms.watched = terms.low_available or terms.paced
    if terms.shards or terms.ceiling then shards.adapt(terms) end
    decoded[settings] = terms
  end
  return terms
end

-- quote writes an id or a key as Go does. Each Redis's own JSON has other escapes.
local function quote(text)
  return '"' .. string.gsub(text, '["\\]', "\\%0") .. '"'
end

-- grants writes an account's grants. Every call that spends from them pays for this.
function rows.grants(list)
  local texts = {}
  for i, g in ipairs(list) do
    texts[i] = '{"grant":' .. quote(g.grant)
      .. format(',"amount":%d,"remaining":%d,"held":%d,"priority":%d,"expires_at":%d,"version":%d}',
        g.amount, g.remaining, g.held, g.priority, g.expires_at, g.version)
  end
  return "[" .. table.concat(texts, ",") .. "]"
end

-- json encodes a table of numbers, ids, keys and such tables.
local function json(value)
  if type(value) == "number" then return format("%d", value) end
  if type(value) == "string" then return quote(value) end
  local parts = {}
  if value[1] ~= nil then
    for i, item in ipairs(value) do parts[i] = json(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for name, item in pairs(value) do
    parts[#parts + 1] = '"' .. name .. '":' .. (name == "grants" and rows.grants(item) or json(item))
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end
rows.json = json

-- changed returns a copy of a table with one other value. An account's tables
-- are never changed in place, since a refusal must leave them as they were.
function rows.changed(original, name, value)
  local copy = {}
  for key, item in pairs(original) do copy[key] = item end
  copy[name] = value
  return copy
end

-- keep sets one value of the state that few accounts have.
function rows.keep(account, name, value)
  account.more = rows.changed(account.more, name, value)
end

local NOTHING = {}
rows.NOTHING = NOTHING

-- USUAL has the figures that most accounts lack. Without them an account has 16 fields, and takes half the memory of one with 17.
local USUAL = { __index = {
  laps = 0, claims = 0, rate = 0, lent = 0, posted_version = 0, posted_at = 0, posting_base = 0, posting_entry = 0,
  moved_version = 0, settings_version = 0, holds_expire = 0,
} }

-- account reads "[figures]<tab>settings". The last figure, more, is an object of
-- the state that few accounts have. The one before it is only for the upkeep job.
-- draft.lua must save each field that a rule changes.
function rows.account(id, row)
  local tab = string.find(row, "\t", 1, true)
  local f, settings = cjson.decode(string.sub(row, 1, tab - 1)), string.sub(row, tab + 1)
  local a = setmetatable({
    id = id, settings = settings, terms = rows.terms(settings), balance = f[1], held = f[2], version = f[3], at = f[4],
    inflow = f[5], hour = f[9], day = f[10], week = f[11], month = f[12], more = f[22] or NOTHING,
    spending = 0, loaded_version = f[3], saved = false,
  }, USUAL)
  if f[13] or f[6] ~= 0 or f[7] ~= 0 or f[8] ~= 0 then
    a.laps, a.claims, a.rate, a.lent, a.posted_version, a.posted_at = f[6], f[7], f[8], f[13], f[14], f[15]
    a.posting_base, a.posting_entry, a.moved_version, a.settings_version, a.holds_expire = f[16], f[17], f[18], f[19], f[20]
  end
  return a
end

local MAX = 2 ^ 53 - 1

-- spent is what an account has spent in a period. What this call added to every
-- period is kept once, in spending.
local function spent(account, period)
  local sum = account[period] + account.spending
  return sum < MAX and sum or MAX
end
rows.spent = spent

-- figures writes the first part of an account's row. The figures that few
-- accounts use are left off where they are zero.
function rows.figures(a, at)
  local rare, more = "", next(a.more) and "," .. json(a.more)
  if more or a.lent ~= 0 or a.posted_version ~= 0 or a.settings_version ~= 0 or a.held ~= 0 then
    rare = format(",%d,%d,%d,%d,%d,%d,%d,%d,%d", a.lent, a.posted_version, a.posted_at, a.posting_base, a.posting_entry,
      a.moved_version, a.settings_version, a.held ~= 0 and a.holds_expire or 0, more and upkeep.due(a) or 0) .. (more or "")
  end
  return format("[%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d",
    a.balance, a.held, a.version, at, a.inflow, a.laps, a.claims, a.rate,
    spent(a, "hour"), spent(a, "day"), spent(a, "week"), spent(a, "month")) .. rare .. "]"
end

-- BLANK is the row of an account that is about to be opened.
rows.BLANK = "[0,0,0,0,0,0,0,0,0,0,0,0]\t{}"

local columns = {}

-- column remembers the text of numbers, most of which the next entry has again. It keeps
-- them under fractions, since the embedded Lua grows an array up to any whole index.
local function column(number)
  local fraction = number * 2 ^ -53
  local text = columns[fraction]
  if not text then
    text = format("\t%d", number)
    columns[fraction] = text
  end
  return text
end

-- gaps has the tabs that lead so many columns on, less the one before the value.
local gaps = {}

-- details writes the columns that an operation has a field for, and leaves off
-- the empty ones at the end.
local function details(op)
  local text, done, names = "", 0, COLUMNS
  for i = 1, #names do
    local value = op[names[i]]
    if value and value ~= 0 and value ~= "" then
      local gap = gaps[i - done] or string.rep("\t", i - done - 1)
      gaps[i - done], done = gap, i
      text = type(value) == "string" and text .. gap .. "\t" .. value or text .. gap .. column(value == true and 1 or value)
    end
  end
  return text
end

-- entry_row writes an entry, given the account as the entry leaves it. The same
-- row is what Redis keeps under the operation's key.
function rows.entry_row(account, op, type, at, delta, amount)
  return op.fingerprint .. "\t" .. type .. column(at) .. format("\t%d\t%d", account.version, account.balance)
    .. column(delta) .. column(amount) .. column(account.held) .. column(account.inflow) .. column(account.laps)
    .. (op.bare and "" or details(op))
end

function rows.voided(row)
  return string.sub(row, 1, 2) == rows.VOIDED .. "\t"
end

-- split returns the parts of a text between separators.
local function split(text, separator)
  local parts, start = {}, 1
  repeat
    local stop = string.find(text, separator, start, true)
    parts[#parts + 1] = string.sub(text, start, (stop or 0) - 1)
    start = stop and stop + 1
  until not start
  return parts
end
rows.split = split

-- entry reads what a rule needs from a key's row. No row, or a void, has no type.
function rows.entry(row)
  if not row or rows.voided(row) then return {} end
  local entry
  if string.sub(row, 1, 1) == "@" then
    entry = merged.entry(row)
  else
    local c = split(row, "\t")
    entry = { type = c[2], at = tonumber(c[3]), delta = tonumber(c[6]), amount = tonumber(c[7]) }
    for i, name in ipairs(COLUMNS) do entry[name] = c[10 + i] ~= "" and c[10 + i] or nil end
  end
  entry.covered, entry.covered_at = tonumber(entry.covered or 0), tonumber(entry.covered_at or 0)
  return entry
end

function rows.claim(field, kind, row)
  local state, amount, remaining, at, expires_at, counterparty, more =
    string.match(row, "^(%l+)\t([^\t]+)\t([^\t]+)\t([^\t]+)\t([^\t]+)\t([^\t]*)\t?(.*)")
  return {
    field = field, kind = kind, state = state, amount = tonumber(amount), remaining = tonumber(remaining), at = tonumber(at),
    expires_at = tonumber(expires_at), counterparty = counterparty, more = more ~= "" and cjson.decode(more) or {},
  }
end

function rows.claim_row(c)
  return c.state .. column(c.amount) .. column(c.remaining) .. column(c.at) .. column(c.expires_at) .. "\t" .. c.counterparty
    .. "\t" .. (c.more and next(c.more) and json(c.more) or "")
end

return rows
