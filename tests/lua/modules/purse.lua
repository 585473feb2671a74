-- Purses that pay each other, by calls and by messages.
tickyard.module { schemas = { "lab.proto" }, imports = { "smith.proto" }, refusals = "Refusal", login_gate = true }

local purse = tickyard.type("purse", { route = "bound", saved = "Kinds", from_client = { "pay", "count" } })

function purse:on_start(is_new)
  if is_new then self.saved.scores.gold = 100 end
end

function purse:pay(payment)
  local scores = self.saved.scores
  if payment.to == self.key or scores.gold < payment.gold then return nil, "TOO_POOR" end
  scores.gold = scores.gold - payment.gold
  local friend = tickyard.actor("purse", payment.to)
  if payment.is_sent then tickyard.send(friend, "receive", payment) else friend:receive(payment) end
  if math.random(10) == 1 then error("a bug") end
end

function purse:receive(payment)
  self.saved.scores.gold = self.saved.scores.gold + payment.gold
end

function purse:count()
  return { to = self.key, gold = self.saved.scores.gold }
end

local guest = tickyard.type("guest", { route = "per_client", before_login = { "echo" }, from_client = { 6070 } })

function guest:on_start(client)
  tickyard.event.subscribe("client_disconnected", client, "leave")
  self.began_with = client
end

function guest:echo(request, client)
  assert(client == self.began_with and tickyard.client.describe(client).address)
  tickyard.client.login(client, request.text)
  tickyard.client.bind(client, tickyard.actor("purse", request.text))
  tickyard.group.join("hall", client)
  return tickyard.actor("smith"):mirror(request)
end

guest[6070] = function(_, body, client)
  local order = {}
  for name in pairs { a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8 } do table.insert(order, name) end
  tickyard.client.push(client, "News", { text = body .. table.concat(order) .. math.random(1000) })
  if body == "bye" then tickyard.client.kick(client, "TOO_POOR") end
end

function guest.leave(_, info)
  tickyard.group.broadcast("hall", "News", { text = info.account .. " " .. info.parting })
end
