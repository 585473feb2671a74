-- Compares the functions of `table` with the stock ones, and tries the sort.
-- luacheck: globals alike equal failed pick stock test

-- Calls a function on a list of `size`, and tells what it has read, written and returned.
local function watched(call)
  return function(size, ...)
    local log = {}
    local list = setmetatable({}, {
      __len = function() return size end,
      __index = function(_, key)
        log[#log + 1] = key
        if #log > 40 then error("enough", 0) end
        return key ~= 4 and "v" .. key or nil
      end,
      __newindex = function(_, key, value) log[#log + 1] = key .. "=" .. tostring(value) end,
      __tostring = function() return "list" end,
    })
    local results = table.pack(pcall(call, list, ...))
    for i = 1, results.n do log[#log + 1] = tostring(results[i]) end
    -- Lua 5.4.4's `remove` blames the wrong argument.
    return (table.concat(log, " "):gsub("#1( to '%?' %(position)", "#2%1"))
  end
end

test("lists are read and written alike", function()
  local last = math.maxinteger
  local places = { -1, 0, 1, 1, 2, 2, 3, 5, 6, math.mininteger, last - 1, last }
  for name, most in pairs { insert = 3, remove = 1, move = 3, concat = 3, unpack = 2 } do
    local ours, theirs = watched(table[name]), watched(stock.table[name])
    for _ = 1, 2000 do
      local arguments = { pick(places), pick(places), pick(places) }
      alike(ours, theirs, pick(places), table.unpack(arguments, 1, math.random(0, most)))
    end
    alike(table[name], stock.table[name], 5, 1, 1, 1)
  end
  equal(table.concat(table.move({ 1, 2, 3 }, 1, 3, 2, { 9 })), "9123")
end)

local function numbers(count, most)
  local list = {}
  for i = 1, count do list[i] = math.random(most) end
  return list
end

local function in_order(list)
  stock.table.sort(list)
  return table.concat(list, " ")
end

test("a sort is stable", function()
  for count = 0, 130 do
    local keys, places = numbers(count, 9), {}
    for i = 1, count do places[i] = i end
    table.sort(places, function(a, b) return keys[a] < keys[b] end)
    for i = 2, count do
      local a, b = places[i - 1], places[i]
      assert(keys[a] < keys[b] or keys[a] == keys[b] and a < b)
    end
    local wanted = in_order { table.unpack(keys) }
    table.sort(keys)
    equal(table.concat(keys, " "), wanted)
  end
end)

test("a sort loses nothing to a bad comparator", function()
  for count = 2, 70 do
    local list = numbers(count, 1000)
    local before, calls = table.concat(list, " "), 0
    failed("bad", pcall(table.sort, list, function(a, b)
      calls = calls + 1
      return calls == count - 1 and error("bad") or a < b
    end))
    equal(table.concat(list, " "), before)

    local wanted = in_order { table.unpack(list) }
    table.sort(list, function() return math.random(2) == 1 end)
    table.sort(list, function() return table.remove(list) end)
    equal(in_order(list), wanted)
  end
  failed("attempt to compare", pcall(table.sort, { 1, "a" }))
  failed("function expected", pcall(table.sort, { 1, 2 }, 3))
end)

test("a sort goes through metamethods, up to its limit", function()
  local list, size = { 3, 1, 2 }, 3
  local function length() return size end
  local proxy = setmetatable({}, { __index = list, __newindex = list, __len = length })
  table.sort(proxy)
  equal(table.concat(list), "123")

  size = 600000
  for i = 1, size do list[i] = i % size end
  table.sort(list)
  equal(list[1] .. " " .. list[size], "0 599999")
  size = size + 1
  failed("at most 600000 elements", pcall(table.sort, proxy))
end)
