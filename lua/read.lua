-- read returns what Redis holds of some accounts and keys.
--
-- ARGV[5] is JSON: {offline, accounts: [id], keys: [field]}.
-- Replies {relation}, or {"ok", accounts, keys, texts} with "" for each row that it
-- lacks. texts has the names that the keys point to, each followed by its text.
-- luacheck: read globals head

local call = cjson.decode(ARGV[5])
local relation = head.relation_for_rows(call.offline)
if relation ~= "ok" then return { relation } end

local function find_all(pair, fields)
  local found = {}
  for i, field in ipairs(fields) do found[i] = head.find(pair, field) or "" end
  return found
end

local keys, texts = find_all(head.recent, call.keys), {}
for _, row in ipairs(keys) do head.point_at(row, texts) end
return { "ok", find_all(head.accounts, call.accounts), keys, texts }
