-- draft is what the call will store: the movements that the rules have made, and the keys and claims
-- that they have written. journal/movements.go says what a movement is, and builds entries from them.
--
-- A rule makes every check before its first change, so a refusal leaves nothing to take back. Where
-- several steps must stand or fall together, as in an atomic batch, their accounts are saved first.

local draft = {
  -- command is the place in the call of the command that is being decided, and op is its op.
  command = 0,
  op = false,
  -- careful has every account saved before a rule sees it.
  careful = false,
  -- savepoint has the saved accounts, and how far the draft had come when the first was saved.
  savepoint = false,
  -- texts has the names and other texts that movements refer to by their places.
  texts = {},
}

local movements, count = {}, 0
draft.movements = movements

-- move adds a movement of five numbers, and returns its place.
function draft.move(kind, subject, account_index, first, second)
  local place = count
  movements[place + 1] = kind
  movements[place + 2] = subject
  movements[place + 3] = account_index
  movements[place + 4] = first
  movements[place + 5] = second
  count = place + 5
  return place + 1
end

-- column gives the next entry a value in one of its columns. A text is given by its place; see draft.text.
function draft.column(column, value)
  movements[count + 1] = column
  movements[count + 2] = value
  count = count + 2
end

local text_places = {}

-- text returns the place of a text among the record's texts.
function draft.text(text)
  local place = text_places[text]
  if not place then
    place = #draft.texts + 1
    draft.texts[place] = text
    text_places[text] = place
  end
  return place
end

-- work is all that the call has cost so far.
function draft.work()
  return call.work + count / 2
end

-- The receipts of this call join those that Go has looked up. key_rows has what Redis will hold of each key
-- that the call uses: its digest, and then a pointer to the call's record, which journal/record.go describes.
local receipts, key_rows, key_count = call.keys, {}, 0
local pointer = string.format("%d:%s", head.sequence + 1, string.sub(call.nonce, 1, POINTER_NONCE_LENGTH))
draft.key_rows = key_rows

-- use_key marks a key as used. It needs a receipt if another command of this call names the key; see keys.lua.
function draft.use_key(digest, receipt)
  key_rows[key_count + 1] = digest
  key_rows[key_count + 2] = pointer
  key_count = key_count + 2
  if receipt then receipts[digest] = receipt end
end

-- claim_rows has the last row that this call has put under each field of a claim. The list has those fields in order.
local claim_rows, claim_fields, replaced_claims = {}, {}, {}
draft.claim_rows, draft.claim_fields = claim_rows, claim_fields

function draft.put_claim(field, row)
  local place = #claim_fields + 1
  claim_fields[place] = field
  replaced_claims[place] = claim_rows[field] or false
  claim_rows[field] = row
  call.work = call.work + 4 + #row / 10
end

local function deep_copy(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do copy[key] = deep_copy(item) end
  return copy
end

-- save copies an account, so that undo can bring it back. The first copy also marks how far the draft has come.
function draft.save(account)
  draft.savepoint = draft.savepoint or { accounts = {}, movements = count, keys = key_count, claims = #claim_fields }
  local copies = draft.savepoint.accounts
  if copies[account] then return end
  local copy = { unpack(account, 1, LAST_SLOT) }
  copy[GRANTS] = deep_copy(account[GRANTS])
  copy[RARE] = deep_copy(account[RARE])
  copies[account] = copy
  call.work = call.work + 3 + 2 * #(account[GRANTS] or "")
end

-- save_family saves an account and its ancestors.
function draft.save_family(account)
  while account do
    draft.save(account)
    account = account[PARENT]
  end
end

-- has_moved says whether anything has been done since the savepoint.
function draft.has_moved()
  return draft.savepoint and count > draft.savepoint.movements
end

-- undo takes back all that was done since the savepoint, if there is one. To keep that, drop the savepoint.
function draft.undo()
  local savepoint = draft.savepoint
  if not savepoint then return end
  draft.savepoint = false
  for account, copy in pairs(savepoint.accounts) do
    for slot = 1, LAST_SLOT do account[slot] = copy[slot] end
  end
  for place = #claim_fields, savepoint.claims + 1, -1 do
    claim_rows[claim_fields[place]] = replaced_claims[place] or nil
    claim_fields[place] = nil
  end
  for place = key_count - 1, savepoint.keys + 1, -2 do
    receipts[key_rows[place]] = false
    key_rows[place + 1] = nil
    key_rows[place] = nil
  end
  key_count = savepoint.keys
  -- The work was done, although it is not kept.
  call.work = call.work + (count - savepoint.movements) / 2
  for place = count, savepoint.movements + 1, -1 do movements[place] = nil end
  count = savepoint.movements
end

-- abort refuses a command that may already have made changes. It is for refusals that are rare and cannot
-- be foreseen cheaply, such as a balance that leaves its range. apply.lua says how the changes are undone.
function draft.abort(refusal)
  error(refusal, 0)
end

return draft
