-- Players whose keys are opaque, each with a body in a zone, and timers of every kind.
-- Load it after the yard, whose tables it uses.
local JOIN, WIND, BELL, MEDDLE, ENTER = 5100, 5101, 5102, 5103, 5110

tickyard.module { opcodes = { 5100, 5199 }, schemas = { "town.proto" }, login_gate = true }

local guest = tickyard.type("guest", { route = "per_client", before_login = { JOIN } })
local folk = tickyard.type("folk", { route = "bound", saved = "Folk", from_client = { MEDDLE } })
local tower = tickyard.type("tower", { route = "service", from_client = { WIND, BELL } })
local body = tickyard.extend("unit")

-- The request is an account, a space and a name.
guest[JOIN] = function(_, request, client)
  local account, name = request:match("(%S+) (.*)")
  local player = tickyard.actor("folk", account)
  tickyard.client.login(client, account, { name = name })
  tickyard.client.bind(client, player)
  tickyard.call(player, ENTER, string.pack("j", client) .. name)
end

folk[ENTER] = function(self, request)
  self.client, self.saved.name = string.unpack("j", request), request:sub(9)
  local far = { x = -90, y = -90 }
  self.body = tickyard.unit.spawn { zone = tickyard.find("meadow"), at = far, argument = self.saved.name }
  tickyard.buff.apply(self.body, "blessing", { source = self.body })
  tickyard.durable.start { call = "rent", after = 3600 }
  tickyard.durable.start { call = "rent", name = "tithe", after = 7200 }
end

function folk:rent() end

folk[MEDDLE] = function(self) self.meddles = true end

function folk:on_describe()
  if self.meddles then self.saved.name = "changed" end
  return { name = self.saved.name, client = self.client, links = { body = self.body } }
end

function body:on_start(name) self.name = name end

function body:on_describe() return { name = self.name } end

-- The first that it starts is the first to be due.
tower[WIND] = function(_, count)
  for i = 1, tonumber(count) do
    tickyard.timer.start { after = 3600 + i, call = "ring", label = i == 1 and "first" or "later" }
  end
end

tower[BELL] = function(_, label) tickyard.timer.start { after = 600, call = "ring", label = label } end

function tower:ring() end
