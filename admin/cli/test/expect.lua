-- The table `expect` of a test.
local native, values, schemas, life = ...
local fail, show = native.fail, values.show

local expect = {}

local function compare(allows_more, ...)
  if select("#", ...) < 2 then fail("give both what it is and what it should be") end
  local actual, wanted = ...
  local lines = values.differences(actual, wanted, allows_more)
  if #lines == 1 then fail("%s", lines[1]) end
  if #lines > 1 then fail("it is not as expected:\n  %s", table.concat(lines, "\n  ")) end
end

function expect.has(...)
  compare(true, ...)
end

function expect.near(actual, wanted, tolerance)
  tolerance = tolerance or 0.001
  local is_near = type(actual) == "number" and math.abs(actual - wanted) <= tolerance
  if not is_near then fail("expected %s give or take %s, but it is %s", show(wanted), show(tolerance), show(actual)) end
end

function expect.refusal(status, f, ...)
  local number = schemas.status_number(status)
  local refusal = life.catch(f, ...)
  if not refusal then fail("expected %s, but nothing was refused", status) end
  if refusal.number == number or refusal.status == status then return end
  fail("expected %s, but it is %s", status, refusal.status)
end

-- The request that has met the error fails, which is no surprise either.
function expect.error(text, f, ...)
  if type(text) ~= "string" then fail("give a part of the error's message, and then a function") end
  life.check(true)
  life.expects_errors = true
  local ok, refusal = pcall(life.catch, f, ...)
  life.expects_errors = false
  if not ok then error(refusal, 0) end
  if #life.errors == 0 then
    fail("expected an error with %s, but there was none%s", show(text), refusal and ":\n  " .. refusal.text or "")
  end
  for i = #life.errors, 1, -1 do
    if life.errors[i]:find(text, 1, true) then table.remove(life.errors, i) end
  end
  life.check(true)
end

return setmetatable(expect, { __call = function(_, ...) compare(false, ...) end })
