---@meta _
-- What a file of tests has under `tickyard test`, for the Lua language server. It is never run.

---@class tickyard.TestOptions
---@field cores? integer
---@field stalls? tickyard.Seconds Cores freeze at random for up to this long
---@field wall_time? number At the start, in seconds from 1970
---@field settings? table<string, table<string, string|integer|boolean>> By module, and then by name

---Declares a test, which has a server and a store of its own.
---@param name string
---@param options tickyard.TestOptions
---@param run fun()
---@overload fun(name: string, run: fun())
function test(name, options, run) end

---A pretend client. Its methods are the rpcs of the modules' schemas.
---@class tickyard.TestClient: tickyard.Actor

---The test's server, in virtual time. A request that is refused raises an error.
server = {}

---@return tickyard.TestClient
function server.connect() end

---@param client tickyard.TestClient
function server.disconnect(client) end

---@param client tickyard.TestClient
---@return boolean
---@return tickyard.Status? # that of a kick
function server.is_connected(client) end

---Gives the saved actor of a type and key, or any actor by its id or name.
---@param type string
---@param key tickyard.Key
---@return tickyard.Actor
---@overload fun(actor: string|integer): tickyard.Actor
function server.actor(type, key) end

---Lets time pass until the reply comes.
---@param who tickyard.Actor A client or an actor
---@param rpc tickyard.Method
---@param request? tickyard.Body
---@param timeout? tickyard.Seconds Default: 60
---@return any reply
function server.call(who, rpc, request, timeout) end

---Wants no reply.
---@param who tickyard.Actor A client or an actor
---@param rpc tickyard.Method
---@param request? tickyard.Body
function server.send(who, rpc, request) end

---Sends a request, and runs nothing yet, so that several can race.
---@param client tickyard.TestClient
---@param rpc tickyard.Method
---@param request? tickyard.Body
---@return fun(timeout?: tickyard.Seconds): any # it waits for the reply
function server.ask(client, rpc, request) end

---@param f function
---@param ... any
---@return boolean ok
---@return any ... What `f` gives, or else the status that it was refused with
function server.try(f, ...) end

---Takes the bodies of the pushes that have come with that name. With none, it takes all, as `{ name, body }`.
---@param client tickyard.TestClient
---@param push? tickyard.Method
---@return any[]
function server.pushes(client, push) end

---Lets time pass until that push has come, and takes its body.
---@param client tickyard.TestClient
---@param push tickyard.Method
---@param timeout? tickyard.Seconds Default: 60
---@return any
function server.wait_for(client, push, timeout) end

---@param type string
---@param key tickyard.Key
---@param module? string For an extension's part
---@return any # its saved message, or nil if it has none
function server.saved(type, key, module) end

---@param name string One of Tickyard's, or "module_NAME"
---@return integer # over all cores
function server.metric(name) end

---@param seconds tickyard.Seconds
function server.advance(seconds) end

---@return number # seconds from 1970
function server.wall_now() end

---@param time number Seconds from 1970, as `os.time` gives
function server.set_wall_time(time) end

---@param options { fault?: "none"|"full"|"down", latency?: tickyard.Seconds }
function server.set_store(options) end

---Stops the server, and starts another on the same store. Clients must connect again.
---@param down? tickyard.Seconds How long there is none
function server.restart(down) end

---As `restart`, but what is not yet on the disk is lost.
---@param down? tickyard.Seconds
function server.crash(down) end

---@param module string A module's name, or the path of a build to put in its place
function server.reload(module) end

---Called, it fails the test unless two values are equal, with all that is in them.
---@class tickyard.Expect
---@overload fun(actual: any, wanted: any)
expect = {}

---As `expect`, but tables may have other fields too.
---@param actual any
---@param wanted any
function expect.has(actual, wanted) end

---@param actual number
---@param wanted number
---@param tolerance? number Default: 0.001
function expect.near(actual, wanted, tolerance) end

---A request in `f` must be refused with this status.
---@param status tickyard.Status
---@param f function
---@param ... any
function expect.refusal(status, f, ...) end

---The game must have an error while `f` runs, with this text in its message or traceback.
---@param text string
---@param f function
---@param ... any
function expect.error(text, f, ...) end
