-- `tickyard test` runs these. Each has a server and a store of its own, in virtual time.

local function play_as(name)
  local client = server.connect()
  client:choose { name = name }
  return client
end

test("a survey costs stamina", function()
  expect(play_as("ann"):survey(), { stamina = 90 })
  expect(server.saved("scout", "ann"), { stamina = 90 })
end)

test("a name can't be empty", function()
  expect.refusal("BAD_NAME", function() play_as("") end)
end)

test("a tired scout must rest for a minute", function()
  local ann = play_as("ann")
  for _ = 1, 10 do ann:survey() end
  server.advance(59)
  expect.refusal("TOO_TIRED", function() ann:survey() end)
  server.advance(2)
  expect(ann:survey(), { stamina = 90 })
end)

test("a crash loses nothing", function()
  play_as("ann"):survey()
  server.crash()
  expect(play_as("ann"):survey(), { stamina = 80 })
end)
