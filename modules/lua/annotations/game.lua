---@meta _
-- Tickyard's gameplay library, for the Lua language server. It is never run.

---@class tickyard.Point
---@field x number
---@field y number

---@alias tickyard.Place tickyard.Point|[number, number]

-- Tables

---It can't be changed. A time is in seconds, without the `_ms` of its column.
---@alias tickyard.Row table<string, any>

---@class tickyard.Column
---@field name string
---@field kind? "text"|"name"|"names"|"integer"|"integers"|"number"|"numbers"|"duration"|"boolean"|"choice"
---@field required? boolean
---@field default? string|number|boolean|string[]|number[]
---@field min? number Default: 0
---@field max? number
---@field choices? string[]|integer[]
---@field table? string The table whose keys it has
---@field export_kind? string
---@field column? string
---@field ship? boolean Whether `tickyard gen` gives it to clients. Default: only if asked

---@class tickyard.Table
---@field find fun(self: tickyard.Table, key?: string|integer): tickyard.Row?
---@field row fun(self: tickyard.Table, number: integer): tickyard.Row?
---@field count fun(self: tickyard.Table): integer
---@field rows fun(self: tickyard.Table): fun(): integer, tickyard.Row
---@field load fun(self: tickyard.Table, text: string) Swaps in CSV, JSON or a workbook. It blocks the core

---Gives any module's table. With options, it declares one, whose first column is the key.
---@param name string
---@param options? { columns: tickyard.Column[], optional?: boolean }
---@return tickyard.Table
function tickyard.table(name, options) end

-- Units

---An order gives false if the unit is known to have gone. A reader gives nil unless it is on this core.
tickyard.unit = {}

---@class tickyard.UnitOptions
---@field name? string
---@field hp? integer
---@field stats? table<string, number>
---@field saved? string From `tickyard.unit.save`
---@field argument? tickyard.Body
---@field zone? tickyard.Target
---@field at? tickyard.Place
---@field height? number Chooses among a mesh's floors
---@field sight? number
---@field monster? string A row of the table "monsters"
---@field party? integer|string

---@class tickyard.Buff
---@field name string
---@field id integer
---@field source? integer
---@field amount integer For each stack
---@field shield integer
---@field remaining tickyard.Seconds
---@field stacks integer

---@class tickyard.Contribution
---@field buff string
---@field source? integer
---@field amount number
---@field operation "add"|"percent"|"multiply"|"override"
---@field stacks integer
---@field beaten_by? string

---@class tickyard.UnitEvent
---@field event string
---@field time tickyard.Seconds
---@field unit integer
---@field other? integer The source, the killer, the target, or what it sees
---@field name? string Of the stat, the buff, the skill, the state or the phase
---@field amount? number
---@field shield integer
---@field hp integer
---@field remaining tickyard.Seconds
---@field stacks integer
---@field reason? string
---@field zone? integer
---@field position? tickyard.Point
---@field heading_for? tickyard.Point

---@param options? tickyard.UnitOptions
---@return integer
function tickyard.unit.spawn(options) end

---It waits, for a unit of another core.
---@param unit tickyard.Target
---@param timeout? tickyard.Seconds
---@return string
function tickyard.unit.save(unit, timeout) end

---@param unit tickyard.Target
---@param amount number
---@param options? { source?: tickyard.Target, kind?: integer }
---@return boolean
function tickyard.unit.damage(unit, amount, options) end

---@param unit tickyard.Target
---@param amount number
---@param options? { source?: tickyard.Target }
---@return boolean
function tickyard.unit.heal(unit, amount, options) end

---@param unit tickyard.Target
---@param hp? integer Default: all
---@return boolean
function tickyard.unit.revive(unit, hp) end

---@param unit tickyard.Target
---@param stat string
---@param value number
---@return boolean
function tickyard.unit.set_base(unit, stat, value) end

---@param unit tickyard.Target
---@param to tickyard.Place
---@param height? number Chooses among a mesh's floors
---@return boolean
function tickyard.unit.walk(unit, to, height) end

---@param unit tickyard.Target
---@return boolean
function tickyard.unit.halt(unit) end

---@param unit tickyard.Target
---@param to tickyard.Place
---@param height? number Chooses among a mesh's floors
---@return boolean
function tickyard.unit.teleport(unit, to, height) end

---In a crowd it sees those of its party first. With nil it is in none.
---@param unit tickyard.Target
---@param party? integer|string
---@return boolean
function tickyard.unit.set_party(unit, party) end

---@param unit tickyard.Target
---@param target? tickyard.Target
---@return boolean
function tickyard.unit.set_target(unit, target) end

---The client is told what the unit sees.
---@param unit tickyard.Target
---@param client integer
---@return boolean
function tickyard.unit.bind(unit, client) end

---@param unit tickyard.Target
---@param client integer
---@return boolean
function tickyard.unit.unbind(unit, client) end

---Sets a message that has the option (tickyard.unit_fields), for those who see the unit.
---@param unit tickyard.Target
---@param message string
---@param fields table
---@return boolean
function tickyard.unit.show(unit, message, fields) end

---Moves a player to another zone. An event says whether it has passed.
---@param unit tickyard.Target
---@param zone tickyard.Target
---@param at tickyard.Place
---@param argument? tickyard.Body
---@param height? number Chooses among a mesh's floors
---@return boolean
function tickyard.unit.pass(unit, zone, at, argument, height) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.unit.hp(unit) end

---@param unit? tickyard.Target
---@param stat string
---@return number?
function tickyard.unit.stat(unit, stat) end

---@param unit? tickyard.Target
---@param stat string
---@return number?
function tickyard.unit.base(unit, stat) end

---@param unit? tickyard.Target
---@return table<string, number>?
function tickyard.unit.stats(unit) end

---@param unit? tickyard.Target
---@param tag string
---@return boolean?
function tickyard.unit.has_tag(unit, tag) end

---@param unit? tickyard.Target
---@param buff string
---@return integer?
function tickyard.unit.stacks(unit, buff) end

---@param unit? tickyard.Target
---@return tickyard.Buff[]?
function tickyard.unit.buffs(unit) end

---@param unit? tickyard.Target
---@param stat string
---@return string?
function tickyard.unit.explain(unit, stat) end

---@param unit? tickyard.Target
---@param stat string
---@return tickyard.Contribution[]?
function tickyard.unit.contributions(unit, stat) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.unit.zone(unit) end

---@param unit? tickyard.Target
---@return tickyard.Point?
function tickyard.unit.position(unit) end

---@param unit? tickyard.Target
---@return tickyard.Point?
function tickyard.unit.heading_for(unit) end

---@param unit? tickyard.Target
---@return number? # of the floor that it stands on
function tickyard.unit.height(unit) end

---@param unit? tickyard.Target
---@return tickyard.Point[]? # the ends of the straight lines that it has yet to walk
function tickyard.unit.path(unit) end

---@param unit tickyard.Target
---@param other tickyard.Target
---@return boolean
function tickyard.unit.has_line(unit, other) end

---@param unit tickyard.Target
---@param point tickyard.Place
---@return boolean
function tickyard.unit.has_line_to(unit, point) end

---@param unit? tickyard.Target
---@return integer[]?
function tickyard.unit.seen(unit) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.unit.party(unit) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.unit.target(unit) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.unit.client(unit) end

-- Buffs

tickyard.buff = {}

---A buff must match every field.
---@class tickyard.BuffFilter
---@field name? string
---@field tag? string
---@field dispel? string
---@field source? tickyard.Target
---@field id? integer
---@field stacks? integer To take in all. Default: every one

---@param unit tickyard.Target
---@param name string
---@param options? { source?: tickyard.Target, duration?: tickyard.Seconds, amount?: number, stacks?: integer }
---@return boolean
function tickyard.buff.apply(unit, name, options) end

---@param unit tickyard.Target
---@param filter string|tickyard.BuffFilter
---@return boolean
function tickyard.buff.remove(unit, filter) end

---@class tickyard.OwnBuff: tickyard.Buff
---@field unit integer
---@field self? tickyard.Self That of the module's extension of the unit
---@field reason? string In `on_end`
---@field is_restored? boolean In `on_apply`

---@class tickyard.Damage
---@field amount number
---@field source? integer
---@field kind integer
---@field buff? string The buff whose tick it is

---@class tickyard.Effect
---@field on_apply? fun(buff: tickyard.OwnBuff)
---@field on_tick? fun(buff: tickyard.OwnBuff)
---@field on_end? fun(buff: tickyard.OwnBuff)
---@field on_damage? fun(buff: tickyard.OwnBuff, damage: tickyard.Damage) It may change the damage

---Declares an effect for buffs.
---@param name string
---@param hooks? tickyard.Effect
---@return tickyard.Effect
function tickyard.effect(name, hooks) end

-- Zones

tickyard.zone = {}

---@class tickyard.ZoneOptions
---@field name? string
---@field half_size? number
---@field cell_size? number
---@field sight_margin? number
---@field step? tickyard.Seconds
---@field sight_limit? integer
---@field view_period? tickyard.Seconds
---@field view_bytes? integer
---@field pathfinder? string
---@field map? integer
---@field level? string A Tiled map or an OBJ mesh
---@field walls? number[][] Each is { x0, y0, x1, y1 }
---@field linger? tickyard.Seconds
---@field heal_threat? number
---@field attack_period? tickyard.Seconds
---@field chase_period? tickyard.Seconds
---@field wander_period? tickyard.Seconds
---@field core? integer
---@field key? tickyard.Key
---@field by_load? boolean
---@field argument? tickyard.Body

---@param options? tickyard.ZoneOptions
---@return integer
function tickyard.zone.spawn(options) end

---Gives the zone of that name, and makes it if there is none.
---@param options tickyard.ZoneOptions
---@return integer
function tickyard.zone.open(options) end

---@param zone tickyard.Target
---@param centre tickyard.Place
---@param radius number
---@param who? "players"|"monsters"|"everyone"
---@return integer[] # empty unless the zone is on this core
function tickyard.zone.units_near(zone, centre, radius, who) end

---@param zone tickyard.Target
---@param a tickyard.Place
---@param b tickyard.Place
---@return boolean # false unless the zone is on this core
function tickyard.zone.has_line(zone, a, b) end

---@param zone tickyard.Target
---@param point tickyard.Place
---@return tickyard.Point? # nil unless the zone is on this core
function tickyard.zone.nearest_free(zone, point) end

---@param a tickyard.Place
---@param b tickyard.Place
---@return number
function tickyard.distance(a, b) end

---@class tickyard.PathQuery
---@field zone integer
---@field map integer
---@field unit integer
---@field from tickyard.Point
---@field to tickyard.Point

---Declares a function that gives the end of the next straight line, or nil to stop.
---@param name string
---@param find fun(query: tickyard.PathQuery): tickyard.Place?
function tickyard.pathfinder(name, find) end

-- Skills

tickyard.skill = {}

---@class tickyard.Aim
---@field target? tickyard.Target
---@field at? tickyard.Place With no target, for a skill on the ground or with an arc

---For the running unit, a refusal gives false and why. For any other, an event tells.
---@param unit tickyard.Target
---@param name string
---@param aim? tickyard.Aim
---@return boolean
---@return string? reason
function tickyard.skill.use(unit, name, aim) end

---Whether a use would be allowed now; nil unless the unit is on this core.
---@param unit? tickyard.Target
---@param name string
---@param aim? tickyard.Aim
---@return boolean?
---@return string? reason
function tickyard.skill.check(unit, name, aim) end

---@param unit tickyard.Target
---@param options? { source?: tickyard.Target }
---@return boolean
function tickyard.skill.interrupt(unit, options) end

---@param unit? tickyard.Target
---@return { name: string, target?: integer, at: tickyard.Point, began: tickyard.Seconds, ends: tickyard.Seconds }?
function tickyard.unit.cast(unit) end

---@param unit? tickyard.Target
---@return { name: string, began: tickyard.Seconds, ends: tickyard.Seconds }[]?
function tickyard.unit.cooldowns(unit) end

-- Monsters

---A reader gives nil for anything but a monster of this core.
tickyard.monster = {}

---@param monster tickyard.Target
---@param foe tickyard.Target
---@param amount number
---@return boolean
function tickyard.monster.add_threat(monster, foe, amount) end

---@param monster tickyard.Target
---@param foe tickyard.Target
---@param seconds tickyard.Seconds
---@return boolean
function tickyard.monster.taunt(monster, foe, seconds) end

---@param unit? tickyard.Target
---@return tickyard.Row?
function tickyard.monster.row(unit) end

---@param unit? tickyard.Target
---@return string?
function tickyard.monster.state(unit) end

---@param unit? tickyard.Target
---@return boolean?
function tickyard.monster.is_awake(unit) end

---@param unit? tickyard.Target
---@return integer?
function tickyard.monster.target(unit) end

---@param unit? tickyard.Target
---@return string?
function tickyard.monster.why(unit) end

---@param unit? tickyard.Target
---@return { foe: integer, amount: number, needed: number, distance: number }[]?
function tickyard.monster.threats(unit) end

---@param unit? tickyard.Target
---@return string?
function tickyard.monster.phase(unit) end

---The monster that called it, if it is an add.
---@param unit? tickyard.Target
---@return integer?
function tickyard.monster.master(unit) end

---@param unit? tickyard.Target
---@return { text: string, times: integer, last?: tickyard.Seconds, last_hp?: integer, why_not: string }[]?
function tickyard.monster.rules(unit) end

---It works only until its hook returns.
---@class tickyard.Mind
---@field id integer
---@field memory table A respawn or the end of a return gives it an empty one
---@field row tickyard.Row
---@field at tickyard.Point
---@field home tickyard.Point
---@field target? integer
---@field target_at? tickyard.Point
---@field time_in_state tickyard.Seconds
---@field is_moving boolean
---@field is_in_range boolean
---@field is_ready boolean Its cooldown is over
---@field is_rested boolean
---@field walk fun(self: tickyard.Mind, to: tickyard.Place, within?: number)
---@field halt fun(self: tickyard.Mind)
---@field hit fun(self: tickyard.Mind)
---@field cast fun(self: tickyard.Mind, buff: string, on: tickyard.Target)
---@field use fun(self: tickyard.Mind, skill: string, on?: tickyard.Target): boolean
---@field send fun(self: tickyard.Mind, opcode: integer, body?: integer)
---@field think_in fun(self: tickyard.Mind, seconds: tickyard.Seconds)
---@field route_point fun(self: tickyard.Mind, number: integer): tickyard.Point?

---@class tickyard.State
---@field enter? fun(mind: tickyard.Mind)
---@field execute? fun(mind: tickyard.Mind)
---@field exit? fun(mind: tickyard.Mind)

---@class tickyard.Transition
---@field from? string|string[] Default: any other state
---@field to string
---@field when? fun(mind: tickyard.Mind): any

---@class tickyard.Brain
---@field states? table<string, tickyard.State> The standard ones are idle, wander, chase, attack, return and dead
---@field transitions? tickyard.Transition[] The first that holds is taken

---@class tickyard.ExtraState: tickyard.State
---@field when fun(mind: tickyard.Mind): any

---Declares a brain for monsters.
---@param name string
---@param brain? tickyard.Brain
---@return tickyard.Brain
function tickyard.brain(name, brain) end

---Declares a state that a monster's row can add to any brain.
---@param name string
---@param state? tickyard.ExtraState
---@return tickyard.ExtraState
function tickyard.extra_state(name, state) end
