-- What a simulation shows of tables and objects. It returns all that it has seen.
-- luacheck: globals collect equal failed pick printed start test userdata

local seen = {}

local function mixed(size)
  local all = { [true] = 1, [false] = 1, [0] = 1, [-1] = 1, [1.5] = 1, [print] = 1, [math.abs] = 1 }
  for i = 1, size do
    all[i], all[i * 1000], all["k" .. i], all[("long"):rep(20) .. i] = 1, 1, 1, 1
    all[{}], all[function() return i end] = 1, 1
    all[coroutine.create(print)], all[userdata()] = 1, 1
  end
  return all
end

local function keys_of(all)
  local keys = {}
  for key in pairs(all) do keys[#keys + 1] = tostring(key) end
  return table.concat(keys, " "), #keys
end

test("the order depends on the keys alone, and begins with 1 to n", function()
  for _, size in ipairs { 0, 1, 3, 40 } do
    local all, keys, copy = mixed(size), {}, {}
    for key in next, all do keys[#keys + 1] = key end
    equal(#keys, 7 + 8 * size)
    for i = 1, size do equal(keys[i], i) end
    while #keys > 0 do copy[table.remove(keys, math.random(#keys))] = 1 end
    equal(keys_of(copy), keys_of(all))
    seen[#seen + 1] = keys_of(all)
  end
end)

test("fields may be changed and cleared, during other traversals too", function()
  for round = 1, 200 do
    local all = round % 4 > 0 and mixed(round % 6) or { 1, 2, 3, a = 1, b = 1, [5] = 1 }
    local due, keys = {}, {}
    for key in pairs(all) do due[key], keys[#keys + 1] = true, key end
    for key in pairs(all) do
      assert(due[key], "a key has come twice, or after it was cleared")
      due[key], all[key] = nil, pick { 2, false } or nil
      local other = pick(keys)
      if math.random(4) == 1 then due[other], all[other] = nil, nil end
      pick { next, keys_of, type }(all)
    end
    equal(next(due), nil)
  end
end)

test("a later traversal has the keys that were added", function()
  local all, count = {}, 0
  for _ = 1, 400 do
    local key = pick { math.random(12), "k" .. math.random(30) }
    all[key], count = not all[key] or nil, count + (all[key] and -1 or 1)
    next(all, (next(all)))
    equal(select(2, keys_of(all)), count)
  end
end)

test("a large table is traversed within a budget that n squared would pass", function()
  local all, count = {}, 0
  for i = 1, 60000 do all["k" .. i] = i end
  assert(start(function()
    for key in pairs(all) do all[key], count = nil, count + 1 end
  end))
  equal(count, 60000)
end)

test("traversals leave no garbage, and keep no weak key", function()
  local small, large = { a = 1, b = 2, c = 3 }, mixed(2)
  keys_of(large)
  local before = tonumber(("%p"):format({}))
  keys_of(small)
  keys_of(large)
  equal(tonumber(("%p"):format({})) - before, 3) -- two lists, and itself

  local weak = setmetatable({}, { __mode = "k" })
  for _ = 1, 20 do weak[{}] = true end
  keys_of(weak)
  collect()
  equal(next(weak), nil)
end)

test("__pairs is honoured", function()
  local proxy = setmetatable({}, { __pairs = function() return ipairs { 7, 8 } end })
  equal(keys_of(proxy), "1 2")
  failed("table expected", pcall(next, 1))
end)

test("objects show numbers", function()
  local object = setmetatable({}, { __name = "Hero" })
  local number = ("%p"):format(object)
  assert(tonumber(number) < 1 << 24)
  equal(tostring(object), "Hero: " .. number)
  equal(("%d%% %-12p|%s %p"):format(1, object, object, 1),
    "1% " .. number .. "  |Hero: " .. number .. " (null)")
  print(object, userdata(), type, ("%p"):format("text"))
  seen[#seen + 1] = printed
  failed("invalid conversion", pcall(string.format, "%", object))
end)

return table.concat(seen, "\n")
