-- It is loaded without the module "game".
local referee = require "referee"

local items = tickyard.table("items", { columns = { { name = "name" } } })
tickyard.effect("idle")
tickyard.brain("idle")

function referee.cases.alone(self)
  for _, call in ipairs {
    function() items:find "axe" end,
    function() tickyard.unit.spawn {} end,
    function() tickyard.unit.hp(self.id) end,
    function() tickyard.unit.save(self.id) end,
    function() tickyard.unit.damage(self.id, 1) end,
    function() tickyard.unit.walk(self.id, { 0, 0 }) end,
    function() tickyard.buff.apply(self.id, "rage") end,
    function() tickyard.zone.spawn {} end,
    function() tickyard.zone.units_near(self.id, { 0, 0 }, 1) end,
    function() tickyard.monster.taunt(self.id, self.id, 1) end,
    function() tickyard.monster.row(self.id) end,
  } do
    referee.fails('this needs the module "game"', call)
  end
end
