/* Reads actors, keys and bodies from the stack. */
#include "api/values.h"

#include <tickyard/persistent.h>
#include <tickyard/unit.h>

/* An id, a name, or a type and a key. */
typedef struct {
    tyd_actor actor;
    size_t is_keyed; /* not a bool, which would leave padding for a comparison to meet */
    size_t key_size;
    char texts[]; /* the name or the type with its zero, and then the key */
} reference;

/* A key that is a number is its digits, so that 7 and "7" are one actor. */
static tyd_bytes key_at(lua_State *L, int index) {
    int is_whole = false;
    lua_Integer number =
        lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
    luaL_argexpected(L, is_whole || lua_type(L, index) == LUA_TSTRING, index,
                     "a string or an integer");
    if (is_whole) lua_pushinteger(L, number);
    return argument_bytes(L, is_whole ? -1 : index);
}

int reference_new(lua_State *L) {
    bool is_keyed = lua_gettop(L) > 1, is_id = !is_keyed && lua_type(L, 1) != LUA_TSTRING;
    if (is_id && has_kept_metatable(L, 1, KEPT_REFERENCE)) return 1;
    tyd_actor actor = {is_id ? argument_id(L, 1) : 0};
    const char *name = is_id ? "" : luaL_checkstring(L, 1);
    tyd_bytes key = is_keyed ? key_at(L, 2) : tyd_text("");
    reference *self = lua_newuserdatauv(L, sizeof *self + strlen(name) + 1 + key.size, 0);
    *self = (reference){actor, is_keyed, key.size};
    memcpy(stpcpy(self->texts, name) + 1, key.data, key.size);
    push_kept(L, KEPT_REFERENCE);
    lua_setmetatable(L, -2);
    return 1;
}

int reference_equals(lua_State *L) {
    size_t size = lua_rawlen(L, 1);
    lua_pushboolean(L, has_kept_metatable(L, 1, KEPT_REFERENCE) &&
                           has_kept_metatable(L, 2, KEPT_REFERENCE) && size == lua_rawlen(L, 2) &&
                           memcmp(lua_touserdata(L, 1), lua_touserdata(L, 2), size) == 0);
    return 1;
}

tyd_target argument_target(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return (tyd_target){.actor = {argument_id(L, index)}};
    if (lua_type(L, index) == LUA_TSTRING)
        return (tyd_target){.actor = tyd_find(ctx_of(L), lua_tostring(L, index))};
    const reference *self = lua_touserdata(L, index);
    luaL_argexpected(L, self && has_kept_metatable(L, index, KEPT_REFERENCE), index, "an actor");
    if (self->is_keyed)
        return (tyd_target){.type = self->texts,
                            {self->texts + strlen(self->texts) + 1, self->key_size}};
    return (tyd_target){.actor = self->texts[0] ? tyd_find(ctx_of(L), self->texts) : self->actor};
}

const char *argument_target_name(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TSTRING) return lua_tostring(L, index);
    const reference *self = lua_touserdata(L, index);
    return self && self->texts[0] ? self->texts : NULL;
}

tyd_actor argument_actor(lua_State *L, int index) {
    tyd_target target = argument_target(L, index);
    if (target.type)
        status_check(L, tyd_actor_for(ctx_of(L), target.type, target.key, &target.actor),
                     target.type);
    return target.actor;
}

uint64_t argument_key(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TSTRING ? tyd_key_of(argument_bytes(L, index))
                                             : (uint64_t)luaL_optinteger(L, index, 0);
}

/* The gameplay library trusts the bodies of its own messages, and some have pointers. */
static void check_sendable(lua_State *L, uint16_t opcode) {
    if (opcode > TYD_OP_SAVE_UNIT && opcode < FIRST_SERVICE_OPCODE)
        vm_raise(L, "%d is the gameplay library's own, and only that may send it", opcode);
}

static uint16_t opcode_at(lua_State *L, int index) {
    lua_Integer opcode = luaL_checkinteger(L, index);
    luaL_argcheck(L, opcode > 0 && opcode <= UINT16_MAX, index, "it is no opcode");
    return (uint16_t)opcode;
}

uint16_t argument_opcode(lua_State *L, int index) {
    check_sendable(L, opcode_at(L, index));
    return opcode_at(L, index);
}

subject argument_subject(lua_State *L, int index, const lua_names *names, const char *what) {
    if (lua_type(L, index) == LUA_TNUMBER)
        return (subject){opcode_at(L, index), NULL, "a message of plain bytes"};
    const tyd_method *method = lua_names_need(L, names, luaL_checkstring(L, index), what);
    return (subject){method->opcode, method, method->name};
}

tyd_bytes argument_body(lua_State *L, int index, subject about) {
    check_sendable(L, about.opcode);
    if (lua_isnoneornil(L, index)) return TYD_NO_BODY;
    if (!about.method) {
        luaL_checktype(L, index, LUA_TSTRING);
        return argument_bytes(L, index);
    }
    const ProtobufCMessageDescriptor *request = about.method->request;
    return codec_encode(L, index, request ? request : descriptor_of_no_fields(), &run_of(L)->buffer,
                        0);
}

/* Only a type of the same module says what message it starts with. */
tyd_bytes argument_of_spawn(lua_State *L, const char *type) {
    struct run *run = run_of(L);
    for (size_t i = 0; i < run->build->type_count && lua_istable(L, -1); i++) {
        const struct lua_type *each = run->build->types[i];
        if (each->argument && strcmp(each->name, type) == 0)
            return codec_encode(L, -1, each->argument, &run->buffer, 0);
    }
    if (lua_type(L, -1) == LUA_TSTRING) return argument_bytes(L, -1);
    if (lua_isnil(L, -1)) return TYD_NO_BODY;
    vm_raise(
        L,
        "the argument of \"%s\" is a string, or a table if the type is this module's and names "
        "a message as its `argument`",
        type);
}
