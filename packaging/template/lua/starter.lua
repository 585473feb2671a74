-- Each name has a scout, which spends stamina to survey, and recovers it after a minute's rest.
tickyard.module { schemas = { "protocol.proto", "saved.proto" }, refusals = "Refusal" }

local STAMINA_MAX, SURVEY_COST, NAME_BYTES_MAX = 100, 10, 32

---@class scout: tickyard.Type
---@field saved Scout
local scout = tickyard.type("scout", { route = "bound", saved = "Scout", from_client = { "survey" } })

function scout:on_start(is_new)
  if is_new then self.saved.stamina = STAMINA_MAX end
end

-- The reply goes once the stamina and the timer are on the disk.
function scout:survey()
  if self.saved.stamina < SURVEY_COST then return nil, "TOO_TIRED" end
  self.saved.stamina = self.saved.stamina - SURVEY_COST
  tickyard.durable.start { call = "recover", after = 60 }
  return { stamina = self.saved.stamina }
end

function scout:recover()
  self.saved.stamina = STAMINA_MAX
end

local guest = tickyard.type("guest", { route = "per_client", from_client = { "choose" } })

-- Anyone may give any name: a real game checks a password first.
---@param choice Choice
function guest:choose(choice, client)
  if choice.name == "" or #choice.name > NAME_BYTES_MAX then return nil, "BAD_NAME" end
  tickyard.client.bind(client, tickyard.actor("scout", choice.name))
end
