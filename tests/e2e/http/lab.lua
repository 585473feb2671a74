-- Routes of every kind, and one that makes whatever fetch it is told to.
tickyard.module { imports = { "tickyard/http.proto" }, opcodes = { 5000, 5099 } }

local EDITION = "first"
local STAFF = { token_file = "staff" }

local function flatten(prefix, map, into)
  for key, value in pairs(map) do into[prefix .. key] = value end
  return into
end

local function unflatten(prefix, from)
  local map = {}
  for key, value in pairs(from) do
    if key:sub(1, #prefix) == prefix then map[key:sub(#prefix + 1)] = value end
  end
  return map
end

local function echo(request)
  local seen = { url = request.url, path = request.path, body = request.body, fault = request.body_fault }
  for _, map in ipairs { "query", "headers", "json", "form" } do flatten(map .. ".", request[map], seen) end
  return { json = seen }
end

local function fetch(given)
  local request = { url = given.url, method = given.method, body = given.body, timeout_ms = tonumber(given.timeout_ms) }
  for _, map in ipairs { "query", "headers", "json", "form" } do request[map] = unflatten(map .. ".", given) end
  local ok, response = tickyard.try(tickyard.call, "http", "fetch", request)
  if not ok then return { failure = tostring(response) } end
  local seen = { status = tostring(response.status), body = response.body, fault = response.body_fault }
  return flatten("json.", response.json, flatten("headers.", response.headers, seen))
end

tickyard.route("POST /fetch", STAFF, function(request) return { json = fetch(request.json) } end)
tickyard.route("GET /echo", STAFF, echo)
tickyard.route("POST /echo", STAFF, echo)
tickyard.route("POST /signed", { hmac_key_file = "provider", hmac_header = "X-Provider-Signature" }, echo)
tickyard.route("POST /timed", { hmac_key_file = "provider", hmac_is_timestamped = true }, echo)
tickyard.route("POST /both", { token_file = "staff", hmac_key_file = "provider" }, echo)
tickyard.route("GET /closed", { token_file = "later" }, echo)

tickyard.route("GET /edition", STAFF, function(request)
  if request.query.after then fetch { url = request.query.after } end
  return { body = EDITION }
end)

tickyard.route("GET /act", STAFF, function(request)
  local asked = request.query
  if asked.sleep then tickyard.sleep(tonumber(asked.sleep)) end
  if asked.refuse then return nil, tonumber(asked.refuse) or asked.refuse end
  if asked.raise then error(asked.raise) end
  return {
    status = tonumber(asked.status),
    headers = { ["X-Note"] = asked.note },
    body = ("x"):rep(tonumber(asked.size) or 0),
  }
end)

tickyard.route("GET /mock", STAFF, function()
  local ok, status = tickyard.try(tickyard.call, "http", "call_route", { url = "/echo" })
  return { body = ("%s %s"):format(tickyard.is_simulated(), ok or status) }
end)

local asker = tickyard.type("asker", { route = "service" })

asker[5000] = function(_, url)
  local kept = tickyard.keep()
  tickyard.ask("http", "fetch", { url = url }, function(_, response, status)
    tickyard.answer(kept, tostring(status or response.status))
  end)
end

local crier = tickyard.type("crier")

function crier:on_start(url)
  self.hook = url
end

function crier:on_stop()
  fetch { url = self.hook }
end

tickyard.route("POST /farewell", STAFF, function(request) tickyard.spawn("crier", { argument = request.body }) end)
