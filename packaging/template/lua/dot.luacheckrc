std = "lua54"
self = false -- a handler need not use its own
read_globals = { "tickyard" }
exclude_files = { "annotations" }
files["tests"] = { read_globals = { "test", "expect", "server" } }
