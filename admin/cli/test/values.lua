-- Shows values as they are written in Lua, and says how two differ.
local values = {}

local ITEMS_SHOWN, DEPTH_SHOWN, BYTES_SHOWN, DIFFERENCES_SHOWN = 12, 3, 200, 20

local function is_name(key)
  return type(key) == "string" and key:find("^[%a_][%w_]*$")
end

local function comes_before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" then return a < b end
  return tostring(a) < tostring(b)
end

local function sorted_keys(of)
  local keys = {}
  for key in pairs(of) do table.insert(keys, key) end
  table.sort(keys, comes_before)
  return keys
end

local function show_text(text)
  local unprintable = utf8.len(text) and '[%c"\\]' or '[%c"\\\128-\255]'
  local last = #text > BYTES_SHOWN and utf8.offset(text, 0, BYTES_SHOWN + 1) - 1 or #text
  local shown = text:sub(1, last):gsub(unprintable, function(byte)
    return byte:find('["\\]') and "\\" .. byte or byte == "\n" and "\\n" or ("\\x%02x"):format(byte:byte())
  end)
  return ('"%s"%s'):format(shown, last < #text and ("... (%d bytes)"):format(#text) or "")
end

-- Two that differ must not look the same.
local function show_float(value)
  return tonumber(tostring(value)) == value and tostring(value) or ("%.17g"):format(value)
end

function values.show(value, depth)
  if type(value) == "string" then return show_text(value) end
  if math.type(value) == "float" then return show_float(value) end
  if type(value) ~= "table" then return tostring(value) end
  if next(value) == nil then return "{}" end
  if depth == DEPTH_SHOWN then return "{ ... }" end
  local items, deeper = {}, (depth or 0) + 1
  for _, key in ipairs(sorted_keys(value)) do
    if #items == ITEMS_SHOWN then
      table.insert(items, "...")
      break
    end
    local label = key == #items + 1 and "" or (is_name(key) and key or "[" .. values.show(key, deeper) .. "]") .. " = "
    table.insert(items, label .. values.show(value[key], deeper))
  end
  return "{ " .. table.concat(items, ", ") .. " }"
end

local function path_to(path, key)
  if is_name(key) then return path == "" and key or path .. "." .. key end
  return ("%s[%s]"):format(path, values.show(key))
end

local function compare(search, path, actual, wanted)
  if rawequal(actual, wanted) or #search > DIFFERENCES_SHOWN then return end
  if type(actual) ~= "table" or type(wanted) ~= "table" then
    local line = ("expected %s, but it is %s"):format(values.show(wanted), values.show(actual))
    table.insert(search, #search == DIFFERENCES_SHOWN and "..." or path == "" and line or path .. ": " .. line)
    return
  end
  if search.met[wanted] == actual then return end -- they contain themselves
  search.met[wanted] = actual
  for _, key in ipairs(sorted_keys(wanted)) do compare(search, path_to(path, key), actual[key], wanted[key]) end
  for _, key in ipairs(sorted_keys(actual)) do
    if wanted[key] == nil and not (search.allows_more and type(key) == "string") then
      compare(search, path_to(path, key), actual[key], nil)
    end
  end
end

-- A line for each. With `allows_more`, `actual` may have other fields, but not a longer list.
function values.differences(actual, wanted, allows_more)
  local search = { met = {}, allows_more = allows_more }
  compare(search, "", actual, wanted)
  return table.move(search, 1, #search, 1, {})
end

return values
