/* The functions that schemas.lua and server.lua send and receive by. */
#include "test/traffic.h"

#include "load/options.h"
#include "monitor/monitor.h"
#include "schema/names.h"

#define FINDER "tickyard-test"

/* The last of the examples' range. */
enum { OP_FIND = 299 };

static tyd_status find_by_key(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_target *target = *(tyd_target *const *)msg->body.data;
    TYD_TRY(tyd_actor_for(ctx, target->type, target->key, &target->actor));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def finder = {
    .name = FINDER,
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_FIND, .fn = find_by_key}),
};

const tyd_module_def finder_module =
    TYD_MODULE_DEF(.name = FINDER, .opcodes = TYD_OPCODES({OP_FIND, OP_FIND}),
                   .actors = TYD_ACTORS(&finder));

static void add_schemas(void *known, const void *row) {
    const tyd_module_def *module = ((const module_row *)row)->def;
    for (size_t i = 0; i < module->schemas.count; i++)
        vocabulary_add(known, module->schemas.items[i]->descriptors, &(problems){0});
}

static void set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

static void set_message(lua_State *L, const char *field, const ProtobufCMessageDescriptor *type) {
    lua_pushlightuserdata(L, (void *)type);
    lua_setfield(L, -2, field);
}

/* It has the names that a module would know it by. */
static void push_term(lua_State *L, schema *memory, const term *self) {
    const schema_method *method = self->method;
    lua_newtable(L);
    lua_pushinteger(L, method->opcode);
    lua_setfield(L, -2, "opcode");
    set_text(L, "title", method->title);
    set_text(L, "kind", method->service ? "rpc" : "push");
    set_text(L, "name", method->service ? name_in_snake_case(memory, method->name) : method->name);
    set_text(L, "full_name",
             method->service ? name_joined(memory, method->title, "_", name_in_snake_case)
                             : method->request->full_name + 1);
    if (method->service)
        set_text(L, "packaged_name",
                 name_joined(memory, self->full_title, "_", name_in_snake_case));
    lua_pushboolean(L, file_is_tickyards(method->file->name));
    lua_setfield(L, -2, "gives_way");
    set_message(L, "request", self->request);
    if (method->reply) set_message(L, "reply", self->reply);
}

/* Several may have one name, or one number. */
static void add_status(lua_State *L, const char *name, int number) {
    lua_newtable(L);
    set_text(L, "name", name);
    lua_pushinteger(L, number);
    lua_setfield(L, -2, "number");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void add_statuses(lua_State *L, const schema *all) {
    for (size_t i = 0; i < all->type_count; i++) {
        const Pb__Enum *names = all->types[i].enumeration;
        int first = type_is_services_refusals(&all->types[i]) ? TYD_FIRST_SERVICE_STATUS
                                                              : TYD_FIRST_GAME_STATUS;
        for (size_t k = 0; names && k < names->n_values; k++) {
            if (names->values[k]->number >= first)
                add_status(L, names->values[k]->name, names->values[k]->number);
        }
    }
}

/* A list of the running modules' methods, and one of statuses. Earlier results are then void. */
static int read_schemas(lua_State *L) {
    vocabulary *known = &stage_of(L)->known;
    vocabulary_free(known);
    *known = (vocabulary){0};
    for (size_t i = 0;
         tyd_monitor_module(runtime_of(L), i, (row_sink){add_schemas, known}) == TYD_OK;)
        i++;
    lua_newtable(L);
    for (size_t i = 0; i < known->term_count; i++) {
        push_term(L, known->schemas, &known->terms[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_newtable(L);
    for (tyd_status each = TYD_FAILED; strcmp(tyd_status_name(each), "unknown") != 0; each++)
        add_status(L, tyd_status_name(each), (int)each);
    for (size_t i = 0; i < known->schema_count; i++) add_statuses(L, &known->schemas[i]);
    return 2;
}

static int encode(lua_State *L) {
    tyd_bytes bytes = codec_encode(L, 2, lua_touserdata(L, 1), &stage_of(L)->buffer, 0);
    lua_pushlstring(L, bytes.data, bytes.size);
    return 1;
}

static int decode(lua_State *L) {
    codec_decode(L, lua_touserdata(L, 1), argument_bytes(L, 2), 0);
    return 1;
}

static int connect_client(lua_State *L) {
    tyd_sim_client *client;
    if (tyd_sim_connect(sim_of(L), &client) != TYD_OK) vm_raise(L, "not enough memory");
    lua_pushlightuserdata(L, client);
    return 1;
}

static int disconnect(lua_State *L) {
    tyd_sim_disconnect(lua_touserdata(L, 1));
    return 0;
}

/* One that has been closed learns that as it receives. */
static int send_frame(lua_State *L) {
    tyd_sim_send(lua_touserdata(L, 1), (tyd_frame){.opcode = (uint16_t)lua_tointeger(L, 2),
                                                   .body = argument_bytes(L, 3),
                                                   .request = (uint32_t)lua_tointeger(L, 4)});
    return 0;
}

/* An opcode, a status, a request and a body; nil if there is no frame yet; false once closed. */
static int receive_frame(lua_State *L) {
    tyd_frame frame;
    tyd_status status = tyd_sim_receive(lua_touserdata(L, 1), &frame);
    if (status != TYD_OK) {
        status == TYD_NOT_FOUND ? lua_pushnil(L) : lua_pushboolean(L, false);
        return 1;
    }
    lua_pushinteger(L, frame.opcode);
    lua_pushinteger(L, frame.status);
    lua_pushinteger(L, frame.request);
    lua_pushlstring(L, frame.body.data, frame.body.size);
    return 4;
}

/* From an id, a name, or a type and a key, which are the first two arguments. */
static tyd_actor actor_at(lua_State *L) {
    tyd_runtime *runtime = runtime_of(L);
    if (lua_isinteger(L, 1)) return (tyd_actor){(uint64_t)lua_tointeger(L, 1)};
    if (lua_isnil(L, 2)) return tyd_runtime_find(runtime, lua_tostring(L, 1));
    tyd_target target = {.type = lua_tostring(L, 1), argument_bytes(L, 2)}, *address = &target;
    tyd_status status = tyd_runtime_call(runtime, tyd_runtime_find(runtime, FINDER), OP_FIND,
                                         tyd_bytes_of(&address, sizeof(void *)), TYD_FOREVER, NULL);
    if (status != TYD_OK)
        vm_raise(L, "there is no saved actor of the type \"%s\" and the key \"%s\": %s",
                 target.type, lua_tostring(L, 2), tyd_status_text(status));
    return target.actor;
}

/* Gives a status. */
static int post(lua_State *L) {
    lua_pushinteger(L, tyd_post(runtime_of(L), actor_at(L), (uint16_t)lua_tointeger(L, 3),
                                argument_bytes(L, 4)));
    return 1;
}

/* Gives a status and a body. */
static int call(lua_State *L) {
    tyd_bytes reply;
    lua_pushinteger(L, tyd_runtime_call(runtime_of(L), actor_at(L), (uint16_t)lua_tointeger(L, 3),
                                        argument_bytes(L, 4), argument_duration(L, 5), &reply));
    lua_pushlstring(L, reply.data, reply.size);
    tyd_runtime_release(reply);
    return 2;
}

const luaL_Reg traffic_functions[] = {{"schemas", read_schemas},
                                      {"encode", encode},
                                      {"decode", decode},
                                      {"connect", connect_client},
                                      {"disconnect", disconnect},
                                      {"send", send_frame},
                                      {"receive", receive_frame},
                                      {"post", post},
                                      {"call", call},
                                      {0}};
