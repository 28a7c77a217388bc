-- rights finds the commands that the scripts need and Redis's ACL denies.
--
-- Replies {"ok", names}.

local head, journal = KEYS[1], KEYS[2]
local needed = {
  { "HGET", head, "" }, { "HMGET", head, "" }, { "HSET", head, "", "" }, { "HLEN", head },
  { "XADD", journal, "*", "", "" }, { "XLEN", journal }, { "XRANGE", journal, "-", "+" },
  { "XTRIM", journal, "MINID", "0" },
  { "TYPE", journal }, { "RENAME", KEYS[3], KEYS[4] }, { "UNLINK", head }, { "TIME" },
}
local denied = {}
for _, command in ipairs(needed) do
  if redis.acl_check_cmd and not redis.acl_check_cmd(unpack(command)) then denied[#denied + 1] = command[1] end
end
return { "ok", denied }
