-- The module `http` in the simulator, through lab.lua.
local http = server.actor("http")

local function refuses(status, request)
  expect.refusal(status, http.fetch, http, request)
end

local function read(body)
  http:mock_fetch { body = body }
  return http:fetch { url = "https://shop.example/" }
end

test("a fetch that breaks a rule is refused, and never made", function()
  local url = "https://shop.example/"
  http:mock_fetch {}
  for _, bad in ipairs { "", "shop.example", "file:///hush", "ftp://shop.example/", "gopher://shop.example/",
    "https://", url .. "a b", url .. "\r\nX: y", url .. ("a"):rep(8192) } do
    refuses("BAD_URL", { url = bad })
  end
  refuses("BAD_METHOD", { url = url, method = "GET / HTTP/1.1\r\n" })
  for name, value in pairs { A = "b\r\nC: d", B = "b\n", ["C: d"] = "e", [""] = "f", D = ("x"):rep(32768) } do
    refuses("BAD_HEADER", { url = url, headers = { [name] = value } })
  end
  refuses("BAD_BODY", { url = url, method = "GET", body = "x" })
  refuses("BAD_BODY", { url = url, body = "x", json = { a = "b" } })
  refuses("BAD_BODY", { url = url, body = ("x"):rep(1048577) })
  refuses("BAD_TIMEOUT", { url = url, timeout_ms = 120001 })
  expect(http:take_fetches().requests, {})
  expect({ server.metric("module_http_fetches"), server.metric("module_http_fetches_refused") }, { 0, 19 })
end)

test("credentials go in the clear only on loopback", function()
  http:mock_fetch {}
  local headers = { AUTHORIZATION = "Bearer hush" }
  for _, url in ipairs { "http://shop.example/", "HTTP://127.0.0.1.example/", "http://localhost@shop.example/" } do
    refuses("CLEARTEXT_CREDENTIALS", { url = url, headers = headers })
  end
  refuses("CLEARTEXT_CREDENTIALS", { url = "http://ann:hush@shop.example/" })
  for _, url in ipairs { "https://shop.example/", "http://127.0.0.1/", "http://[::1]:80/", "http://localhost/" } do
    expect(http:fetch({ url = url, headers = headers }).status, 200)
  end
end)

test("or where the operator allows it", { settings = { http = { cleartext_credentials = true } } }, function()
  http:mock_fetch {}
  expect(http:fetch({ url = "http://ann:hush@shop.example/" }).status, 200)
end)

test("the latest answer that fits is used, as many times as it says", function()
  expect(http:call_route({ url = "/mock" }).body, "true true")
  refuses("NOT_MOCKED", { url = "https://shop.example/" })
  http:mock_fetch { url = "https://shop.example/", status = 404 }
  http:mock_fetch { url = "https://shop.example/a?b=c%20d", method = "post", times = 1, json = { a = 'b"\n' } }
  local request = { url = "https://shop.example/a#top", query = { b = "c d" } }
  expect(http:fetch(request).status, 404)
  request.body = "x"
  expect.has(http:fetch(request), { status = 200, json = { a = 'b"\n' } })
  expect(http:fetch(request).status, 404)
  expect(#http:take_fetches().requests, 4)
  expect(http:take_fetches().requests, {})
end)

test("a call from Lua outlasts the default of a call, up to the fetch's own timeout", function()
  local function fetch(given) return http:call_route({ url = "/fetch", json = given }).json end
  http:mock_fetch { delay_ms = 20000 }
  expect(fetch({ url = "https://shop.example/", timeout_ms = "21000" }).status, "200")
  local began = server.wall_now()
  expect(fetch({ url = "https://shop.example/" }).failure, "FETCH_TIMED_OUT")
  expect.near(server.wall_now() - began, 10, 0.1)
  expect(server.call(server.actor("asker"), 5000, "https://shop.example/"), "FETCH_TIMED_OUT")
  expect(server.metric("module_http_fetches_failed"), 2)
end)

test("JSON is flat text, with its numbers as they were written", function()
  local body = [[ {"id": 9007199254740993, "price": -1.50e+2, "no": null,
    "items": [{"gift": true}, [], "\u00e9\ud83d\ude00\n\/"]} ]]
  expect(read(body).json,
    { id = "9007199254740993", price = "-1.50e+2", ["items.0.gift"] = "true", ["items.2"] = "é😀\n/" })
  expect(read('\xef\xbb\xbf[false]').json, { ["0"] = "false" })
  expect.has(read("plain"), { body = "plain", body_fault = "" })
end)

test("JSON that can't be read gives its fault, and no values", function()
  for body, fault in pairs {
    ['{"a": 1,}'] = "valid", ['{"a": 01}'] = "valid", ['{"a": 1} x'] = "valid", ['{"a": "\n"}'] = "valid",
    ['["\\ud83d"]'] = "valid", ['["\\ude00"]'] = "UTF%-8", ['["\\u0000"]'] = "zero",
    ['{"a": 1, "a": 2}'] = "two values", ['{"a.b": 1, "a": {"b": 2}}'] = "two values",
    [("["):rep(33) .. "1" .. ("]"):rep(33)] = "32 deep", ['{"' .. ("a"):rep(256) .. '": 1}'] = "255",
    ["[" .. ("1,"):rep(4096) .. "1]"] = "4,096",
  } do
    local response = read(body)
    expect({ response.body, response.json, response.body_fault:find(fault) and fault }, { body, {}, fault })
  end
end)

test("a handler's status becomes an HTTP one", function()
  for status, wanted in pairs {
    invalid = 400, not_found = 404, refused = 422, ["1000"] = 422, CANNOT_CONNECT = 502, timeout = 500,
  } do
    expect(http:call_route({ url = "/act", query = { refuse = status } }).status, wanted)
  end
  expect(http:call_route({ url = "/act?refuse=1000" }).json, { error = "1000" })
  expect.error("oops", function() expect(http:call_route({ url = "/act?raise=oops" }).status, 500) end)
  expect(http:call_route({ url = "/act?status=101" }).status, 500)
  expect(http:call_route({ url = "/act", query = { note = "a\r\nSet-Cookie: b" } }).status, 500)
  expect(server.metric("module_http_requests_failed"), 5)
end)

test("a handler that takes too long is stopped, and no request leaves an actor behind", function()
  local actors = server.metric("actors")
  expect(http:call_route({ url = "/act?sleep=29" }).status, 200)
  expect.has(http:call_route { url = "/act?sleep=1000" }, { status = 504, json = { error = "timeout" } })
  expect(http:call_route({ url = "/nowhere" }).status, 404)
  expect(server.metric("actors"), actors)
end)
