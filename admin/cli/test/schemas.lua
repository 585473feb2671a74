-- The rpcs, pushes and statuses of the running modules, by name and by number.
local native = ...
local fail = native.fail

local schemas = {}
local methods, by_opcode, statuses = { rpc = {}, push = {} }, {}, {}

local function add_name(names, name, method)
  names[name] = (names[name] == nil or names[name] == method) and method
end

function schemas.read()
  local all
  all, statuses = native.schemas()
  methods, by_opcode = { rpc = {}, push = {} }, {}
  for _, method in ipairs(all) do
    add_name(methods[method.kind], method.name, method)
    add_name(methods[method.kind], method.full_name, method)
    by_opcode[method.opcode] = method
  end
end

-- An opcode stands for plain bytes, as it does in a module.
function schemas.find(kind, name)
  if math.type(name) == "integer" and name > 0 and name < 65536 then
    return { opcode = name, title = "opcode " .. name }
  end
  local found = methods[kind][name]
  if found == false then fail('more than one %s is named "%s"; put its service or package first', kind, name) end
  return found or fail('the modules\' schemas have no %s "%s"%s', kind, name, native.suggest(name, methods[kind]))
end

function schemas.encode(method, request)
  if method.request then return native.encode(method.request, request) end
  if type(request or "") ~= "string" then fail("%s takes a string, and not a %s", method.title, type(request)) end
  return request or ""
end

-- By its opcode, as a reload may have come since the request.
function schemas.decode_reply(method, bytes)
  if not method.request then return bytes end
  local reply = (by_opcode[method.opcode] or {}).reply
  return reply and native.decode(reply, bytes)
end

-- Gives its name, or its opcode, and its body.
function schemas.decode_push(opcode, bytes)
  local method = by_opcode[opcode]
  if not method then return opcode, bytes end
  return method.name, native.decode(method.request, bytes)
end

function schemas.status_number(status)
  return math.tointeger(type(status) == "number" and status) or statuses[status]
    or fail('there is no status "%s"%s', status, native.suggest(status, statuses))
end

-- Several enums may have a name for it.
function schemas.status_name(number)
  local first
  for name, each in pairs(statuses) do
    if each == number and (not first or name < first) then first = name end
  end
  return first or number
end

return schemas
