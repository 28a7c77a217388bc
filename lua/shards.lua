-- shards is all that the script knows of split accounts. The account itself only
-- has terms. Its money is in shards, which are ordinary accounts with a ceiling.

local shards = {}

local function refuse_money(_, type)
  if type ~= "opening" and type ~= "settings" then return "split" end
end

-- The entries of a loan from one shard to another.
local LOAN = { transfer_out = true, transfer_in = true, ["return"] = true }

-- watch_shard keeps the sum of the shards in range. It also counts what a shard
-- has lent, so that balance plus lent is the same before, during and after a loan.
local function watch_shard(account, type, delta)
  if LOAN[type] then account.lent = account.lent - delta end
  if (type == "credit" or type == "refund")
    and account.balance + delta > account.terms.ceiling then return "balance_overflow" end
end

-- adapt adds to the terms of a split account or a shard. watch sees each entry
-- before it is written, and may return a refusal.
function shards.adapt(terms)
  if terms.shards then
    terms.refusal, terms.watch = terms.refusal or "split", refuse_money
  else
    terms.watch = watch_shard
  end
end

return shards
