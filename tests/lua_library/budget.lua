-- Work that would never end. If any is not stopped, the test runs out of time.
-- luacheck: globals closer equal failed go_on start test wait

local HUGE = math.maxinteger - 1
local long = ("a"):rep(1 << 20)

local function spin()
  while true do end
end

local function forever(action, ...)
  while true do action(...) end
end

local function spin_and_close()
  local _ <close> = closer(spin)
  spin()
end

local function stopped(name, ...)
  local call = { ... }
  test(name, function()
    local function work() call[1](table.unpack(call, 2)) end
    failed("stopped at the limit lua_timeout_ms", start(work))
  end)
end

stopped("backtracking", string.find, ("a"):rep(60), ("a*"):rep(40) .. "b")
stopped("lazy backtracking", string.match, ("a"):rep(60), (".-"):rep(40) .. "b")
stopped("optional items", string.gmatch(("a"):rep(60), ("a?"):rep(60) .. ("a"):rep(60) .. "b"))
stopped("a long set", string.gsub, long, "[" .. ("b"):rep(1 << 20) .. "a]*", "")
stopped("a long frontier", string.find, long, "%f[" .. ("b"):rep(1 << 20) .. "]")
stopped("a long pattern", string.find, long, ("b*"):rep(1 << 19) .. "c")
stopped("balancing", string.find, long, "%bab")
stopped("back references", string.find, long, "(a*)%1b")
stopped("an empty template", string.gsub, long, "", ("%0"):rep(1 << 19))
stopped("plain searches", forever, string.find, long, ("a"):rep(200) .. "b", 1, true)

local endless = setmetatable({}, { __len = function() return HUGE end })
local blanks = setmetatable({}, { __index = getmetatable, __metatable = "" })
stopped("moving", table.move, {}, 1, HUGE, 2)
stopped("inserting", table.insert, endless, 1, 0)
stopped("removing", table.remove, endless, 1)
stopped("joining", table.concat, blanks, "", 1, HUGE)
stopped("unpacking", forever, table.unpack, {}, 1, 500000)

local texts = {}
for i = 1, 100000 do texts[i] = long end
stopped("a comparator that catches", table.sort, { spin, spin, spin }, pcall)
stopped("sorting", forever, table.sort, texts, rawequal)

stopped("pcall", forever, pcall, spin)
stopped("a message handler", forever, xpcall, spin, spin)
stopped("a handler of another error", forever, xpcall, error, spin)
stopped("__close", forever, pcall, spin_and_close)
stopped("__close under xpcall", forever, xpcall, spin_and_close, spin)
stopped("__tostring", print, setmetatable({}, { __tostring = spin }))
stopped("a coroutine", forever, function() coroutine.resume(coroutine.create(spin)) end)
stopped("a wrapped coroutine", coroutine.wrap(spin_and_close))
stopped("pcall in a coroutine", coroutine.wrap(forever), pcall, spin_and_close)
stopped("xpcall in a coroutine", coroutine.wrap(forever), xpcall, spin, spin)
stopped("switching", forever, coroutine.wrap(forever), coroutine.yield)
stopped("what follows a coroutine", function() spin(coroutine.wrap(print)()) end)

stopped("__close after a coroutine's error", coroutine.wrap(function()
  local _ <close> = closer(spin)
  error("bad")
end))

stopped("closing a coroutine", function()
  local thread = coroutine.create(function()
    local _ <close> = closer(function()
      local _, _, _, _, _, _, _, _ = spin, spin, spin, spin, spin, spin, spin, spin
      spin()
    end)
    xpcall(coroutine.yield, spin)
  end)
  coroutine.resume(thread)
  coroutine.close(thread)
end)

test("a coroutine that was stopped runs nothing under a later budget", function()
  local thread = coroutine.create(spin_and_close)
  failed("stopped", start(function() coroutine.resume(thread) end))
  equal(coroutine.status(thread), "dead")
  failed("was stopped at a limit", coroutine.close(thread))
end)

test("a coroutine is stopped after a wait", function()
  failed("stopped", go_on(start(coroutine.wrap(function() spin(wait()) end))))
end)

test("a coroutine outlives the handler that was stopped", function()
  local numbers = coroutine.wrap(function() coroutine.yield(coroutine.yield(1) + 1) end)
  failed("stopped", start(function() spin(numbers()) end))
  equal(numbers(1), 2)
end)

test("a huge string is refused", function()
  failed("memory", start(function() return ("a"):rep(1 << 30) end))
  failed("stopped", start(function() return #("a"):rep(70 << 20) end))
end)
