-- The ogre of the crypt. It paces its route, and slows those whom it fights. At half its hp it roars and goes into a
-- frenzy, in which it is quicker, stuns with every third blow, and hurts whoever hurts it.
local unit = tickyard.unit

-- The effect of the buff "frenzy". Burns and poisons don't set it off.
local spite = tickyard.effect("spite")

function spite.on_damage(buff, damage)
  if damage.source and not damage.buff then unit.damage(damage.source, buff.amount, { source = buff.unit }) end
end

local function halt(mind)
  mind:halt()
end

local function pace(mind)
  local stop = (mind.memory.stop or 0) + 1
  mind.memory.stop = stop
  mind:walk(mind:route_point(stop) or mind.home)
end

local function fight(mind)
  if unit.stacks(mind.target, "chill") == 0 then mind:cast("chill", mind.target) end
  mind:hit()
end

local function roar(mind)
  mind:cast("frenzy", mind.id)
end

local function rampage(mind)
  if not mind.is_ready then return end
  local blows = (mind.memory.blows or 0) + 1
  mind.memory.blows = blows
  if blows % 3 == 0 then mind:cast("daze", mind.target) else mind:hit() end
end

local function is_frenzied(mind)
  return unit.stacks(mind.id, "frenzy") > 0
end

local function is_provoked(mind)
  return mind.target and not is_frenzied(mind) and unit.hp(mind.id) <= unit.stat(mind.id, "max_hp") / 2
end

-- The standard states see to the rest: it chases, gives up and goes home, where it is calm again.
tickyard.brain("ogre", {
  states = {
    wander = { enter = pace },
    attack = { enter = halt, execute = fight },
    roar = { enter = halt, execute = roar },
    rampage = { enter = halt, execute = rampage },
  },
  transitions = {
    { from = { "chase", "attack" }, to = "roar", when = is_provoked },
    { from = "roar", to = "chase", when = function(mind) return not is_provoked(mind) end },
    { from = "attack", to = "rampage", when = function(mind) return mind.is_in_range and is_frenzied(mind) end },
    { from = "rampage", to = "chase", when = function(mind) return not mind.is_in_range end },
  },
})
