local frame = require "cases"
local case, same, refused, as = frame.case, frame.same, frame.refused, frame.as

local function spin()
  while true do math.abs(1) end
end

case("no way of catching errors outlasts the budget", function()
  local puppet = tickyard.spawn("puppet")
  for _, loop in ipairs {
    spin,
    function() while true do pcall(spin) end end,
    function() while true do xpcall(spin, spin) end end,
    function() while true do tickyard.try(spin) end end,
    function() while true do coroutine.resume(coroutine.create(spin)) end end,
    function() while true do pcall(tickyard.transact, spin) end end,
    function() while true do pcall(tickyard.call, "nobody", "echo") end end,
    function() error(setmetatable({}, { __tostring = spin })) end,
    function()
      local _ <close> = setmetatable({}, { __close = spin })
      spin()
    end,
    function() return (("a"):rep(40)):find(("a-"):rep(20) .. "b") end,
  } do
    refused("limit", as, puppet, loop)
  end
  as(puppet, function() end)
end)

case("a wait renews the budget", function()
  as(tickyard.spawn("puppet"), function()
    for _ = 1, 30 do
      for i = 1, 50000 do math.abs(i) end
      assert(#("x"):rep(4 << 20) > 0)
      tickyard.sleep(0)
    end
  end)
end)

case("runaway memory is stopped, in pieces or at once", function()
  local puppet = tickyard.spawn("puppet")
  for _, greed in ipairs {
    function()
      local text = "x"
      while true do pcall(function() text = text .. text end) end
    end,
    function() pcall(string.rep, "x", 1 << 30) spin() end,
  } do
    refused("no_memory", as, puppet, greed)
  end
  as(puppet, function() end)
end)

case("endless recursion is an error, through Lua or through C", function()
  local function through_transactions() tickyard.transact(through_transactions) end
  local function through_log() tickyard.log.debug(setmetatable({}, { __tostring = through_log })) end
  local function through_try() tickyard.try(through_try) end
  for _, deep in ipairs { through_transactions, through_log, through_try } do
    refused("failed", as, tickyard.spawn("puppet"), deep)
  end
end)

case("a leak fills the heap to its bound, and modest handlers go on", function()
  local leaker = tickyard.spawn("puppet")
  local function leak(self) self[#self + 1] = ("x"):rep(20 << 20) end
  for _ = 1, 3 do as(leaker, leak) end
  for _ = 1, 9 do refused("no_memory", as, leaker, leak) end
  as(leaker, function(self) same(#self, 3) end)
  same(tickyard.actor(tickyard.spawn("puppet")):echo({ i32 = 1 }).i32, 1)
  tickyard.stop(leaker)
  tickyard.sleep(1)
  as(tickyard.spawn("puppet"), leak)
end)
