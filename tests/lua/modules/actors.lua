local frame = require "cases"
local case, same, fails, refused, as = frame.case, frame.same, frame.fails, frame.refused, frame.as
local puppet = frame.puppet

local journal = {}

function puppet:on_start(item)
  self.item = item
  if item.kind == "dud" then return nil, "TOO_POOR" end
end

function puppet:on_stop(failure)
  if self.item.kind == "noted" then table.insert(journal, failure or "stopped") end
end

function puppet:on_undelivered(notice)
  table.insert(journal, { self.item.kind, notice.reason, notice.count })
end

function puppet:note(value)
  table.insert(journal, { value, math.floor((tickyard.now() - self.began) * 10 + 0.5) })
end

local function timing(run)
  as(tickyard.spawn("puppet"), function(self)
    self.began = tickyard.now()
    run(self)
  end)
  tickyard.sleep(60)
end

case("an actor starts with its argument, and a later one in its place starts afresh", function()
  local first = tickyard.spawn("puppet", { name = "pip", argument = { kind = "noted" } })
  same(tickyard.find("pip"), first)
  as("pip", function(self)
    same({ self.item.kind, self.id, self.key }, { "noted", first })
    self.secret = 1
  end)
  assert(tickyard.stop(first))
  tickyard.sleep(1)
  assert(not tickyard.stop(first) and not tickyard.find("pip"))
  same(journal, { "stopped" })
  for _ = 1, 100 do as(tickyard.spawn("puppet"), function(self) assert(self.secret == nil) end) end
end)

case("a spawn that fails to start is a notice", function()
  as(tickyard.spawn("puppet", { argument = { kind = "parent" } }), function()
    tickyard.spawn("puppet", { argument = { kind = "dud" } })
  end)
  tickyard.sleep(1)
  same(journal, { { "parent", "TOO_POOR", 1 } })
  fails('no option "nmae"; did you mean "name"?', tickyard.spawn, "puppet", { nmae = "x" })
  refused("not_found", tickyard.spawn, "nothing")
end)

case("a watcher hears how an actor has ended", function()
  local failing = tickyard.spawn("puppet", { argument = { kind = "noted" } })
  local spared, heard = tickyard.spawn("puppet"), {}
  as(tickyard.spawn("puppet"), function()
    for _, each in ipairs { failing, spared } do
      tickyard.watch(each, function(_, actor, status) table.insert(heard, { actor, status }) end)
    end
    assert(tickyard.unwatch(spared))
  end)
  refused("TOO_POOR", as, failing, function() tickyard.fail("TOO_POOR") end)
  tickyard.stop(spared)
  tickyard.sleep(1)
  same({ heard, journal }, { { { failing, "TOO_POOR" } }, { "TOO_POOR" } })
end)

case("an heir takes the actor's messages", function()
  local old, heir = tickyard.spawn("puppet"), nil
  as(old, function() heir = tickyard.hand_over { argument = { count = 2 } } end)
  as(old, function(self) same({ self.id, self.item.count }, { heir, 2 }) end)
end)

case("timers fire with their values, by name or as functions", function()
  timing(function(self)
    tickyard.after(0.5, "note", "once")
    tickyard.timer.start { every = 1, count = 2, call = self.note, value = "twice" }
    assert(tickyard.timer.cancel(tickyard.after(0.1, "note", "cancelled")))
    assert(not tickyard.timer.cancel(nil))
    tickyard.timer.rearm(tickyard.after(0.1, "note", "late"), 3)
    same(tickyard.timer.remaining(tickyard.after(math.huge, "note")) > 1e9, true)
    fails('the type "puppet" has no function "nope"', tickyard.after, 1, "nope")
  end)
  same(journal, { { "once", 5 }, { "twice", 10 }, { "twice", 20 }, { "late", 30 } })
end)

case("a chain calls each step's own function, and a group is paused as one", function()
  timing(function()
    tickyard.timer.start { call = "note", value = "step", group = "spell", steps = {
      { after = 1 },
      { every = 1, count = 2, call = function(self) self:note(tickyard.message().step) end },
      { after = 1, work = "shout", input = "done", call = function(self, _, result) self:note(result) end },
    } }
    same(tickyard.timer.pause_group("spell"), 1)
    tickyard.after(10, function() tickyard.timer.resume_group("spell") end)
  end)
  same(journal, { { "step", 110 }, { 2, 120 }, { 2, 130 }, { "DONE", 140 } })
end)

case("a calendar timer follows the wall clock", function()
  local rule = { recur = "daily", hour = 1, second = 30, time_zone = "Europe/Berlin" }
  same(tickyard.calendar.next(rule), 1893456030.0)
  rule.call, rule.value = "note", "dawn"
  timing(function() tickyard.calendar.start(rule) end)
  same(journal, { { "dawn", 300 } })
end)

case("what ended timers and subscriptions held is freed, however they have ended", function()
  local held = setmetatable({}, { __mode = "k" })
  local function start_many(_, is_undone)
    for _ = 1, 20 do
      local value = {}
      held[value] = true
      tickyard.timer.start { after = 1, call = function() end, value = value, group = 1 }
      if is_undone then tickyard.event.subscribe("News", math.random(1 << 40), function() return value end) end
    end
  end
  local actor = tickyard.spawn("puppet")
  for _ = 1, 20 do
    as(actor, function()
      start_many()
      tickyard.timer.cancel_group(1)
    end)
    frame.as_hero("ann", start_many)
    refused("refused", frame.as_hero, "bob", function(self)
      start_many(self, true)
      return nil, "refused"
    end)
    tickyard.sleep(2)
  end
  assert(#("x"):rep(8 << 20) > 0)
  tickyard.sleep(1)
  local count = 0
  for _ in pairs(held) do count = count + 1 end
  assert(count < 200, count)
end)

case("events of one key each reach their own function", function()
  local heard, listener = {}, tickyard.spawn("puppet")
  as(listener, function()
    tickyard.event.subscribe("News", "town", function() error("it was replaced") end)
    tickyard.event.subscribe("News", "town", function(_, news) table.insert(heard, news) end)
    tickyard.event.subscribe(6060, "town", function(_, body) table.insert(heard, body) end)
  end)
  assert(tickyard.event.is_heard("News") and not tickyard.event.is_heard(6061))
  tickyard.event.publish("News", "town", { text = "fair" })
  tickyard.event.publish("News", "field", { text = "rain" })
  tickyard.event.publish(6060, "town", "bell")
  as(listener, function() assert(tickyard.event.unsubscribe(6060, "town")) end)
  tickyard.event.publish(6060, "town", "unheard")
  tickyard.drain(listener)
  same(heard, { { text = "fair" }, "bell" })
end)

case("settings have their types, and unknown names are errors", function()
  same({ tickyard.setting("motto"), tickyard.setting("level"), tickyard.setting("pvp") }, { "onward", 3, true })
  tickyard.metric.add("blows")
  refused("invalid", tickyard.metric.set, "blows", 1)
  fails('no setting "x"', tickyard.setting, "x")
  fails('no metric "x"', tickyard.metric.add, "x")
  fails("only at the top of a file", tickyard.type, "late")
  fails("require it at the top of a file", require, "saved")
end)

case("globals are refused, and so is what could block a core", function()
  -- luacheck: push ignore 111 113 121
  fails('"gold" would be a global', function() gold = 1 end)
  fails('"type" would be a global', function() type = 1 end)
  fails('no variable "glod"', function() return glod end)
  -- luacheck: pop
  fails("there is no io here", function() return io end)
end)

case("another actor's table does not lead to its saved state", function()
  local other
  frame.as_hero("ann", function(self) other = self end)
  frame.as_hero("bob", function() fails("another actor's table", function() return other.saved end) end)
end)
