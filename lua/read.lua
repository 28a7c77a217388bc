-- read returns what Redis holds of some accounts and keys.
--
-- ARGV[5] is JSON: {blind, accounts: [id], keys: [field]}.
-- Replies {standing}, or {"ok", accounts, keys} with "" for each row it lacks.
-- luacheck: read globals head

local call = cjson.decode(ARGV[5])
local standing = head.standing_for_rows(call.blind)
if standing ~= "ok" then return { standing } end

local function find_all(pair, fields)
  local found = {}
  for i, field in ipairs(fields) do found[i] = head.find(pair, field) or "" end
  return found
end

return { "ok", find_all(head.accounts, call.accounts), find_all(head.recent, call.keys) }
