-- Compares the functions of `string` with the stock ones.
-- luacheck: globals alike equal pick stock test

local ROUNDS = 12000

local function text_of(parts, most)
  local text = ""
  for _ = 1, math.random(0, most) do text = text .. pick(parts) end
  return text
end

local bytes = { "a", "a", "a", "b", "b", "1", " ", "(", ")", "]", "-", "^", "%", "\0", "\200", "Z" }
local sound = {
  "a", "b", ".", "a*", "a+", "a-", "a?", ".-", ".*", "b?", "%a", "%w+", "%S*", "%d?", "[ab]",
  "[^a]+", "[a-b1]*", "[%a ]-", "()", "(a*)", "(.-)", "(.)", "((a)b?)", "%1", "%b()", "%baa",
  "%f[%w]", "%f[^a]",
}
local wild = {
  "(", ")", "[", "]", "[^", "%", "^", "$", "*", "+", "-", "?", "%b", "%f", "%0", "%2", "\0", "\200",
  "a", "b", "z", "%]", "%%", "a-", ".", "%1", "(a", "b)",
}
local templates = { "x", "%0", "%1", "%1", "%2", "%%", "%", "%a", "\0" }

local function any_pattern()
  local body = math.random(3) == 1 and text_of(wild, 7) or text_of(sound, 5)
  return pick { "", "", "", "^" } .. body .. pick { "", "", "", "$", pick(wild) }
end

local function all_of(gmatch)
  return function(...)
    local found, next_match = {}, gmatch(...)
    repeat
      local match = table.pack(assert(pcall(next_match)))
      found[#found + 1] = table.concat(match, ",", 2, match.n)
    until match.n == 1
    return table.concat(found, ";")
  end
end

local answers = {
  { a = "<a>", b = false, [1] = 1.5, [""] = {} },
  function(...) return table.concat({ ... }, "+") end,
  function(first) return first == "b" or nil end,
}

test("generated patterns match alike", function()
  local ours, theirs = all_of(string.gmatch), all_of(stock.string.gmatch)
  for _ = 1, ROUNDS do
    local subject, pattern = text_of(bytes, 10), any_pattern()
    local from = math.random(3) == 1 and math.random(-12, 12) or nil
    alike(string.find, stock.string.find, subject, pattern, from)
    alike(string.find, stock.string.find, subject, text_of(bytes, 2), from, true)
    alike(string.match, stock.string.match, subject, pattern, from)
    alike(ours, theirs, subject, pattern, from)
    alike(string.gsub, stock.string.gsub, subject, pattern, text_of(templates, 3), from)
    alike(string.gsub, stock.string.gsub, subject, pattern, pick(answers))
  end
end)

test("every class and generated sets have the same bytes", function()
  local all = ""
  for byte = 0, 255 do all = all .. string.char(byte) end
  for name in all:gmatch(".") do
    alike(string.gsub, stock.string.gsub, all, "%" .. name, "")
    alike(string.gsub, stock.string.gsub, all, "[%" .. name .. "]", "")
  end
  for _ = 1, ROUNDS // 4 do
    alike(string.gsub, stock.string.gsub, all, "[" .. text_of(bytes, 6) .. "]", "")
  end
end)

test("odd arguments are taken alike", function()
  local odd = { 12, 1.5, "1", {}, true, math.mininteger, math.maxinteger }
  for _, name in ipairs { "find", "match", "gsub" } do
    for _ = 1, 500 do
      alike(string[name], stock.string[name], pick(odd), pick(odd), pick(odd), pick(odd))
    end
  end
end)

test("patterns have the same limits", function()
  local subject = ("a"):rep(300)
  local patterns = { ("(a)"):rep(32), ("(a)"):rep(33), ("a?"):rep(199), ("a?"):rep(201) }
  for _, pattern in ipairs(patterns) do
    alike(string.match, stock.string.match, subject, pattern)
  end
end)

test("a plain search finds what lies across two stretches", function()
  for _, needle in ipairs { "xyz", ("xy"):rep(20000) } do
    for _, edge in ipairs { 16384, 32768, 40000, 80000 } do
      for before = edge - 4, edge + 4 do
        local subject = ("x"):rep(before) .. needle
        equal(subject:find(needle, 1, true), before + 1)
        equal(subject:find(needle .. "!", 1, true), nil)
      end
    end
  end
end)

test("strings repeat alike", function()
  for count = -1, 20 do
    for _, text in ipairs { "", "a", "abc" } do
      alike(string.rep, stock.string.rep, text, count)
      alike(string.rep, stock.string.rep, text, count, ", ")
    end
  end
  alike(string.rep, stock.string.rep, "abc", math.maxinteger)
  equal((""):rep(math.maxinteger), "")
end)
