local referee = require "referee"
local cases, same, note, notes, spawn = referee.cases, referee.same, referee.note, referee.notes, referee.spawn
local unit, monster = tickyard.unit, tickyard.monster

local function noting(text)
  return function() note(text) end
end

local function is_hurt(mind)
  return unit.hp(mind.id) < 50
end

tickyard.brain("guard", {
  states = {
    attack = { enter = noting "attack", exit = noting "enough" },
    cower = {
      enter = function(mind) mind:cast("shell", mind.id) end,
      execute = function(mind) mind:think_in(1 - mind.time_in_state) end,
    },
    bite = {
      execute = function(mind)
        if mind.is_ready then mind:send(5001, -7) end
        mind:hit()
      end,
    },
  },
  transitions = {
    { from = { "chase", "attack" }, to = "cower", when = is_hurt },
    { from = "cower", to = "bite", when = function(mind) return mind.time_in_state >= 1 end },
  },
})

tickyard.extend("unit")[5001] = function(_, body)
  note((string.unpack("i8", body)))
end

local kept

tickyard.brain("scout", {
  states = {
    chase = {
      enter = function(mind)
        kept = mind
        note { mind.id, mind.row.name, mind.at, mind.home, mind.target, mind.target_at, mind.time_in_state,
               mind.is_moving, mind.is_in_range, mind.is_ready, mind.is_rested, mind:route_point(3) }
        mind:walk(mind.target_at, 5)
      end,
      execute = function(mind) if mind.at.x > 2 then mind:halt() end end,
    },
  },
})

local memories = setmetatable({}, { __mode = "k" })

tickyard.brain("hoarder", {
  states = {
    attack = {
      enter = function(mind)
        memories[mind.memory] = true
        mind.memory.fights = (mind.memory.fights or 0) + 1
        note(mind.memory.fights)
      end,
    },
  },
})

local FAULTS = {
  function() error("it broke") end,
  function() while true do pcall(error) end end,
  function() return kept.at end,
  function(mind) unit.damage(mind.id, 1000) end,
  function(mind) return mind.is_redy end,
  function(mind) mind.phase = 2 end,
  function(mind) mind.hit() end,
  function(mind) mind:cast("shel", mind.id) end,
}

tickyard.brain("faulty", {
  states = {
    attack = {
      execute = function(mind)
        mind:hit()
        local count = (mind.memory.count or 0) + 1
        mind.memory.count = count
        kept = kept or mind
        if FAULTS[count] then FAULTS[count](mind) end
      end,
    },
  },
  transitions = { { from = "idle", to = "wander", when = function() error("it can't tell") end } },
})

tickyard.extra_state("sulk", {
  when = is_hurt,
  enter = function(mind) note(pcall(function() return mind.memory end) and "memory" or "sulk") end,
  execute = function(mind) mind:walk { -3, 0 } end,
  exit = noting "cheer",
})

local function begin(brain, drive, hero_at, states)
  tickyard.table("buffs"):load "name\nshell\n"
  tickyard.table("monsters"):load(([[
name,brain,drive,states,wander_radius,sight_threat,attack_cooldown_ms,respawn_ms,route
beast,%s,%s,%s,0,10,1000,1000,1 0|2 0
]]):format(brain, drive, states or ""))
  local yard = tickyard.zone.spawn { core = 0 }
  local beast = spawn { zone = yard, monster = "beast", at = { 1, 0 } }
  return beast, spawn { zone = yard, at = { hero_at, 0 } }, yard
end

function cases.states()
  for _, drive in ipairs { "managed", "self", "event", "hybrid" } do
    local beast, hero, yard = begin("guard", drive, 2)
    tickyard.sleep(1)
    same({ monster.state(beast), notes(), unit.hp(hero) }, { "attack", { "attack" }, 100 })
    unit.damage(beast, 60, { source = hero })
    tickyard.sleep(0.5)
    same({ monster.state(beast), notes(), unit.stacks(beast, "shell") }, { "cower", { "enough" }, 1 })
    tickyard.sleep(1.3)
    same({ monster.state(beast), notes(), unit.hp(hero) }, { "bite", { -7 }, 90 })
    tickyard.stop(yard)
  end
end

function cases.minds()
  local beast, hero = begin("scout", "event", 8)
  local home = { x = 1.0, y = 0.0 }
  same(notes(), { { beast, "beast", home, home, hero, { x = 8.0, y = 0.0 }, 0.0, false, false, true, false,
                    { x = 2.0, y = 0.0 } } })
  tickyard.sleep(2)
  assert(unit.position(beast).x > 2 and unit.position(beast).x < 3)
  referee.fails("only in the hook that it was given to", function() kept:hit() end)
end

function cases.memories()
  local beast, hero, yard = begin("hoarder", "managed", 2)
  local function step_to(x)
    unit.teleport(hero, { x, 0 })
    tickyard.sleep(3)
  end
  step_to(2)
  step_to(6)
  same(notes(), { 1, 2 })
  step_to(100)
  step_to(2)
  same(notes(), { 1 })
  unit.damage(beast, 1000)
  unit.revive(beast)
  step_to(2)
  same(notes(), { 2 })
  unit.damage(beast, 1000)
  spawn { zone = yard, monster = "beast" }
  step_to(2)
  same(notes(), { 1, 1 })

  tickyard.table("monsters"):load "name\nbeast\n"
  unit.damage(beast, 1000)
  tickyard.sleep(2)
  for _, left in ipairs { 1, 0 } do
    local count
    for _ = 1, 200 do
      local _ = ("x"):rep(1 << 20) -- garbage, for the collector to come
      tickyard.sleep(0.01)
      count = 0
      for _ in pairs(memories) do count = count + 1 end
      if count <= left then break end
    end
    same(count, left)
    tickyard.stop(yard)
  end
end

function cases.faults()
  local beast, hero = begin("faulty", "self", 2)
  tickyard.sleep(2.9)
  same({ monster.state(beast), unit.hp(beast), unit.hp(hero) }, { "attack", 100, 70 })
end

function cases.extras()
  local beast, hero = begin("melee", "managed", 2, "sulk")
  unit.damage(beast, 60, { source = hero })
  tickyard.sleep(2)
  same({ monster.state(beast), notes(), unit.position(beast).x }, { "sulk", { "sulk" }, -3.0 })
  unit.heal(beast, 60)
  tickyard.sleep(2)
  same({ monster.state(beast), notes() }, { "attack", { "cheer" } })
end
