-- It has only to be loaded, which gives each core a Lua state.
tickyard.module {}
