std = "lua51"
read_globals = { "redis", "cjson", "cmsgpack", "KEYS", "ARGV" }
max_line_length = 120

-- lua/lua.go joins the files into scripts, in which each is known to the others by its name.
globals = {
  "accounts", "activations", "alerts", "allowance", "calendar", "call", "caps", "claims", "cuts", "cycle", "debts",
  "decide", "draft", "entries", "grants", "head", "holds", "items", "keys", "legs", "pacing", "parts", "plans",
  "refunds", "refuse", "restrictions", "returns", "reversals", "rows", "rules_accounts", "rules_grants",
  "rules_holds", "rules_money", "rules_transfers", "schedule", "scheduled", "shares", "spending", "store", "watchers",
}

-- Names in capitals are constants that Go fills in. It refuses to build a script that uses an unknown one.
ignore = { "113/[A-Z][A-Z_]+" }
