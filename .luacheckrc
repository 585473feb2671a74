std = "lua54"
max_line_length = 120
self = false -- a handler need not use its own
read_globals = { "tickyard" }

files["**/*_test.lua"] = { read_globals = { "test", "expect", "server" } }

-- They declare those globals, and functions that have no body.
files["modules/lua/annotations"] = { globals = { "tickyard", "test", "expect", "server" }, unused_args = false }
