-- Each part of the test API, used as it should be.
local guests = require "guests"

local DAY, YEAR_2030 = 86400, 1893456000
local ALE = { drinks = { "ale" } }

local function seat(name)
  return guests.seat(server.connect(), name)
end

for _, which in ipairs { "first", "second" } do
  test("the " .. which .. " test has an empty store, and the file's settings", function()
    expect(server.saved("tab", "ann"), nil)
    expect(seat("ann"):order(ALE), { owed = 3, drinks = { "ale" } })
    expect(server.saved("tab", "ann"), { owed = 3, drinks = { "ale" } })
    expect(server.saved("tab", "ann", "bank"), nil)
    expect(server.metric("module_rounds"), 1)
  end)
end

test("options replace the file's", { cores = 3, wall_time = 1e9, settings = { tavern = { price = 7 } } }, function()
  expect.has(server.actor("keeper"):look(), { cores = 3, time = 1e9 })
  expect.has(seat("ann"):tavern_order(ALE), { owed = 7 })
end)

test("refusals go by name or number", function()
  local ann = server.connect()
  expect.refusal("not_bound", ann.order, ann, ALE)
  guests.seat(ann, "ann")
  expect.refusal("NO_DRINKS", function() ann:order() end)
  expect.refusal(1000, function() ann:order() end)
  expect({ server.try(ann.order, ann) }, { false, "NO_DRINKS" })
  expect.has({ server.try(ann.order, ann, ALE) }, { true, { owed = 3 } })
  expect.refusal("unknown_opcode", function() ann:look() end)
end)

test("pushes are taken once, by name or all in order", function()
  local ann = seat("ann")
  server.send(ann, "order", { drinks = { "ale", "mead" } })
  expect(server.wait_for(ann, "Bell", 100), {})
  expect.near(server.wall_now(), YEAR_2030 + 90.5, 0.5)
  expect(server.wait_for(ann, "Served"), { drink = "ale" })
  expect(server.pushes(ann, "Bell"), {})
  expect(server.pushes(ann), { { name = "Served", body = { drink = "mead" } } })
  expect(server.pushes(ann), {})
end)

test("a client keeps up with its pushes while a long time passes", function()
  local ann = server.connect()
  ann:feast()
  server.advance(DAY)
  expect(#server.pushes(ann, "Served"), 40)
end)

test("a call lets time pass until its reply, or its timeout", function()
  local ann = server.connect()
  ann:brew { seconds = 2 }
  expect.near(server.wall_now(), YEAR_2030 + 2, 0.03)
  expect.refusal("timeout", function() ann:brew({ seconds = 2 }, 1) end)
  expect(ann:brew { drinks = { "next" } }, { drinks = { "next" }, seconds = 0 })
end)

test("asks race, under stalls", { stalls = 0.01 }, function()
  local ann, twin = seat("ann"), seat("ann")
  local first, second = server.ask(ann, "order", ALE), server.ask(twin, "order", ALE)
  expect(second().owed + first().owed, 9)
end)

test("an actor is called by its type and key, and a number is its digits", function()
  server.send(server.actor("tab", 7), "order", ALE)
  expect.has(server.actor("tab", "7"):order(ALE), { owed = 6 })
  expect.refusal("not_found", function() server.actor("nobody"):look() end)
end)

test("modules in C take plain bytes, of any size", function()
  local ann, long = server.connect(), ("x"):rep(60000)
  expect(server.call(ann, 100, long), long)
  expect(server.call(ann, 210, string.pack(">I4", 1)), string.pack(">i8", 1000))
end)

test("a client hears of its kick, and is refused once it has gone", function()
  local ann, bob = server.connect(), server.connect()
  server.advance(DAY)
  expect(server.is_connected(ann), true)
  server.send(ann, "brawl")
  expect({ server.is_connected(ann) }, { false, "THROWN_OUT" })
  server.disconnect(bob)
  expect(server.metric("clients"), 0)
  expect.refusal("stopped", function() bob:brew() end)
end)

test("a restart keeps the store and the wall clock, and ends connections", function()
  local ann = seat("ann")
  ann:order(ALE)
  server.restart(DAY - 10)
  expect(server.is_connected(ann), false)
  expect.near(server.wall_now(), YEAR_2030 + DAY - 10, 1)
  expect(server.saved("tab", "ann").owed, 3)
  server.advance(11)
  expect(server.saved("tab", "ann").owed, 0)
end)

test("the wall clock jumps", function()
  seat("ann"):order(ALE)
  server.set_wall_time(os.time() + 2 * DAY)
  server.advance(1)
  expect(server.saved("tab", "ann").owed, 0)
end)

for ending, owed in pairs { crash = 3, restart = 6 } do
  test(("a %s leaves %d of what is on its way to a slow disk"):format(ending, owed), function()
    local ann = seat("ann")
    ann:order(ALE)
    server.set_store { latency = 1 }
    server.send(ann, "order", ALE)
    server[ending]()
    expect(server.saved("tab", "ann").owed, owed)
  end)
end

test("a test may end with its store down", function()
  local ann = seat("ann")
  server.set_store { fault = "down" }
  expect(server.try(ann.order, ann, ALE, 1), false)
end)

test("clients go on after a reload", function()
  local ann = seat("ann")
  server.reload("tavern")
  expect.has(ann:order(ALE), { owed = 3 })
end)

test("an error is expected each time that it comes", function()
  local ann = server.connect()
  for _ = 1, 20 do expect.error("spilt it", ann.spill, ann) end
  expect.error("in wipe", function() server.send(ann, "spill") end)
end)
