-- The rpcs, pushes and statuses of the running modules, by name and by number.
local native = ...
local fail = native.fail

local schemas = {}
local methods, by_opcode, statuses, status_names = { rpc = {}, push = {} }, {}, {}, {}

-- Each name has a list of methods. A game's own come before those of Tickyard's services.
local function add_name(names, name, method)
  local first = names[name] and names[name][1]
  if not first or (first.gives_way and not method.gives_way) then
    names[name] = { method }
  elseif first.gives_way == method.gives_way and names[name][#names[name]] ~= method then
    table.insert(names[name], method)
  end
end

function schemas.read()
  local all, all_statuses = native.schemas()
  methods, by_opcode, statuses, status_names = { rpc = {}, push = {} }, {}, {}, {}
  for _, method in ipairs(all) do
    for _, name in ipairs { method.name, method.full_name, method.packaged_name } do
      add_name(methods[method.kind], name, method)
    end
    by_opcode[method.opcode] = method
  end
  for _, each in ipairs(all_statuses) do
    statuses[each.name] = math.max(statuses[each.name] or 0, each.number)
    local other = status_names[each.number]
    if not other or each.name < other then status_names[each.number] = each.name end
  end
end

local function name_apart(method, other)
  return method.full_name == other.full_name and method.packaged_name or method.full_name
end

-- An opcode stands for plain bytes, as it does in a module.
function schemas.find(kind, name)
  if math.type(name) == "integer" and name > 0 and name < 65536 then
    return { opcode = name, title = "opcode " .. name }
  end
  local found, other = table.unpack(methods[kind][name] or {})
  if other then
    local one, another = name_apart(found, other), name_apart(other, found)
    fail('more than one %s is named "%s"; write %s or %s', kind, name, one, another)
  end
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

function schemas.status_name(number)
  return status_names[number] or number
end

return schemas
