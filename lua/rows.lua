-- rows turns accounts, entries and claims into the text that Redis and the
-- journal hold, and back. Columns are split by tabs, which no id, key or JSON
-- contains. cache/rows.go is the other reader and writer of these formats.
--
-- Numbers go through %d, since tostring keeps only 14 digits.

local rows = {}
local format, match = string.format, string.match

-- VOIDED is the fingerprint of a key that can never apply.
rows.VOIDED = "0"

local decoded = {}

-- terms decodes an account's settings. Many accounts have the same.
function rows.terms(settings)
  local terms = decoded[settings]
  if not terms then
    terms = cjson.decode(settings)
    decoded[settings] = terms
  end
  return terms
end

-- account reads "[figures]<tab>settings".
function rows.account(id, row)
  local tab = string.find(row, "\t", 1, true)
  local f, settings = cjson.decode(string.sub(row, 1, tab - 1)), string.sub(row, tab + 1)
  return {
    id = id, settings = settings, terms = rows.terms(settings),
    balance = f[1], held = f[2], version = f[3], at = f[4], inflow = f[5], laps = f[6], claims = f[7], rate = f[8],
    hour = f[9], day = f[10], week = f[11], month = f[12], lent = f[13] or 0,
    posted_version = f[14] or 0, posted_at = f[15] or 0, posting_base = f[16] or 0, posting_entry = f[17] or 0,
    moved_version = f[18] or 0, spending = 0, loaded_version = f[3], loaded_settings = settings, uncached = false,
  }
end

local MAX = 2 ^ 53 - 1

-- spent is what an account has spent in a period. What this call added to every
-- period is kept once, in spending.
local function spent(account, period)
  local sum = account[period] + account.spending
  return sum < MAX and sum or MAX
end
rows.spent = spent

-- figures writes the first part of an account's row. The figures that only
-- shards and posting use are left off where they are zero.
function rows.figures(a, at)
  local rare = ""
  if a.lent ~= 0 or a.posted_version ~= 0 then
    rare = format(",%d,%d,%d,%d,%d,%d",
      a.lent, a.posted_version, a.posted_at, a.posting_base, a.posting_entry, a.moved_version)
  end
  return format("[%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d%s]",
    a.balance, a.held, a.version, at, a.inflow, a.laps, a.claims, a.rate,
    spent(a, "hour"), spent(a, "day"), spent(a, "week"), spent(a, "month"), rare)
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

local function detail(op)
  return "\t" .. (op.shown_key or "") .. column(op.requested or 0) .. "\t" .. (op.ref or "")
    .. "\t" .. (op.counterparty or "") .. "\t" .. (op.code or "") .. column(op.expires_at or 0)
    .. column(op.reserved or 0) .. column(op.reserved_at or 0) .. column(op.from_version or 0)
    .. column(op.to_version or 0) .. column(op.peer_version or 0) .. "\t" .. (op.metadata or "")
end

-- line writes an entry, given the account as the entry leaves it. The same
-- line is what Redis keeps under the operation's key.
function rows.line(account, op, type, at, delta, amount)
  return op.fingerprint .. "\t" .. type .. column(at) .. format("\t%d\t%d", account.version, account.balance)
    .. column(delta) .. column(amount) .. column(account.held) .. column(account.inflow) .. column(account.laps)
    .. (op.plain and "" or detail(op))
end

function rows.fingerprint(line)
  return match(line, "^[^\t]*")
end

-- entry reads what a refund needs from a line.
function rows.entry(line)
  local c = {}
  for text in string.gmatch(line .. "\t", "([^\t]*)\t") do c[#c + 1] = text end
  return {
    type = c[1] ~= rows.VOIDED and c[2], at = tonumber(c[3]), amount = tonumber(c[7]),
    reserved = tonumber(c[17] or 0), reserved_at = tonumber(c[18] or 0),
  }
end

function rows.claim(field, row)
  local state, amount, remaining, at, expires_at, counterparty =
    match(row, "^(%a+)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t(.*)$")
  return {
    field = field, state = state, amount = tonumber(amount), remaining = tonumber(remaining),
    at = tonumber(at), expires_at = tonumber(expires_at), counterparty = counterparty,
  }
end

function rows.claim_row(c)
  return format("%s\t%d\t%d\t%d\t%d\t%s", c.state, c.amount, c.remaining, c.at, c.expires_at, c.counterparty)
end

function rows.low_balance_event(account)
  return format("%d\t%d\t%d", account.version, account.balance, account.terms.low_balance)
end

return rows
