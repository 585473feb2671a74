-- Runs a file of tests, and then the one of them that has this number. With 0 it gives their names.
local native, path, number = ...

function native.fail(format, ...)
  error(native.place() .. format:format(...), 0)
end

local values = native.load_part("values.lua")()
local schemas = native.load_part("schemas.lua")(native)
local server, life = native.load_part("server.lua")(native, schemas)
local expect = native.load_part("expect.lua")(native, values, schemas, life)
local fail = native.fail

local tests, names = {}, {}
local is_declaring = true

local function test(name, options, run)
  if run == nil then options, run = {}, options end
  if not is_declaring then fail("a test can't be inside another") end
  if type(name) ~= "string" or not name:find("^%C+$") or type(run) ~= "function" then
    fail('write test("its name", function() ... end), with any options before the function')
  end
  if tests[name] then fail('another test is named "%s"', name) end
  table.insert(names, name)
  tests[name] = run
  native.take_options(options, #names == number)
  for module, settings in pairs(#names == number and options.settings or {}) do
    if type(settings) ~= "table" then fail("write settings = { MODULE = { NAME = VALUE } }") end
    for setting, value in pairs(settings) do native.set_setting(module, setting, value) end
  end
end

local globals = setmetatable({ test = test, expect = expect, server = server }, {
  __index = function(_, name)
    return _G[name] or fail('there is no variable "%s"%s', name,
      name == "tickyard" and " in a test, which is outside the server" or "")
  end,
  __newindex = function(_, name) fail('"%s" would be a global; write `local` before it', name) end,
})

local loaded, loading = {}, {}

local function find_file(name)
  local stem = name:gsub("%.", "/")
  for _, folder in ipairs { path:match("^.*/") or "", "" } do
    local run = native.load_file(folder .. stem .. ".lua", globals)
      or native.load_file(folder .. stem .. "/init.lua", globals)
    if run then return run end
  end
  fail('can\'t require "%s": there is no %s.lua beside the test, or in the working folder', name, stem)
end

rawset(globals, "_G", globals)
rawset(globals, "require", function(name)
  if loaded[name] == nil then
    if loading[name] then fail('"%s" requires itself, through others', name) end
    loading[name] = true
    local value = find_file(name)(name)
    loaded[name] = value == nil or value
  end
  return loaded[name]
end)

assert(native.load_file(path, globals), path .. " has gone")()
is_declaring = false
if #names == 0 then fail("%s has no test", path) end
if number == 0 then return table.concat(names, "\n") end

life.start(0)
tests[names[number]]()
native.set_store {}
life.stop()
