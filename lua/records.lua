-- records reads the journal from the stream id in ARGV[5]: at least one record,
-- if there is one, and then more until they pass ARGV[6] bytes.
--
-- Replies {"ok", records}, each as XRANGE gives it.

local records, from, room = {}, ARGV[5], tonumber(ARGV[6])
-- A key of another type has no records. inspect reports it as damage.
if redis.call("TYPE", KEYS[2]).ok ~= "stream" then room = 0 end
while room > 0 do
  local record = redis.call("XRANGE", KEYS[2], from, "+", "COUNT", 1)[1]
  if not record then break end
  records[#records + 1], from = record, "(" .. record[1]
  for _, field in ipairs(record[2]) do room = room - #field end
end
return { "ok", records }
