---@meta _
-- Tickyard's API, for the Lua language server. It is never run.

---A function that fails raises its status, unless it says that it gives false or nil.
---@class tickyard
tickyard = {}

---@alias tickyard.Seconds number
---@alias tickyard.Client integer
---@alias tickyard.Timer integer
---@alias tickyard.Key integer|string
---@alias tickyard.Target integer|string|tickyard.Actor An id, a name, or what `tickyard.actor` gives
---@alias tickyard.Method string|integer A name from the schemas, or an opcode
---@alias tickyard.Body table|string A table for a name, and a string for an opcode
---@alias tickyard.Call string|fun(self: tickyard.Self, ...: any): ...: any A function, or the name of one of the type's
---@alias tickyard.Group tickyard.Key|[integer, tickyard.Key]

---One of Tickyard's, a value of the module's `refusals`, or a number from 1000.
---@alias tickyard.Status string|integer
---| "failed" | "invalid" | "no_memory" | "limit" | "full" | "not_found" | "exists" | "refused"
---| "unknown_opcode" | "bad_size" | "not_bound" | "no_reply" | "stopped" | "timeout" | "unsupported" | "cancelled"
---| "deadlock" | "cannot_await" | "not_logged_in" | "conflict" | "store_failed" | "unavailable"

---An actor's own table. It is not saved, but for `saved`.
---@class tickyard.Self
---@field id integer
---@field key string That of a saved actor
---@field saved table Its tables last until the handler ends
---@field [any] any

---@class tickyard.Loss
---@field to? integer
---@field count integer
---@field opcode integer
---@field reason tickyard.Status

---The functions that you put here are the type's.
---@class tickyard.Type: tickyard.Self
---@field on_start? fun(self: tickyard.Self, argument: any)
---@field on_stop? fun(self: tickyard.Self, failure?: tickyard.Status)
---@field on_migrate? fun(self: tickyard.Self, version: integer)
---@field on_upgrade? fun(self: tickyard.Self, version: integer)
---@field on_undelivered? fun(self: tickyard.Self, lost: tickyard.Loss)
---@field on_events_missed? fun(self: tickyard.Self, missed: { event: integer, key: integer, count: integer })
---@field on_describe? fun(self: tickyard.Self): { name?: string, client?: integer, links?: table<string, integer> }?

---Its methods are the rpcs of the module's schemas and imports. Each waits for the reply.
---@class tickyard.Actor
---@field [string] fun(self: tickyard.Actor, request?: table, timeout?: tickyard.Seconds): any

-- Declaring

---@class tickyard.Setting
---@field kind? "text"|"integer"|"boolean"|"path"
---@field default? string|integer|boolean
---@field min? integer
---@field max? integer

---@class tickyard.Metric
---@field kind? "counter"|"gauge"|"histogram"
---@field help? string
---@field bounds? integer[]

---@class tickyard.ModuleOptions
---@field name? string Default: that of its file or folder
---@field version? string
---@field login_gate? boolean Until it logs in, a client reaches only what `before_login` lists
---@field schemas? string[] The .proto files whose opcodes are its own, or that have none
---@field imports? string[] Other modules' .proto files, to call
---@field opcodes? integer[]|integer[][] `{ 4000, 4099 }`, or a list of such
---@field refusals? string The enum that names the game's statuses
---@field settings? table<string, string|integer|boolean|tickyard.Setting>
---@field metrics? table<string, tickyard.Metric>
---@field on_start? fun() Each core runs it. It can't wait
---@field on_stop? fun()
---@field on_reload? fun()

---@class tickyard.ExtensionOptions
---@field from_client? (string|integer)[] The handlers, opcodes and services that clients may send
---@field before_login? (string|integer)[] Those that they may send before a login too
---@field max_size? integer The most bytes in a client's request
---@field argument? string The message that `on_start` is given
---@field saved? string The message that is `self.saved`
---@field lazy? string[] Its fields that are saved only now and then
---@field secret? string[] Its fields that the console neither shows nor edits
---@field saved_version? integer For `on_migrate`
---@field stored_as? string
---@field renamed? table<string, string> Handlers' old names, to their new ones
---@field state_version? integer For `on_upgrade`

---@class tickyard.TypeOptions: tickyard.ExtensionOptions
---@field route? "per_client"|"service"|"bound"
---@field idle_stop? tickyard.Seconds
---@field mailbox? integer
---@field restarts? integer
---@field restart_delay? tickyard.Seconds
---@field restart_delay_max? tickyard.Seconds
---@field restart_reset? tickyard.Seconds
---@field on_each_node? boolean
---@field starts_at_login? boolean For a client's own actor, which then needs no frame to start

---Declares the module, once at most. Its hooks can be added to what this returns.
---@param options tickyard.ModuleOptions
---@return tickyard.ModuleOptions
function tickyard.module(options) end

---Declares an actor type.
---@param name string
---@param options? tickyard.TypeOptions
---@return tickyard.Type
function tickyard.type(name, options) end

---Declares an extension of another module's type.
---@param name string
---@param options? tickyard.ExtensionOptions
---@return tickyard.Type
function tickyard.extend(name, options) end

---@class (exact) tickyard.RouteOptions
---@field token_file? string In the folder of the module http's setting `secrets`, as is the next
---@field hmac_key_file? string
---@field hmac_header? string Default: "X-Signature"
---@field hmac_is_timestamped? boolean

---Declares an HTTP route. The module must import "tickyard/http.proto".
---@param name string A method and a path, such as "POST /payments"
---@param options tickyard.RouteOptions
---@param f fun(request: table): table?, (string|integer)? From an http.Request to an http.Response
function tickyard.route(name, options, f) end

-- Actors and messages

---Gives the saved actor of a type and key, or any actor by its id or name.
---@param type string
---@param key tickyard.Key
---@return tickyard.Actor
---@overload fun(actor: tickyard.Target): tickyard.Actor
function tickyard.actor(type, key) end

---Waits for the reply.
---@param actor tickyard.Target
---@param rpc tickyard.Method
---@param request? tickyard.Body
---@param timeout? tickyard.Seconds
---@return any reply
function tickyard.call(actor, rpc, request, timeout) end

---Wants no reply.
---@param actor tickyard.Target
---@param rpc tickyard.Method
---@param request? tickyard.Body
function tickyard.send(actor, rpc, request) end

---Waits for room in the mailbox, and wants no reply.
---@param actor tickyard.Target
---@param rpc tickyard.Method
---@param request? tickyard.Body
---@param timeout? tickyard.Seconds
function tickyard.send_waiting(actor, rpc, request, timeout) end

---Goes on at once. The call gets the reply, or nil and a status.
---@param actor tickyard.Target
---@param rpc tickyard.Method
---@param request? tickyard.Body
---@param call tickyard.Call
---@param timeout? tickyard.Seconds
function tickyard.ask(actor, rpc, request, call, timeout) end

---@class tickyard.Request

---Gives the request that is being handled, to answer later.
---@return tickyard.Request
function tickyard.keep() end

---@param request tickyard.Request
---@param reply? tickyard.Body
---@param status? tickyard.Status With no reply, to refuse it
---@return boolean # false if it has ended
function tickyard.answer(request, reply, status) end

---@class tickyard.Placement
---@field argument? tickyard.Body For `on_start`
---@field core? integer
---@field key? tickyard.Key Actors with one key share a core
---@field beside? tickyard.Target
---@field by_load? boolean

---@class tickyard.SpawnOptions: tickyard.Placement
---@field name? string

---@param type string
---@param options? tickyard.SpawnOptions
---@return integer id
function tickyard.spawn(type, options) end

---Waits for an heir to take this actor's place.
---@param options? tickyard.Placement
---@return integer heir
function tickyard.hand_over(options) end

---@param actor tickyard.Target
---@return integer? id
function tickyard.find(actor) end

---@return integer? id
function tickyard.self() end

---@param actor tickyard.Target
---@return boolean # false if it has gone
function tickyard.stop(actor) end

---Ends the handler, and fails the actor.
---@param status? tickyard.Status
function tickyard.fail(status) end

---The call gets the id and a status once that actor has stopped.
---@param actor tickyard.Target
---@param call tickyard.Call
function tickyard.watch(actor, call) end

---@param actor tickyard.Target
---@return boolean # false if it was not watched
function tickyard.unwatch(actor) end

---@param seconds tickyard.Seconds
function tickyard.sleep(seconds) end

---Waits until the actor has handled what it has been sent.
---@param actor tickyard.Target
---@param timeout? tickyard.Seconds
function tickyard.drain(actor, timeout) end

---Waits until every actor has.
---@param timeout? tickyard.Seconds
function tickyard.drain_all(timeout) end

---Runs a C module's work off the core, and waits for its result.
---@param name string
---@param input? string
---@param timeout? tickyard.Seconds
---@return string
function tickyard.work(name, input, timeout) end

---Ends the handler with that status, from any depth.
---@param status? tickyard.Status Default: "refused"
function tickyard.refuse(status) end

---As `pcall`, but it gives a status, and lets a fault of the code through.
---@param f function
---@param ... any
---@return boolean ok
---@return any ... What `f` gives, or else the status
function tickyard.try(f, ...) end

---@class tickyard.Message
---@field sender? integer
---@field client? tickyard.Client
---@field timer? tickyard.Timer
---@field step? integer Of a chain, from 1
---@field missed integer

---@return tickyard.Message? # that which is being handled, or nil in a hook
function tickyard.message() end

---A deep copy, such as of a part of `self.saved` to keep, or of a constant to put there.
---@generic T
---@param value T
---@return T
function tickyard.copy(value) end

---@param message string Its name in the schemas
---@param value table
---@return string
function tickyard.encode(message, value) end

---@param message string
---@param bytes string
---@return table
function tickyard.decode(message, bytes) end

-- Timers

---@param seconds tickyard.Seconds
---@param call tickyard.Call
---@param value? any For the call
---@return tickyard.Timer
function tickyard.after(seconds, call, value) end

---@param seconds tickyard.Seconds
---@param call tickyard.Call
---@param value? any For the call
---@return tickyard.Timer
function tickyard.every(seconds, call, value) end

---@class tickyard.Firing
---@field call? tickyard.Call After `work`, it also gets the result, or nil and a status
---@field work? string
---@field input? string For the work

---@class tickyard.Step: tickyard.Firing
---@field after? tickyard.Seconds
---@field every? tickyard.Seconds
---@field count? integer
---@field missed? "skip"|"catch_up"

---@class tickyard.TimerOptions: tickyard.Step
---@field value? any For the call
---@field label? string
---@field group? tickyard.Key
---@field steps? tickyard.Step[] They make a chain

tickyard.timer = {}

---@param options tickyard.TimerOptions
---@return tickyard.Timer
function tickyard.timer.start(options) end

---@param id? tickyard.Timer
---@return boolean # false if it has ended
function tickyard.timer.cancel(id) end

---@param id? tickyard.Timer
---@param seconds tickyard.Seconds
---@return boolean # false if it has ended
function tickyard.timer.rearm(id, seconds) end

---@param id? tickyard.Timer
---@return boolean # false if it has ended
function tickyard.timer.pause(id) end

---@param id? tickyard.Timer
---@return boolean # false if it has ended
function tickyard.timer.resume(id) end

---@param id? tickyard.Timer
---@return tickyard.Seconds?
function tickyard.timer.remaining(id) end

---@param key tickyard.Key
---@return integer count
function tickyard.timer.cancel_group(key) end

---@param key tickyard.Key
---@return integer count
function tickyard.timer.pause_group(key) end

---@param key tickyard.Key
---@return integer count
function tickyard.timer.resume_group(key) end

---@class tickyard.Recurrence
---@field at? number Seconds from 1970, for once
---@field recur? "daily"|"weekly"|"monthly"
---@field day? integer
---@field hour? integer
---@field minute? integer
---@field second? integer
---@field time_zone? string Such as "Europe/Berlin"

---@class tickyard.Rule: tickyard.Recurrence
---@field year? integer
---@field month? integer

---@class tickyard.CalendarOptions: tickyard.Rule, tickyard.Firing
---@field missed? "skip"|"catch_up"
---@field value? any For the call
---@field label? string
---@field group? tickyard.Key

tickyard.calendar = {}

---Starts a timer on the wall clock.
---@param options tickyard.CalendarOptions
---@return tickyard.Timer
function tickyard.calendar.start(options) end

---@param rule tickyard.Rule
---@param from? number Seconds from 1970. Default: now
---@return number? # the rule's next time
function tickyard.calendar.next(rule, from) end

---@class tickyard.DurableOptions: tickyard.Recurrence
---@field call string The name of one of the type's functions
---@field name? string Default: `call`. It replaces a timer of that name
---@field value? string Up to 32 bytes, for the call
---@field after? tickyard.Seconds
---@field every? tickyard.Seconds
---@field catches_up? boolean It wakes no actor, and fires at the next load

tickyard.durable = {}

---Starts a timer that is saved with the actor.
---@param options tickyard.DurableOptions
function tickyard.durable.start(options) end

---@param name string
---@return boolean # false if there is none
function tickyard.durable.cancel(name) end

---@param name string
---@return number? # seconds from 1970
function tickyard.durable.due(name) end

---@return tickyard.Seconds # the core's clock
function tickyard.now() end

---@return number # seconds from 1970
function tickyard.wall_now() end

-- Events

---A push of the schemas, a number, or one of Tickyard's.
---@alias tickyard.Event string|integer
---| "client_connected" | "client_logged_in" | "client_dropped" | "client_resumed" | "client_disconnected"
---| "buff_applied" | "buff_resisted" | "buff_ticked" | "buff_shrank" | "buff_ended" | "stat_changed"
---| "unit_damaged" | "unit_healed" | "unit_died" | "unit_revived"
---| "unit_moved" | "sight_entered" | "sight_left" | "unit_passed" | "unit_barred" | "unit_stranded" | "unit_targeted"
---| "monster_state" | "monster_target" | "monster_hit" | "monster_cast" | "monster_woke" | "monster_slept"

tickyard.event = {}

---The call gets the body. A second subscription to a topic replaces the first.
---@param event tickyard.Event
---@param key? tickyard.Key
---@param call tickyard.Call
function tickyard.event.subscribe(event, key, call) end

---@param event tickyard.Event
---@param key? tickyard.Key
---@return boolean # false if there was none
function tickyard.event.unsubscribe(event, key) end

---@param event tickyard.Event
---@param key? tickyard.Key
---@param body? tickyard.Body
function tickyard.event.publish(event, key, body) end

---@param event tickyard.Event
---@return boolean # whether anyone subscribes
function tickyard.event.is_heard(event) end

-- Clients and groups

---Each gives false if the client is known to have gone.
tickyard.client = {}

---@param client tickyard.Client
---@param push tickyard.Method
---@param body? tickyard.Body
---@return boolean
function tickyard.client.push(client, push, body) end

---Routes the client's requests for a "bound" type to this actor.
---@param client tickyard.Client
---@param actor tickyard.Target
---@param type? string An actor that is given by its key needs none
---@return boolean
function tickyard.client.bind(client, actor, type) end

---@param client tickyard.Client
---@param type string
---@return boolean
function tickyard.client.unbind(client, type) end

---@param client tickyard.Client
---@param account? string
---@param options? { second?: "replace"|"refuse", name?: string } What a second login does, and the name for people
---@return boolean
function tickyard.client.login(client, account, options) end

---@param account string
---@return tickyard.Client? # On any node
function tickyard.client.find(account) end

---@param client tickyard.Client
---@param status? tickyard.Status
---@return boolean
function tickyard.client.kick(client, status) end

---@class tickyard.ClientInfo
---@field client tickyard.Client
---@field address? string
---@field account? string
---@field name? string That people know the account by
---@field parting? string Why it has gone
---@field is_logged_in boolean
---@field is_websocket boolean
---@field can_resume boolean
---@field is_encrypted boolean
---@field is_loopback boolean
---@field has_moved boolean
---@field network integer The same for one IPv4 address, or one /64 of IPv6
---@field listener integer

---@param client tickyard.Client
---@return tickyard.ClientInfo? # nil unless it is on this core
function tickyard.client.describe(client) end

tickyard.group = {}

---@param group tickyard.Group
---@param client tickyard.Client
---@return boolean
function tickyard.group.join(group, client) end

---@param group tickyard.Group
---@param client tickyard.Client
---@return boolean
function tickyard.group.leave(group, client) end

---Joins it, and leaves the others of its kind.
---@param group [integer, tickyard.Key]
---@param client tickyard.Client
---@return boolean
function tickyard.group.switch(group, client) end

---@param group tickyard.Group
---@param push tickyard.Method
---@param body? tickyard.Body
function tickyard.group.broadcast(group, push, body) end

-- The store

---Runs `f` as a transaction, perhaps more than once.
---@generic T
---@param f fun(): T?
---@param id? string With one that has committed, it does nothing
---@return T
function tickyard.transact(f, id) end

---@param id string
---@return boolean
function tickyard.has_committed(id) end

---Whether the store has a persistent actor. It does not load it.
---@param type string
---@param key string
---@return boolean
function tickyard.is_stored(type, key) end

---Commits what the handler has done so far, and waits for the disk.
function tickyard.save() end

---@class tickyard.Change
---@field key string
---@field value? string
---@field delete? boolean
---@field if_version? integer

tickyard.store = {}

---@param key string
---@return string? value
---@return integer version For `if_version`
function tickyard.store.get(key) end

---@param key string
---@param value string
---@return integer? version
function tickyard.store.put(key, value) end

---@param key string
function tickyard.store.delete(key) end

---Makes all the changes, or with "conflict" none.
---@param changes tickyard.Change[]
---@return integer? version
function tickyard.store.write(changes) end

---@param prefix string
---@param options? { after?: string, limit?: integer }
---@return { key: string, value: string, version: integer }[]
function tickyard.store.scan(prefix, options) end

-- The module

---@param name string
---@return any
function tickyard.setting(name) end

---@return table # this core's, which reloads keep
function tickyard.module_state() end

tickyard.log = {}

---@param ... any
function tickyard.log.debug(...) end

---@param ... any
function tickyard.log.info(...) end

---@param ... any
function tickyard.log.warning(...) end

---@param ... any
function tickyard.log.error(...) end

---Tells the console how a reload of the module's own data went.
---@param what string
---@param fault? string nil for a success
function tickyard.report_reload(what, fault) end

tickyard.metric = {}

---@param name string
---@param amount? integer Default: 1
function tickyard.metric.add(name, amount) end

---@param name string
---@param value integer
function tickyard.metric.set(name, value) end

---@param name string
---@param value integer
function tickyard.metric.observe(name, value) end

---@return integer
function tickyard.core_index() end

---@return integer
function tickyard.core_count() end

---@return integer
function tickyard.node_number() end

---@return boolean
function tickyard.is_shutting_down() end

---@return boolean
function tickyard.is_simulated() end
