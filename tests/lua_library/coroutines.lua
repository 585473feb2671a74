-- Coroutines, and handlers that wait in the middle of the library's functions.
-- luacheck: globals closer collect equal failed go_on start stock test wait

local function story(co)
  local log = {}
  local function note(...)
    for i = 1, select("#", ...) do log[#log + 1] = tostring((select(i, ...))) end
  end
  local function guarded(fault)
    local _ <close> = closer(function(_, why)
      note("closing", why)
      if fault == "close" then error("in close", 0) end
    end)
    note(pcall(co.yield, 1, nil))
    if fault then error("in body", 0) end
    return "done", nil
  end

  for _, fault in ipairs { false, "body", "close" } do
    for turns = 0, 3 do
      local thread, wrapped = co.create(guarded), co.wrap(guarded)
      for _ = 1, turns do
        note(co.resume(thread, fault, nil))
        note(pcall(wrapped, fault))
      end
      note(co.status(thread), co.close(thread))
      note(co.status(thread), co.close(thread))
    end
  end
  local outer
  outer = co.create(function()
    note(co.running() == outer, select(2, co.running()), co.isyieldable(), co.resume(outer))
    note(pcall(co.close, outer))
    co.wrap(function() note(co.status(outer), pcall(co.close, outer)) end)()
    note(pcall(string.gsub, "a", "a", co.yield))
  end)
  note(co.resume(outer))
  note(pcall(co.resume, 1))
  note(pcall(co.wrap(error), "text"))
  return table.concat(log, " ")
end

test("coroutines behave as the stock ones", function()
  equal(select(2, start(function() return story(coroutine) end)), story(stock.coroutine))
end)

test("closing a coroutine that is inside xpcall calls no stale handler", function()
  local thread = coroutine.create(function()
    local _ <close> = closer(function() error("in close") end)
    xpcall(coroutine.yield, print)
  end)
  coroutine.resume(thread)
  failed("in close", coroutine.close(thread))
end)

test("a handler's thread is out of reach", function()
  assert(start(function()
    local thread, is_main = coroutine.running()
    equal(thread, nil)
    equal(is_main, true)
    equal(coroutine.isyieldable(), false)
    failed("outside a coroutine", pcall(coroutine.yield))
  end))
  local waiting = start(wait)
  failed("a thread of the server's", pcall(coroutine.resume, waiting))
  failed("a thread of the server's", pcall(coroutine.close, waiting))
  assert(go_on(waiting))
end)

test("a coroutine that waits can't be resumed or closed", function()
  local thread = coroutine.create(function()
    local _ <close> = closer(wait)
    wait()
    coroutine.yield()
  end)
  local waiting = start(function() return coroutine.resume(thread) and coroutine.close(thread) end)
  for turn = 1, 2 do
    collect()
    failed("non-suspended", coroutine.resume(thread))
    failed("cannot close a normal coroutine", pcall(coroutine.close, thread))
    equal(go_on(waiting), turn == 2 or waiting)
  end
end)

test("handlers that wait in callbacks share nothing", function()
  local function work(word)
    return start(coroutine.wrap(function()
      local letters = {}
      local loud = word:gsub("(.)", function(letter)
        wait()
        letters[#letters + 1] = letter
        return letter:upper():rep(400)
      end)
      table.sort(letters, function(a, b) return wait() or a < b end)
      return loud:gsub("(.)" .. ("%1"):rep(399), "%1") .. table.concat(letters)
    end))
  end
  local handlers, results = { work("edcba"), work("zyxwv") }, {}
  while #results < 2 do
    for _, handler in ipairs(handlers) do
      collect()
      results[#results + 1] = select(2, go_on(handler))
    end
  end
  equal(table.concat(results, " "), "EDCBAabcde ZYXWVvwxyz")
end)
