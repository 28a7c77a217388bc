-- The files of lua/ are joined in order into Redis scripts. Each declares the
-- names that it shares with the others in a "-- luacheck:" comment.
std = "lua51"
read_globals = { "redis", "cjson", "KEYS", "ARGV" }
max_line_length = 130
