-- Compares `os` with the stock one, in UTC.
-- luacheck: globals alike equal failed pick stock test

test("the clock is the host's", function()
  equal(os.time(), 1700000000)
  equal(os.clock(), 1700000000.25)
  equal(os.date(), "Tue Nov 14 22:13:20 2023")
  equal(os.date("!%z %Z"), "+0000 UTC")
  equal(os.difftime(5, 7), -2.0)
end)

local function fields_of(date)
  return date.year, date.month, date.day, date.hour, date.min, date.sec,
    date.wday, date.yday, date.isdst
end

test("dates are written alike", function()
  for _ = 1, 3000 do
    local time = math.random(-1 << 36, 1 << 36)
    local format = "a%" .. pick { "", "", "E", "O" } .. string.char(math.random(0, 127)) .. "b"
    alike(os.date, stock.os.date, format, time)
    alike(function() return fields_of(os.date("*t", time)) end,
      function() return fields_of(stock.os.date("*t", time)) end)
  end
  alike(os.date, stock.os.date, "%", 0)
  failed("out of range", pcall(os.date, "%c", math.mininteger))
end)

test("dates are read and normalised alike", function()
  local function reader(time)
    return function(year, month, day, hour)
      local date = { year = year, month = month, day = day, hour = hour, min = day, sec = month }
      return select(2, pcall(time, date)), fields_of(date)
    end
  end
  local ours, theirs = reader(os.time), reader(stock.os.time)
  for _ = 1, 1000 do
    alike(ours, theirs, math.random(1, 3000), math.random(-30, 30), math.random(-99, 99),
      pick { false, 0, 1.5, 25, 1 << 40 } or nil)
  end
  alike(ours, theirs, 2000, 1)
  failed("out of range", pcall(os.time, { year = (1 << 31) - 1, month = 1, day = 1 }))
end)
