-- One debit of the Lua baseline.
-- KEYS: the accounts, each "balance version"; the keys, each "amount balance version at".
-- ARGV: account, key, amount, time in microseconds.
-- Replies "new" or "replayed" and what is stored for the key, or the code of a refusal.
local id, amount = ARGV[1], tonumber(ARGV[3])
local name = id .. " " .. ARGV[2]

local stored = redis.call("HGET", KEYS[2], name)
if stored then return { "replayed", stored } end

local account = redis.call("HGET", KEYS[1], id)
if not account then return { "account_not_found" } end
local balance, version = string.match(account, "(%S+) (%S+)")
if tonumber(balance) < amount then return { "insufficient_funds" } end

account = string.format("%d %d", balance - amount, version + 1)
stored = ARGV[3] .. " " .. account .. " " .. ARGV[4]
redis.call("HSET", KEYS[1], id, account)
redis.call("HSET", KEYS[2], name, stored)
return { "new", stored }
