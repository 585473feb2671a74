-- A game for `tickyard test` to be tested on.
tickyard.module {
  schemas = { "tavern.proto" },
  refusals = "Refusal",
  settings = { price = 1, is_clumsy = false },
  metrics = { rounds = { kind = "counter", help = "Orders" } },
  on_stop = function() assert(not tickyard.setting("is_clumsy"), "dropped the keys") end,
}

local guest = tickyard.type("guest", { route = "per_client", from_client = { "Tavern" } })

function guest:sit(seat, client)
  tickyard.client.bind(client, tickyard.actor("tab", seat.name))
  tickyard.after(90, function() tickyard.client.push(client, "Bell") end)
end

function guest:brew(round)
  tickyard.sleep(round.seconds)
  return round
end

local function wipe()
  error("spilt it")
end

function guest:spill()
  wipe()
end

function guest:brawl(_, client)
  tickyard.client.kick(client, "THROWN_OUT")
end

function guest:feast(_, client)
  local barrel = { drink = ("ale"):rep(20000) }
  tickyard.timer.start { every = 1, count = 40, call = function() tickyard.client.push(client, "Served", barrel) end }
end

local tab = tickyard.type("tab", { route = "bound", saved = "Tab", from_client = { "order" } })

function tab:order(round, client)
  if #round.drinks == 0 then return nil, "NO_DRINKS" end
  tickyard.metric.add("rounds")
  for _, drink in ipairs(round.drinks) do
    self.saved.owed = self.saved.owed + tickyard.setting("price")
    table.insert(self.saved.drinks, drink)
    if client then tickyard.client.push(client, "Served", { drink = drink }) end
  end
  tickyard.durable.start { call = "forgive", after = 86400 }
  return { owed = self.saved.owed, drinks = self.saved.drinks }
end

function tab:forgive()
  self.saved.owed = 0
end

local keeper = tickyard.type("keeper", { route = "service" })

function keeper:look()
  return { time = tickyard.wall_now(), cores = tickyard.core_count(), dice = math.random(1 << 40) }
end
