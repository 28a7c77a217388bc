-- read returns what Redis holds of some accounts and keys.
--
-- ARGV[5] is JSON: {as_of, accounts: [id], keys: [digest]}; call.lua's as_of means the same.
--
-- Replies {relation}, or {"ok", rows, settings, pointers}, with "" for each that Redis lacks.

local asked = cjson.decode(ARGV[5])
local relation = head.relation_for_rows(asked.as_of)
if relation ~= "ok" then return { relation } end

local account_rows, settings, pointers = {}, {}, {}
for i, id in ipairs(asked.accounts) do
  account_rows[i] = head.find(head.accounts, id) or ""
  settings[i] = head.find(head.accounts, head.settings_field(id)) or ""
end
for i, digest in ipairs(asked.keys) do pointers[i] = head.find(head.keys, digest) or "" end
return { "ok", account_rows, settings, pointers }
