local referee = require "referee"
local cases, same, settle, spawn = referee.cases, referee.same, referee.settle, referee.spawn
local unit, skill, monster = tickyard.unit, tickyard.skill, tickyard.monster

-- As a client's request would: any bytes for the name, and any number for the target.
tickyard.extend("unit")[5001] = function(self, body)
  local target, name = string.unpack("i8 s1", body)
  local _, reason = skill.use(self.id, name, { target = target })
  return reason or "used"
end

local function wish(caster, name, target)
  return tickyard.call(caster, 5001, string.pack("i8 s1", target, name))
end

tickyard.brain("mage", {
  states = {
    attack = {
      execute = function(mind)
        if mind:use("bolt", mind.target) then referee.note "bolt" end
      end,
    },
  },
})

local function meet(row)
  tickyard.table("unit_skills"):load "name,for_players,range,cast_ms,cooldown_ms,damage\nbolt,yes,9,500,2000,30\n"
  tickyard.table("monsters"):load [[
name,wander_radius,damage,brain,phases,rules
imp,0,0,,,
mage,0,0,mage,,
lich,0,0,,calm|furious,"below 80% hp, enter furious and call an imp"
]]
  local zone = tickyard.zone.spawn { core = 0 }
  return spawn { zone = zone, at = { 1, 0 } }, spawn { zone = zone, monster = row }
end

function cases.uses()
  local hero, imp = meet "imp"
  same({ wish(hero, "bolt", 0), wish(hero, "bolt", -1), wish(hero, "bolt\0", imp), wish(hero, ("x"):rep(99), imp) },
       { "no_target", "no_target", "unknown", "unknown" })
  same({ skill.check(hero, "bolt", { target = imp }) }, { true })
  same(wish(hero, "bolt", imp), "used")
  local cast = unit.cast(hero)
  same({ cast.name, cast.target, cast.at, cast.ends - cast.began > 0.499 }, { "bolt", imp, { x = 0.0, y = 0.0 }, true })
  same({ skill.check(hero, "bolt", { target = imp }) }, { false, "busy" })
  same(unit.cooldowns(hero), {})
  skill.interrupt(hero, { source = imp })
  settle()
  same({ unit.cast(hero), #unit.cooldowns(hero), unit.cooldowns(hero)[1].name }, { nil, 1, "bolt" })
  same(wish(hero, "bolt", imp), "not_ready")
end

function cases.rules()
  local hero, lich = meet "lich"
  same({ monster.phase(lich), monster.phase(hero), monster.rules(hero) }, { "calm" })
  same(monster.rules(lich), { { text = monster.row(lich).rules, times = 0, why_not = "it is in no fight" } })
  skill.use(hero, "bolt", { target = lich })
  tickyard.sleep(1)
  local rule = monster.rules(lich)[1]
  same({ monster.phase(lich), rule.times, rule.last_hp }, { "furious", 1, 70 })
  local masters = {}
  for _, each in ipairs(tickyard.zone.units_near(unit.zone(hero), { 0, 0 }, 9, "monsters")) do
    masters[monster.row(each).name] = monster.master(each) or "none"
  end
  same(masters, { lich = "none", imp = lich })
end

function cases.brains()
  local hero, mage = meet "mage"
  unit.damage(mage, 1, { source = hero })
  tickyard.sleep(2)
  same({ referee.notes(), unit.hp(hero) }, { { "bolt" }, 70 })
end
