-- restrictions decides whether a grant with applies_to pays for the operation that is being decided.
--
-- Such a grant has in APPLIES_TO the JSON text of one name and its values. The rare figure "restricted"
-- counts an account's grants of this kind, so that no other account pays for any of this file.

local restrictions = {}

local none = {}

-- An op has no metadata, because operations that differ only in that can then share one. It is read from
-- the lines of ARGV[9] instead, in which it is one of the cells that follow the fingerprint.
local metadata_cell = "^" .. string.rep("[^\t]*\t", COLUMN_METADATA - COLUMN_SHOWN_KEY + 1) .. "([^\t]+)"

local lines

local function read_lines()
  local text, find, sub = ARGV[9], string.find, string.sub
  local count, start, line = 0, 1, nil
  lines = {}
  while start <= #text do
    -- A plain search is several times as fast as a pattern.
    local stop = find(text, "\n", start, true)
    -- An empty line stands for the one before it.
    if stop > start then line = sub(text, start, stop - 1) end
    count = count + 1
    lines[count] = line
    start = stop + 1
  end
  call.work = call.work + count / 3
end

local metadata_by_line = {}

-- metadata_of returns the metadata of the command in a place.
local function metadata_of(place)
  if not lines then read_lines() end
  local line = lines[place]
  if not metadata_by_line[line] then
    local text = string.match(line, metadata_cell)
    metadata_by_line[line] = text and cjson.decode(text) or none
    call.work = call.work + 1 + #line / 50
  end
  return metadata_by_line[line]
end

-- metadata_of_hold returns the metadata of the hold that an op refers to. Its claim does not keep that,
-- since only the part of a capture that its hold does not cover, and a renewal, ever need it.
local function metadata_of_hold(op)
  local receipt, refusal = keys.find_ref(op)
  if receipt then return receipt.command and metadata_of(receipt.command) or receipt.metadata or none end
  -- If the receipt has been asked for, this call will store nothing.
  if not call.needs then draft.abort(refusal or refuse.with("unavailable", call.ids[draft.command])) end
  return none
end

local function deciding_metadata()
  local op = draft.op
  -- Only the debit that a preview tries has metadata of its own.
  if op.metadata then return op.metadata end
  if op.type == "capture" or op.type == "renewal" then return metadata_of_hold(op) end
  return metadata_of(draft.command)
end

local conditions = {}

-- condition_of decodes an APPLIES_TO into its name, and the set of its values.
local function condition_of(text)
  local name, values = next(cjson.decode(text))
  local condition = { name = name, accepts = {} }
  for _, value in ipairs(values) do condition.accepts[value] = true end
  conditions[text] = condition
  call.work = call.work + 2 + #text / 50
  return condition
end

-- admits says whether a restricted grant pays for the operation.
local function admits(grant)
  local condition = conditions[grant[APPLIES_TO]] or condition_of(grant[APPLIES_TO])
  return condition.accepts[deciding_metadata()[condition.name] or false]
end
restrictions.admits = admits

-- free_money is all that an account's restricted grants have and holds do not reserve.
local function free_money(account)
  local list, sum = account[GRANTS], 0
  for i = 1, #list do
    local grant = list[i]
    if grant[APPLIES_TO] then sum = sum + grant[REMAINING] - grant[RESERVED] end
  end
  call.work = call.work + 1 + #list / 8
  return sum
end
restrictions.free_money = free_money

-- withheld is the part of an account's available funds that is kept for other operations. It is given
-- what the operation would leave to spare, and says 0 if that covers every restricted grant anyway.
function restrictions.withheld(account, spare)
  if free_money(account) <= spare then return 0 end
  local sum = 0
  for _, grant in ipairs(account[GRANTS]) do
    local free = grant[APPLIES_TO] and grant[REMAINING] - grant[RESERVED] or 0
    if free > 0 and not admits(grant) then sum = sum + free end
  end
  call.work = call.work + #account[GRANTS] / 2
  return sum
end

return restrictions
