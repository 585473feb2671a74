local referee = require "referee"
local cases, same, note, notes, spawn = referee.cases, referee.same, referee.note, referee.notes, referee.spawn
local unit, apply = tickyard.unit, tickyard.buff.apply

local diary = tickyard.effect("diary")

function diary.on_apply(buff)
  note { "apply", buff.name, buff.is_restored, buff.self ~= nil }
end

function diary.on_tick(buff)
  buff.self.ticks = (buff.self.ticks or 0) + 1
  note { "tick", buff.amount * buff.stacks, buff.remaining, buff.self.ticks, buff.source == buff.unit }
end

function diary.on_end(buff)
  note { "end", buff.reason, buff.self ~= nil }
end

tickyard.effect("mirror", {
  on_damage = function(buff, damage)
    note { damage.kind, damage.buff }
    damage.amount = damage.amount / 2
    if damage.source then unit.damage(damage.source, damage.amount, { source = buff.unit, kind = 2 }) end
  end,
})

local FAULTS = {
  function(damage) damage.amount = 0; error("it broke") end,
  function() while true do pcall(error) end end,
  function(damage) damage.amount = nil end,
  function() tickyard.sleep(1) end,
}
tickyard.effect("faulty", { on_damage = function(buff, damage) FAULTS[buff.amount](damage) end })

tickyard.effect("echo", { on_damage = function(buff) note(true); unit.damage(buff.unit, 1) end })

local body = tickyard.extend("unit")

body[5001] = function(self)
  unit.damage(self.id, 10)
  return tostring(unit.hp(self.id))
end

body[5002] = function(self)
  while true do unit.damage(self.id, 0) end
end

local function load_buffs()
  tickyard.table("buffs"):load [[
name,duration_ms,period_ms,effect,amount,max_stacks
noted,2000,1000,diary,3,2
mirrored,,,mirror,,
broken,,,faulty,,
echoing,,,echo,,
burn,1000,1000,damage,8,
]]
end

function cases.lives()
  load_buffs()
  local ann = spawn {}
  apply(ann, "noted", { stacks = 2, source = ann })
  tickyard.sleep(3)
  same(notes(), { { "apply", "noted", nil, true }, { "tick", 6, 1.0, 1, true }, { "tick", 6, 0.0, 2, true },
                  { "end", "expired", true } })
  apply(ann, "noted")
  notes()
  spawn { saved = unit.save(ann) }
  tickyard.stop(ann)
  same(notes(), { { "apply", "noted", true, false }, { "end", "unit_gone", false } })
end

function cases.damage()
  load_buffs()
  local ann, bob = spawn {}, spawn {}
  apply(ann, "mirrored")
  unit.damage(ann, 21, { source = bob, kind = 7 })
  apply(ann, "burn")
  tickyard.sleep(2)
  same({ unit.hp(ann), unit.hp(bob), notes() }, { 86, 90, { { 7 }, { 0, "burn" } } })
end

function cases.faults()
  load_buffs()
  for fault in ipairs(FAULTS) do
    local ann = spawn {}
    apply(ann, "broken", { amount = fault })
    unit.damage(ann, 10)
    same(tickyard.call(ann, 5001), "80")
  end
end

function cases.loops()
  load_buffs()
  local ann, bob = spawn {}, spawn {}
  apply(ann, "echoing")
  same({ tickyard.call(ann, 5001), #notes() }, { "83", 8 })
  apply(bob, "broken", { amount = 2 })
  same({ tickyard.try(tickyard.call, bob, 5002) }, { false, "limit" })
end
