-- Checks that the other scripts share.
-- luacheck: globals alike closer equal failed pick stock

local function show(...)
  local values = stock.table.pack(...)
  for i = 1, values.n do
    local value = values[i]
    values[i] = type(value) == "string" and '"' .. value .. '"' or tostring(value)
  end
  return stock.table.concat(values, ", ")
end

function equal(got, wanted)
  if got ~= wanted then error(show(got) .. " is not " .. show(wanted), 2) end
end

-- What follows `words` is as pcall returns.
function failed(words, ok, why)
  if ok ~= false or not stock.string.find(why, words, 1, true) then
    error("expected an error with '" .. words .. "', but got " .. show(ok, why), 2)
  end
end

-- Whether two functions return the same, or fail in the same words.
function alike(ours, theirs, ...)
  local got, wanted = show(pcall(ours, ...)), show(pcall(theirs, ...))
  if got ~= wanted then error("for " .. show(...) .. ": " .. got .. " is not " .. wanted, 0) end
end

function pick(list)
  return list[math.random(#list)]
end

function closer(action)
  return setmetatable({}, { __close = action })
end
