local referee = require "referee"
local cases, same, fails, settle, spawn = referee.cases, referee.same, referee.fails, referee.settle, referee.spawn
local unit, buff, zone, monster = tickyard.unit, tickyard.buff, tickyard.zone, tickyard.monster

local body, scene = tickyard.extend("unit"), tickyard.extend("zone")

local function note_argument(_, argument)
  if argument then referee.note(argument) end
end
body.on_start, scene.on_start = note_argument, note_argument

body[5001] = function(self)
  local before = unit.hp(self.id)
  unit.damage(self.id, 10)
  local _, status = tickyard.try(tickyard.sleep, 1)
  return ("%d %s %s"):format(before - unit.hp(self.id), buff.apply(self.id, "poison"), status)
end

tickyard.pathfinder("corner", function(query)
  if query.map == 2 then return "north" end
  if query.map == 3 then unit.halt(query.unit) end
  if query.to.x > 50 then return nil end
  return query.from.x ~= query.to.x and { query.to.x, query.from.y } or query.to
end)

local function load_tables()
  tickyard.table("buffs"):load [[
name,duration_ms,period_ms,effect,amount,max_stacks,modifiers,tags,blocked_by,dispel
rage,8000,,,,5,attack+50%,red,,magic
poison,3000,1000,damage,4,,,,red,
]]
  tickyard.table("monsters"):load "name,hp,wander_radius,sight_range,attack_cooldown_ms\nwolf,50,0,1,2500\n"
end

local ticket = tickyard.type("ticket", { route = "per_client", from_client = { 5002 } })

ticket[5002] = function()
  local here = zone.spawn { core = 0, view_period = 0.1, view_bytes = 2048 }
  local own, other = spawn { zone = here, sight = 5 }, spawn { zone = here }
  unit.show(own, "Crest", { motto = "own-motto", secret = "own-secret" })
  unit.show(other, "Crest", { motto = "other-motto", secret = "other-secret" })
  local client = tickyard.message().client
  fails('"Crest"', tickyard.client.push, client, "Crest", {})
  fails('"Level"', unit.show, own, "Level", {})
  unit.bind(own, client)
  tickyard.sleep(0.2)
  same(unit.client(own), client)
  unit.unbind(own, client)
  settle()
  same(unit.client(own), nil)
end

function cases.crowds()
  local here = zone.spawn { core = 0, sight_limit = 2 }
  local ann = spawn { zone = here, sight = 9, party = "red" }
  local near = spawn { zone = here }
  local bob, cat = spawn { zone = here, at = { 7, 0 } }, spawn { zone = here, at = { 8, 0 } }
  unit.set_party(cat, "red")
  tickyard.sleep(0.2)
  same({ unit.seen(ann), unit.party(cat), unit.party(bob) }, { { near, cat }, unit.party(ann) })
  unit.set_target(ann, bob)
  tickyard.sleep(0.2)
  same({ unit.seen(ann), unit.target(ann) }, { { cat, bob }, bob })
end

function cases.stats()
  load_tables()
  local ann = spawn { name = "ann", hp = 80, stats = { attack = 10, speed = 2.5 } }
  same(unit.stats "ann", { attack = 10, speed = 2.5, max_hp = 80 })
  buff.apply(ann, "rage", { source = ann, stacks = 2, duration = 2 })
  unit.set_base(ann, "attack", 10.25)
  unit.damage(ann, 30.9)
  unit.heal(ann, 5, { source = ann })
  settle()
  same({ unit.hp(ann), unit.stat(ann, "attack"), unit.base(ann, "attack") }, { 55, 20.5, 10.25 })
  same({ unit.has_tag(ann, "red"), unit.has_tag(ann, "blue"), unit.stacks(ann, "rage") }, { true, false, 2 })
  same(unit.explain(ann, "attack"), "20.5 = base 10.25, +50% rage x2")
  same(unit.contributions(ann, "attack"),
       { { buff = "rage", source = ann, amount = 50, operation = "percent", stacks = 2 } })
  same(unit.buffs(ann),
       { { name = "rage", id = 1, source = ann, amount = 0, shield = 0, remaining = 1.999, stacks = 2 } })
  buff.remove(ann, { dispel = "magic", stacks = 1 })
  settle()
  same(unit.stacks(ann, "rage"), 1)
  buff.remove(ann, "rage")
  buff.apply(ann, "poison", { amount = 0 })
  tickyard.sleep(4)
  same({ unit.buffs(ann), unit.hp(ann) }, { {}, 55 })
  unit.damage(ann, 100)
  unit.revive(ann, 7)
  settle()
  same(unit.hp(ann), 7)
  tickyard.stop(ann)
  settle()
  same({ unit.damage(ann, 1), unit.hp(ann), unit.stat(ann, "attack"), unit.buffs(ann), unit.hp(nil) }, { false })
end

function cases.saves()
  load_tables()
  for core = 0, 1 do
    local ann = spawn { hp = 80, zone = zone.spawn { core = core } }
    unit.damage(ann, 30)
    buff.apply(ann, "rage")
    settle()
    same(unit.hp(ann), core == 0 and 50 or nil)
    local twin = spawn { saved = unit.save(ann) }
    same({ unit.hp(twin), unit.stacks(twin, "rage") }, { 50, 1 })
  end
end

function cases.moves()
  local yard = zone.open { name = "yard", core = 0, half_size = 20, sight_margin = 0, step = 0.05 }
  same(zone.open { name = "yard" }, yard)
  local ann = spawn { zone = yard, at = { x = 1, y = 2 }, sight = 5, stats = { speed = 2 } }
  local bob = spawn { zone = "yard", at = { 10, 2 } }
  unit.walk(ann, { x = 9, y = 2 })
  tickyard.sleep(3)
  same({ unit.position(ann), unit.heading_for(ann) }, { { x = 7.0, y = 2.0 }, { x = 9.0, y = 2.0 } })
  same({ unit.zone(ann), unit.seen(ann), tickyard.distance({ 0, 0 }, { 3, 4 }) }, { yard, { bob }, 5.0 })
  unit.halt(ann)
  unit.teleport(bob, { -10, 0 })
  tickyard.sleep(1)
  same({ unit.position(ann).x, unit.seen(ann), zone.units_near(yard, { -9, 0 }, 2) }, { 7.0, {}, { bob } })
  for _ = 1, 200 do unit.spawn { zone = yard } end
  settle()
  same({ #zone.units_near(yard, { 0, 0 }, 1, "players"), #zone.units_near(yard, { 0, 0 }, 1, "monsters") }, { 200, 0 })
  fails("the point is outside that", unit.walk, ann, { 21, 0 })
end

function cases.paths()
  for map, goal in ipairs { { x = 4.0, y = 1.0 }, { x = 0.0, y = 0.0 }, { x = 0.0, y = 0.0 } } do
    local ann = spawn { zone = zone.spawn { core = 0, pathfinder = "corner", map = map }, stats = { speed = 1 } }
    unit.walk(ann, { 4, 4 })
    tickyard.sleep(5)
    unit.walk(ann, { 60, 4 })
    tickyard.sleep(1)
    same(unit.position(ann), goal)
  end
end

function cases.levels()
  local yard = zone.spawn { core = 0, walls = { { 0, -4, 1, 9 } } }
  local ann, bob = spawn { zone = yard, at = { 0.2, 0 }, stats = { speed = 10 } }, spawn { zone = yard, at = { 3, 0 } }
  same({ unit.position(ann), zone.nearest_free(yard, { 0.9, 2 }) }, { { x = -0.5, y = 0.0 }, { x = 1.5, y = 2.0 } })
  same({ unit.has_line(ann, bob), unit.has_line_to(ann, { -3, 0 }), zone.has_line(yard, { -1, 0 }, { 2, 0 }) },
       { false, true, false })
  unit.walk(ann, { 3, 1 })
  settle()
  same(unit.path(ann), { { x = -0.5, y = -4.5 }, { x = 1.5, y = -4.5 }, { x = 3.0, y = 1.0 } })

  local floors = zone.spawn { core = 0, level = "floors.obj" }
  local cat = spawn { zone = floors, at = { 5, 5 }, height = 3 }
  same(unit.height(cat), 4.0)
  unit.teleport(cat, { 5, 5 }, 0)
  unit.pass(bob, floors, { 6, 6 }, nil, 4)
  settle()
  same({ unit.height(cat), unit.height(bob), unit.has_line(cat, bob) }, { 0.0, 4.0, false })
  fails("a Tiled map or a mesh goes under level", zone.spawn, { map = "crypt.tmj" })
  fails("each of walls is four numbers", zone.spawn, { walls = { 0, 0, 1, 1 } })
  fails("can't have a level or walls too", zone.spawn, { pathfinder = "corner", level = "floors.obj" })
  fails("the height", unit.walk, cat, { 0, 0 }, 0 / 0)
end

function cases.threat()
  load_tables()
  local yard = zone.spawn { core = 0 }
  local wolf = spawn { zone = yard, monster = "wolf" }
  local ann, bob = spawn { zone = yard, at = { 3, 0 } }, spawn { zone = yard, at = { 0, 4 } }
  same({ monster.state(wolf), monster.is_awake(wolf), monster.target(wolf) }, { "idle", false })
  monster.add_threat(wolf, ann, 20.5)
  settle()
  same({ monster.target(wolf), monster.is_awake(wolf), type(monster.why(wolf)) }, { ann, true, "string" })
  same(monster.threats(wolf), { { foe = ann, amount = 20.5, needed = 0, distance = 3.0 } })
  monster.taunt(wolf, bob, 2)
  settle()
  same(monster.target(wolf), bob)
  tickyard.table("monsters"):load "name,hp\nwolf,60\n"
  settle()
  same({ monster.row(wolf).hp, monster.row(wolf).attack_cooldown }, { 50, 2.5 })
  same({ monster.row(ann), monster.state(ann), monster.is_awake(ann), monster.threats(ann), monster.why(ann) }, {})
end

function cases.events()
  load_tables()
  local yard, far = zone.spawn { core = 0 }, zone.spawn { core = 1, half_size = 5 }
  local ann = spawn { zone = yard, at = { 1, 2 }, stats = { attack = 1 } }
  for _, event in ipairs { "stat_changed", "buff_ended", "unit_died", "unit_barred", "unit_passed" } do
    tickyard.event.subscribe(event, ann, function(_, news) referee.note(news) end)
  end
  buff.apply(ann, "rage")
  unit.pass(ann, far, { 6, 6 })
  unit.damage(ann, 100, { source = ann })
  tickyard.after(0.01, function() unit.pass(ann, far, { 1, 1 }, "papers") end)
end

function cases.events_heard()
  local by_name = {}
  for _, news in ipairs(referee.notes()) do by_name[news.event] = by_name[news.event] or news end
  local changed, at = by_name.stat_changed, { x = 1.0, y = 2.0 }
  same(changed, { event = "stat_changed", time = changed.time, unit = changed.unit, name = "attack", amount = 1.5,
                  hp = 100, shield = 0, remaining = 0.0, stacks = 0, zone = changed.zone, position = at,
                  heading_for = at })
  assert(changed.time <= tickyard.now() and math.type(changed.zone) == "integer")
  same({ by_name.buff_ended.reason, by_name.unit_barred.reason }, { "death", "invalid" })
  same(by_name.unit_died.other, changed.unit)
  assert(by_name.unit_passed.other ~= changed.unit)
  assert(not pcall(tickyard.event.publish, "unit_died", changed.unit, "no event"))
  tickyard.event.subscribe("unit_died", 77, print) -- for which the test publishes that
  local number = 400
  for name in ([[buff_applied buff_resisted buff_ticked buff_shrank buff_ended stat_changed unit_damaged unit_healed
      unit_died unit_revived unit_moved sight_entered sight_left unit_passed unit_barred unit_stranded monster_state
      monster_target monster_hit monster_cast monster_woke monster_slept]]):gmatch "%S+" do
    tickyard.event.subscribe(name, nil, print)
    assert(tickyard.event.unsubscribe(number, nil))
    number = number + 1
  end
end

function cases.extensions()
  load_tables()
  local ann = spawn { zone = zone.spawn { core = 0, argument = "for the zone" }, argument = "for the unit" }
  same(referee.notes(), { "for the zone", "for the unit" })
  buff.apply(ann, "rage")
  same(tickyard.call(ann, 5001), "10 false cannot_await")
end

function cases.faults()
  load_tables()
  local ann = spawn {}
  fails('there is no option "stat"; did you mean "stats"?', unit.spawn, { stat = {} })
  fails("attack is a number, and not a string", unit.spawn, { stats = { attack = "9" } })
  fails("hp is 0, but must be from 1", unit.spawn, { hp = 0 })
  fails("at needs a number as its y", unit.spawn, { at = { x = 1 } })
  fails("zone names no actor", unit.spawn, { zone = "nowhere" })
  fails('the table "monsters" has no "wolff"; did you mean "wolf"?', unit.spawn, { monster = "wolff" })
  fails("a monster needs a zone", unit.spawn, { monster = "wolf" })
  fails("is no unit's save", unit.spawn, { saved = "scraps" })
  fails("the amount is -1, but must be from 0", unit.damage, ann, -1)
  fails("nan, but must be", unit.heal, ann, 0 / 0)
  fails("source takes an actor, and not a number", unit.damage, ann, 1, { source = 1.5 })
  fails("the stat is a name, of 1 to 55 bytes", unit.set_base, ann, ("x"):rep(56), 1)
  fails('the table "buffs" has no "rag"; did you mean "rage"?', buff.apply, ann, "rag")
  fails("a buff's name or a filter expected", buff.remove, ann, nil)
  fails("the unit is in no zone", unit.halt, ann)
  fails("cell_size is 0.1, but must be from 0.25", zone.spawn, { cell_size = 0.1 })
  fails('no module has the pathfinder "maze"', zone.spawn, { pathfinder = "maze" })
  fails("zone.open needs a name", zone.open, {})
end
