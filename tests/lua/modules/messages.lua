local frame = require "cases"
local case, same, fails, refused, as = frame.case, frame.same, frame.fails, frame.refused, frame.as

local smith = tickyard.actor("smith")

local function full()
  return {
    i32 = -2147483648, i64 = math.mininteger, u32 = 4294967295, u64 = -1, s32 = -7, s64 = math.maxinteger,
    f32 = 9, f64 = (1 << 53) + 1, sf32 = -9, sf64 = -(1 << 53) - 1, single = 0.5, real = 0.1, flag = true,
    text = ("é"):rep(200), raw = "\0\255", metal = "GOLD", at = { x = 1.0, y = -2.0 },
    numbers = { 1, -1, 1 << 62 }, words = { "", "b" }, items = { { kind = "axe", count = 0, metal = "TIN" } },
    scores = { [""] = 0, ann = 3 }, slots = { [-4] = { kind = "", count = 0, metal = "TIN" } },
    maybe = 0, right = { x = 0.0, y = 0.0 },
  }
end

case("every kind of field comes back whole from C, and from Lua by way of C", function()
  same(smith:mirror(full()), full())
  local relayed = full()
  relayed.u64 = tickyard.spawn("puppet")
  same(smith:relay(relayed), relayed)
end)

case("what is left out reads as zero, or as nil where that can be told", function()
  local empty = smith:mirror()
  same({ empty.i64, empty.real, empty.flag, empty.text, empty.metal }, { 0, 0.0, false, "", "TIN" })
  same({ empty.at, empty.items, empty.scores }, { { x = 0.0, y = 0.0 }, {}, {} })
  assert(empty.maybe == nil and empty.left == nil and empty.right == nil and empty.next == nil)
  same(smith:mirror({ next = { next = { i32 = 3.0 } } }).next.next.i32, 3)
end)

case("a message that would lose something is an error that names the field", function()
  local circle = {}
  circle.next = circle
  for text, message in pairs {
    ['Kinds has no field "txet"; did you mean "text"?'] = { txet = "a" },
    ["Item.count takes 0 to 4294967295, and not -1"] = { items = { { count = -1 } } },
    ["Kinds.i32 takes -2147483648 to 2147483647"] = { i32 = 1 << 31 },
    ["Kinds.i64 takes an integer, and not 1.5"] = { i64 = 1.5 },
    ["Kinds.i64 takes an integer, and not a string"] = { i64 = "1" },
    ["Kinds.text takes a string, and not a number"] = { text = 1 },
    ["Kinds.text takes UTF-8"] = { text = "\255" },
    ["Kinds.flag takes true or false"] = { flag = 0 },
    ['Kinds.metal has no value "IRONN"; did you mean "IRON"?'] = { metal = "IRONN" },
    ["Kinds.words takes a list with no gap and no other key, but has no item 2"] = { words = { "a", nil, "c" } },
    ["ScoresEntry.key takes a string"] = { scores = { 5 } },
    ["Kinds.right is in a oneof with left"] = { left = "a", right = {} },
    ["takes its fields by name"] = { 1 },
    ["nests over 32 deep"] = circle,
    ["over 16 MiB"] = { raw = ("x"):rep(16 << 20) },
  } do
    fails(text, smith.mirror, smith, message)
  end
  fails('no rpc "miror"; did you mean "mirror"?', function() smith:miror() end)
  fails("with a colon", function() smith.mirror {} end)
end)

case("a body that is cut or changed anywhere decodes, or is an error", function()
  local bytes, decoded = tickyard.encode("Kinds", full()), 0
  for at = 1, #bytes do
    for _, damaged in ipairs { bytes:sub(1, at), bytes:sub(1, at - 1) .. "\255" .. bytes:sub(at + 1) } do
      local ok, result = pcall(tickyard.decode, "Kinds", damaged)
      assert(ok or tostring(result):find("does not decode"), result)
      decoded = decoded + (ok and 1 or 0)
    end
  end
  fails("does not decode", tickyard.decode, "Kinds", tickyard.encode("Kinds", { at = {} }):rep(2))
  assert(decoded > 0 and decoded < 2 * #bytes)
end)

case("equal maps have equal bytes", function()
  local up, down = {}, {}
  for i = 1, 50 do up["k" .. i], down["k" .. 51 - i] = i, 51 - i end
  same(tickyard.encode("Kinds", { scores = up }), tickyard.encode("Kinds", { scores = down }))
end)

case("a refusal reaches the caller by its name, and passes through those that do not try", function()
  local first, second = tickyard.spawn("puppet"), tickyard.spawn("puppet")
  refused("TOO_POOR", as, first, function() return nil, "TOO_POOR" end)
  refused(4321, as, first, function() tickyard.refuse(4321) end)
  refused("refused", as, first, function() as(second, function() return false, "refused" end) end)
  refused("failed", as, first, function() return nil, "TOO_PUUR" end)
  refused("not_found", function() tickyard.actor("nobody"):echo() end)
  refused("deadlock", as, first, function() as(first, function() end) end)
  refused("timeout", tickyard.call, first, "act", frame.deed(function() tickyard.sleep(9) end), 1)
  fails("a bug", tickyard.try, error, "a bug")
end)

case("a handler can wait inside a coroutine, a comparator or a substitution", function()
  local puppet = tickyard.actor(tickyard.spawn("puppet"))
  local function twice(n) return 2 * puppet:echo({ i32 = n }).i32 end
  same(coroutine.wrap(twice)(4), 8)
  same(("1 2"):gsub("%d", function(digit) return twice(tonumber(digit)) end), "2 4")
  local numbers = { 3, 1, 2 }
  table.sort(numbers, function(a, b) return twice(a) < twice(b) end)
  same(numbers, { 1, 2, 3 })
end)

case("many handlers wait at once, and each goes on with its own variables", function()
  local total = 0
  for i = 1, 1500 do
    tickyard.send(tickyard.spawn("puppet"), "act", frame.deed(function(self)
      self.own = { i }
      tickyard.sleep(i % 7 / 10)
      total = total + self.own[1]
    end))
  end
  tickyard.sleep(1)
  same(total, 1500 * 1501 // 2)
end)

case("an ask is answered later, from a request that was kept", function()
  local asker, keeper, heard = tickyard.spawn("puppet"), tickyard.spawn("puppet"), {}
  local function hear(_, reply, status) table.insert(heard, reply or status) end
  local function answer_in(seconds, ...)
    local answer = table.pack(...)
    return frame.deed(function()
      local request = tickyard.keep()
      tickyard.after(seconds, function() tickyard.answer(request, table.unpack(answer, 1, answer.n)) end)
    end)
  end
  as(asker, function()
    tickyard.ask(keeper, "act", answer_in(2, { number = 5 }), hear)
    tickyard.ask(keeper, "act", answer_in(1, nil, "TOO_POOR"), hear)
    tickyard.ask(keeper, "act", answer_in(9), hear, 3)
  end)
  tickyard.sleep(10)
  same(heard, { "TOO_POOR", { number = 5 }, "timeout" })
end)

frame.puppet[6070] = function(_, body) return body:reverse() end

case("plain bytes go by opcode, and work runs on a worker", function()
  same(tickyard.call(tickyard.spawn("puppet"), 6070, "ab\0"), "\0ba")
  fails("the gameplay library's own", tickyard.send, "smith", 310, "12345678")
  fails("the gameplay library's own", tickyard.event.publish, 400, nil, "short")
  same(tickyard.work("shout", "hi"), "HI")
end)
