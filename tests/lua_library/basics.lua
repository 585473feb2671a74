-- What is left out, and the small functions that are replaced.
-- luacheck: globals string collect counts equal failed printed stock test

test("unsafe globals are absent", function()
  equal(io or package or require or dofile or loadfile or load or warn, nil)
end)

test("a function that is left out says why", function()
  failed("os.exit is left out: it would end the whole server", pcall(os.exit))
  failed("string.dump is left out: ", pcall(("").dump, print))
  failed("math.randomseed is left out: ", pcall(math.randomseed, 1))
  failed("debug.sethook is left out: ", pcall(debug.sethook))
  local kept = { clock = true, date = true, difftime = true, time = true }
  for name in pairs(stock.os) do
    if not kept[name] then failed("os." .. name .. " is left out: ", pcall(os[name])) end
  end
end)

test("garbage can only be counted", function()
  equal(collectgarbage("count") > 0, not counts)
  failed('collectgarbage("collect") is left out', pcall(collectgarbage))
  failed('collectgarbage("restart") is left out', pcall(collectgarbage, "restart"))
end)

test("no finalizer runs", function()
  failed("__gc is left out", pcall(setmetatable, {}, { __gc = print }))
  failed("__gc is left out", pcall(setmetatable, {}, { __gc = false }))
  local meta, has_run = {}, false
  setmetatable({}, meta)
  meta.__gc = function() has_run = true end
  collect()
  equal(has_run, false)
  failed("protected metatable", pcall(setmetatable, setmetatable({}, { __metatable = 1 }), {}))
end)

test("print gives the host one line", function()
  print(1, "a\0b", nil, setmetatable({}, { __tostring = function() return "it" end }))
  equal(printed, "1\ta\0b\tnil\tit")
  print()
  equal(printed, "")
end)

test("a message handler sees the stack", function()
  local function fault() error("bad") end
  failed("handled", xpcall(fault, function() return "handled" end))
  failed("stack traceback:\n\t[C]: in global 'error'", xpcall(fault, debug.traceback))
  equal(select(2, xpcall(math.max, print, 1, 2)), 2)
  failed("function expected", pcall(xpcall, print))
end)

test("methods of strings can be added, but not changed", function()
  equal(getmetatable(""), false)
  local functions, upper = string, string.upper
  functions.shout, functions.upper = upper, nil
  equal(("a"):shout() .. ("b"):upper(), "AB")
  functions.upper = upper
  equal("1" + 2, 3)
end)

test("random numbers fill their range evenly", function()
  local seen, low, third = {}, 0, 1 << 62
  for _ = 1, 6000 do
    local face, fraction = math.random(-1, 4), math.random()
    seen[face] = (seen[face] or 0) + 1
    assert(fraction >= 0 and fraction < 1)
    -- A remainder would put half in the lowest third.
    if math.random(math.mininteger, third - 1) < -third then low = low + 1 end
  end
  for face = -1, 4 do assert(seen[face] > 850 and seen[face] < 1150) end
  assert(low > 1800 and low < 2200)
  equal(math.random(1), 1)
  equal(math.type(math.random(0)), "integer")
  equal(math.type(math.random(math.mininteger, math.maxinteger)), "integer")
  failed("interval is empty", pcall(math.random, 2, 1))
  failed("interval is empty", pcall(math.random, -1))
  failed("wrong number of arguments", pcall(math.random, 1, 2, 3))
end)
