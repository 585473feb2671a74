-- The table `server` of a test, and `life`, which is for the rest of the harness.
local native, schemas = ...
local fail = native.fail

local server, life = {}, {}

local TIMEOUT, GOODBYE = 60, 5

-- What is behind each client and actor, whose own keys are all rpcs.
local peers = setmetatable({}, { __mode = "k" })
local connected = {}

-- The game's errors

local error_count, error_counts = 0, {}
life.errors = {} -- the tracebacks of those that nobody has expected yet
life.expects_errors = false

local function note_errors(is_running)
  local count = native.metric("lua_errors")
  if count == error_count then return end
  local before = #life.errors
  for key, times in pairs(is_running and native.errors() or {}) do
    if times ~= error_counts[key] then table.insert(life.errors, (key:gsub("^%d+ ", ""))) end
    error_counts[key] = times
  end
  if #life.errors == before then table.insert(life.errors, "see the log") end
  error_count = count
end

-- An error stays in the list, so a pcall of the test's only puts its failure off.
function life.check(is_running)
  note_errors(is_running)
  if life.errors[1] and not life.expects_errors then
    fail("the game has had an error:\n  %s", (life.errors[1]:gsub("\n", "\n    ")))
  end
end

-- Refusals

local refusal = { __tostring = function(self) return self.text end }

local function refuse(method, status)
  local name = schemas.status_name(schemas.status_number(status))
  local text = ("%s%s has failed with %s"):format(native.place(), method.title, name)
  error(setmetatable({ status = name, number = schemas.status_number(status), text = text }, refusal))
end

local function sort_outcome(ok, ...)
  if ok then return nil, ... end
  return getmetatable((...)) == refusal and ... or error(..., 0)
end

-- Gives the refusal that `f` has met, or else nil and its results.
function life.catch(f, ...)
  if type(f) ~= "function" then fail("give a function, as in function() ann:build() end, and not a %s", type(f)) end
  return sort_outcome(pcall(f, ...))
end

function server.try(f, ...)
  local outcome = table.pack(life.catch(f, ...))
  if outcome[1] then return false, outcome[1].status end
  return true, table.unpack(outcome, 2, outcome.n)
end

-- Time

-- Whether anything has come.
local function receive(client)
  local opcode, status, request, bytes = native.receive(client.socket)
  if opcode == false then client.socket = nil end
  if not opcode then return false end
  if request ~= 0 then
    client.replies[request] = { status = status, bytes = bytes }
  elseif opcode == GOODBYE then
    client.kicked_with = select(2, string.unpack(">I2I2", bytes))
  else
    local name, body = schemas.decode_push(opcode, bytes)
    table.insert(client.pushes, { opcode = opcode, name = name, body = body })
  end
  return true
end

-- Lets all happen that takes no time, and gives whether a client has had anything. One that reads makes room for more.
local function settle()
  local rounds = 0
  repeat
    rounds = rounds + 1
    native.advance(0, 0)
    local has_come = false
    for i = #connected, 1, -1 do
      while connected[i].socket and receive(connected[i]) do has_come = true end
      if not connected[i].socket then table.remove(connected, i) end
    end
  until not has_come
  life.check(true)
  return rounds > 1
end

-- It overshoots by a millisecond, or a hundredth of the wait. Nil at the timeout.
local function wait_until(find, timeout)
  local left, waited = native.advance(timeout or TIMEOUT, 0), 0
  while true do
    settle()
    local found = find()
    if found or left == 0 then return found end
    local step = math.max(waited / 100, 0.001)
    left, waited = native.advance(left, step), waited + step
  end
end

-- Clients read each second while there is something to read, or the server would close them.
function server.advance(seconds)
  local left, step = native.advance(seconds, 0), 1
  repeat
    left = native.advance(left, step)
    step = settle() and 1 or math.min(step * 2, math.max(seconds / 100, 1))
  until left == 0
end

server.wall_now = native.wall_now

function server.set_wall_time(time)
  native.set_wall_time(time)
  settle()
end

-- Clients and actors

local function peer_of(who)
  return peers[who] or fail("give a client or an actor, and not a %s", type(who))
end

local function client_of(who)
  return peer_of(who).pushes and peers[who] or fail("give a client, and not an actor")
end

local function ask(client, method, request)
  local bytes, id = schemas.encode(method, request), client.requests + 1
  client.requests = id
  if client.socket then native.send(client.socket, method.opcode, bytes, id) end
  return function(timeout)
    wait_until(function() return client.replies[id] or not client.socket or nil end, timeout)
    local reply = client.replies[id] or refuse(method, client.socket and "timeout" or "stopped")
    if reply.status ~= 0 then refuse(method, reply.status) end
    return schemas.decode_reply(method, reply.bytes)
  end
end

function server.ask(client, rpc, request)
  return ask(client_of(client), schemas.find("rpc", rpc), request)
end

function server.call(who, rpc, request, timeout)
  local peer, method = peer_of(who), schemas.find("rpc", rpc)
  if peer.pushes then return ask(peer, method, request)(timeout) end
  local bytes = schemas.encode(method, request)
  local status, reply = native.call(peer.name, peer.key, method.opcode, bytes, timeout or TIMEOUT)
  settle()
  if status ~= 0 then refuse(method, status) end
  return schemas.decode_reply(method, reply)
end

function server.send(who, rpc, request)
  local peer, method = peer_of(who), schemas.find("rpc", rpc)
  local bytes = schemas.encode(method, request)
  if peer.socket then
    native.send(peer.socket, method.opcode, bytes, 0)
  else
    local status = peer.pushes and "stopped" or native.post(peer.name, peer.key, method.opcode, bytes)
    if status ~= 0 then refuse(method, status) end
  end
  settle()
end

local caller = {}

function caller.__index(_, rpc)
  schemas.find("rpc", rpc)
  return function(who, request, timeout)
    if not peers[who] then fail("call it with a colon, as in ann:%s(request)", rpc) end
    return server.call(who, rpc, request, timeout)
  end
end

local function new_peer(peer)
  local who = setmetatable({}, caller)
  peers[who] = peer
  return who
end

local function text_of_key(key)
  if type(key) == "string" then return key end
  return tostring(math.tointeger(key) or fail("a key is a string or an integer, and not %s", tostring(key)))
end

function server.actor(name, ...)
  local key = select("#", ...) > 0 and text_of_key(...) or nil
  if type(name) ~= "string" and (key or math.type(name) ~= "integer") then
    fail("give an actor's id, its name, or its type and key")
  end
  return new_peer { name = name, key = key }
end

function server.connect()
  local client = { socket = native.connect(), requests = 0, replies = {}, pushes = {} }
  table.insert(connected, client)
  settle()
  return new_peer(client)
end

function server.disconnect(who)
  local client = client_of(who)
  native.disconnect(client.socket)
  client.socket = nil
  settle()
end

function server.is_connected(who)
  local client = client_of(who)
  return client.socket ~= nil, client.kicked_with and schemas.status_name(client.kicked_with)
end

-- Takes the bodies of the first `most` that have that name.
local function take_pushes(client, push, most)
  local opcode, taken, others = schemas.find("push", push).opcode, {}, {}
  for _, each in ipairs(client.pushes) do
    if each.opcode == opcode and #taken < most then table.insert(taken, each.body) else table.insert(others, each) end
  end
  client.pushes = others
  return taken
end

function server.pushes(who, push)
  local client = client_of(who)
  if push then return take_pushes(client, push, math.huge) end
  local all = client.pushes
  client.pushes = {}
  for _, each in ipairs(all) do each.opcode = nil end
  return all
end

function server.wait_for(who, push, timeout)
  local client = client_of(who)
  return wait_until(function() return take_pushes(client, push, 1)[1] end, timeout)
    or fail("no %s has come in %g s", push, timeout or TIMEOUT)
end

-- The server itself

function server.saved(actor_type, key, module)
  for _, part in ipairs(native.saved(tostring(actor_type), text_of_key(key)) or {}) do
    if part.module == (module or part.module) then return native.decode(part.message, part.bytes) end
  end
  return nil
end

server.metric, server.set_store = native.metric, native.set_store

function server.reload(module)
  native.reload(module)
  schemas.read()
  settle()
end

function life.start(after)
  native.start(after)
  schemas.read()
  settle()
end

local function destroy()
  for _, client in ipairs(connected) do client.socket = nil end
  connected, error_count, error_counts = {}, 0, {}
  native.destroy()
end

function life.stop()
  settle()
  native.stop()
  life.check(false)
  destroy()
end

function server.restart(down)
  life.stop()
  life.start(down or 0)
end

function server.crash(down)
  destroy()
  life.start(down or 0)
end

return server, life
