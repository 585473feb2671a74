-- Every way in which C calls Lua, nested without end. A fault would reach the stack's guard.
-- luacheck: globals equal closer collect pick start test

local function with(event, action)
  return setmetatable({}, { [event] = function() return action() end })
end

local function closing(action, pause)
  local thread = coroutine.create(function()
    local _ <close> = closer(action)
    pause()
  end)
  coroutine.resume(thread)
  assert(coroutine.close(thread))
end

local ways = {
  function(f) assert(pcall(f)) end,
  function(f) assert(xpcall(f, function(why) return why end)) end,
  function(f)
    local is_first = true
    local function handle(why)
      if not is_first then return why end
      is_first = false
      return f()
    end
    error(select(2, xpcall(error, handle, "stack overflow")), 0)
  end,
  function(f) assert(coroutine.resume(coroutine.create(f))) end,
  function(f) coroutine.wrap(f)() end,
  function(f) closing(f, coroutine.yield) end,
  function(f) closing(f, error) end,
  function(f) string.gsub("a", "a", f) end,
  function(f) string.gsub("a", "a", with("__index", f)) end,
  function(f) string.format("%s", with("__tostring", f)) end,
  function(f) print(with("__tostring", f)) end,
  function(f) tostring(with("__tostring", f)) end,
  function(f) table.sort({ 1, 2 }, f) end,
  function(f) table.sort { with("__lt", f), {} } end,
  function(f) table.concat(with("__index", f), "", 1, 1) end,
  function(f) table.unpack(with("__index", f), 1, 1) end,
  function(f) table.move(with("__index", f), 1, 1, 2) end,
  function(f) table.insert(with("__newindex", f), 1) end,
  function(f) table.remove(with("__len", f)) end,
  function(f) os.time(with("__index", f)) end,
  function(f) math.max(with("__lt", f), {}) end,
  function(f) pairs(with("__pairs", f)) end,
  function(f) for _ in ipairs(with("__index", f)) do error("no end") end end,
  function(f) for _ in f do error("no end") end end,
  function(f) return "a" + with("__add", f) end,
  function(f) return with("__index", f).field end,
  function(f) return with("__concat", f) .. "" end,
  function(f) local _ <close> = closer(f) end,
}

-- Nests one way `depth` times, and then another for ever. Returns how deep the first has got.
local function dive(outer, depth, inner)
  local reached = 0
  local function further()
    string.find("aaa", "a*b") -- it has the largest frame of all that don't check the stack
    inner(further)
  end
  local function down()
    if reached >= depth then return further() end
    reached = reached + 1
    outer(down)
  end
  local ok, why = start(down)
  collect()
  assert(not ok and (why:find("stack overflow") or why:find("error in error handling")), why)
  return reached
end

for i, outer in ipairs(ways) do
  test("way " .. i, function()
    local deepest = dive(outer, math.huge, outer)
    assert(deepest >= 10)
    for _, inner in ipairs(ways) do dive(outer, deepest - math.random(0, 2), inner) end
  end)
end

test("mixtures", function()
  local function any(f) pick(ways)(f) end
  for _ = 1, 100 do dive(any, math.huge, any) end
end)

test("a coroutine that has failed near the top is closed near the bottom", function()
  for _, inner in ipairs(ways) do
    local function further() inner(further) end
    local thread = coroutine.create(function()
      local _ <close> = closer(further)
      error("bad")
    end)
    coroutine.resume(thread)
    local function down()
      pcall(string.gsub, "a", "a", function() string.gsub("a", "a", down) end)
      pcall(coroutine.close, thread)
    end
    assert(start(down))
    equal(coroutine.close(thread), true)
  end
end)
