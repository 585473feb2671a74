/* Moves the fields of a saved message between C and Lua, one at a time, as bytes. */
#include "run/saved.h"

#include "codec/plain.h"
#include "run/saved_bytes.h"

static void push_slot(lua_State *L, const struct run *run, int slot) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->slots);
    lua_rawgeti(L, -1, slot);
    lua_remove(L, -2);
}

/* Takes the value on the top of the stack. */
static void set_slot(lua_State *L, const struct run *run, int slot) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->slots);
    lua_insert(L, -2);
    lua_rawseti(L, -2, slot);
    lua_pop(L, 1);
}

/* Pushes the codec's table of parts, whose index it gives, and then the fields that are out. */
static int push_fields(lua_State *L, struct run *run) {
    for (int slot = SLOT_SAVED_FIELDS; !run->has_saved_fields && slot <= SLOT_SAVED_PARTS; slot++) {
        lua_newtable(L);
        set_slot(L, run, slot);
    }
    run->has_saved_fields = true;
    push_slot(L, run, SLOT_SAVED_PARTS);
    push_slot(L, run, SLOT_SAVED_FIELDS);
    return lua_gettop(L) - 1;
}

/* A long text is kept too, or a loop over it would copy it each time. */
static bool is_kept_out(const ProtobufCFieldDescriptor *field) {
    return field_is_list(field) || field->type >= PROTOBUF_C_TYPE_STRING;
}

/* Encodes the value on the top of the stack. False if the message has just that already. */
static bool encode_if_changed(lua_State *L, struct run *run, const ProtobufCFieldDescriptor *field,
                              int parts, tyd_bytes *now) {
    ProtobufCMessageDescriptor view = saved_bytes_view(run, field);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, field->name);
    *now = codec_encode(L, -1, &view, &run->saved_buffer, parts);
    tyd_bytes before = saved_bytes_push(L, run, &view);
    bool differs = now->size != before.size ||
                   (now->size > 0 && memcmp(now->data, before.data, now->size) != 0);
    lua_pop(L, 2);
    return differs;
}

/* It takes a field's address and its value, and raises an error if that does not encode. */
static int has_changed(lua_State *L) {
    struct run *run = run_of(L);
    int parts = push_fields(L, run);
    lua_pushvalue(L, 2);
    lua_pushboolean(L, encode_if_changed(L, run, lua_touserdata(L, 1), parts, &(tyd_bytes){0}));
    return 1;
}

/* Pushes what has_changed gives for the value on the top of the stack, or its error. */
static int try_has_changed(lua_State *L, const ProtobufCFieldDescriptor *field) {
    lua_pushcfunction(L, has_changed);
    lua_pushlightuserdata(L, (void *)field);
    lua_pushvalue(L, -3);
    return lua_pcall(L, 2, 1, 0);
}

/* The codec's own error may quote the value, and errors reach the log and the console. */
static void check_secret(lua_State *L, const struct run *run,
                         const ProtobufCFieldDescriptor *field) {
    if (try_has_changed(L, field) != LUA_OK)
        vm_raise(L, "%s.%s can't take this value, which is hidden as the field is secret",
                 run->type->def.saved->name, field->name);
    lua_pop(L, 1);
}

static void write_field(lua_State *L, struct run *run, const ProtobufCFieldDescriptor *field,
                        int parts) {
    tyd_bytes now;
    if (saved_part_is_secret(&run->type->def, field)) check_secret(L, run, field);
    if (!encode_if_changed(L, run, field, parts, &now)) return;
    if (run->only_reads) vm_raise(L, "%s can't change self.saved", run->function);
    saved_bytes_store(L, run, field, now);
}

static void read_field(lua_State *L, const struct run *run, const ProtobufCFieldDescriptor *field,
                       int parts) {
    ProtobufCMessageDescriptor view = saved_bytes_view(run, field);
    codec_decode(L, &view, saved_bytes_push(L, run, &view), parts);
    lua_getfield(L, -1, field->name);
    lua_replace(L, -3);
    lua_pop(L, 1);
}

static void push_field(lua_State *L, struct run *run, const ProtobufCFieldDescriptor *field) {
    if (!is_kept_out(field)) {
        read_field(L, run, field, 0);
        return;
    }
    int parts = push_fields(L, run);
    if (lua_getfield(L, -1, field->name) == LUA_TNIL) {
        lua_pop(L, 1);
        read_field(L, run, field, parts);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, field->name);
    }
    lua_replace(L, parts);
    lua_settop(L, parts);
}

static int refuse_stale(lua_State *L) {
    vm_raise(L, "this is part of the saved state of a handler that has ended, or of a transaction "
                "that was undone; read it from self.saved again, or keep a tickyard.copy");
}

static struct run *owner_of_first(lua_State *L) {
    struct run *run = run_of(L);
    if (lua_topointer(L, 1) != run->saved) refuse_stale(L);
    return run;
}

static int index_saved(lua_State *L) {
    struct run *run = owner_of_first(L);
    push_field(L, run, codec_find_field(L, run->type->def.saved, luaL_checkstring(L, 2)));
    return 1;
}

static int assign_saved(lua_State *L) {
    struct run *run = owner_of_first(L);
    const ProtobufCMessageDescriptor *descriptor = run->type->def.saved;
    const ProtobufCFieldDescriptor *changed =
        codec_find_field(L, descriptor, luaL_checkstring(L, 2));
    if (!is_kept_out(changed) && !field_is_in_oneof(changed)) {
        write_field(L, run, changed, 0);
        return 0;
    }
    int parts = push_fields(L, run);
    lua_pushvalue(L, 3);
    write_field(L, run, changed, parts);
    FOR_EACH_FIELD(descriptor) {
        if (field->quantifier_offset != changed->quantifier_offset) continue;
        if (field != changed && lua_isnil(L, 3)) continue;
        bool stays_out = field == changed && is_kept_out(field);
        stays_out ? lua_pushvalue(L, 3) : lua_pushnil(L);
        lua_setfield(L, -3, field->name);
    }
    return 0;
}

static int make_plain(lua_State *L) {
    struct run *run = owner_of_first(L);
    lua_createtable(L, 0, (int)run->type->def.saved->n_fields);
    FOR_EACH_FIELD(run->type->def.saved) {
        push_field(L, run, field);
        lua_setfield(L, -2, field->name);
    }
    return 1;
}

static int next_field(lua_State *L) {
    struct run *run = owner_of_first(L);
    const ProtobufCMessageDescriptor *descriptor = run->type->def.saved;
    const ProtobufCFieldDescriptor *last =
        lua_isnoneornil(L, 2) ? NULL : codec_find_field(L, descriptor, luaL_checkstring(L, 2));
    FOR_EACH_FIELD(descriptor) {
        if (last && field <= last) continue;
        lua_settop(L, 2);
        lua_pushstring(L, field->name);
        push_field(L, run, field);
        if (!lua_isnil(L, -1)) return 2;
    }
    return 0;
}

static int list_fields(lua_State *L) {
    lua_pushcfunction(L, next_field);
    lua_pushvalue(L, 1);
    return 2;
}

static void fill_metatable(lua_State *L, kept_table which, const luaL_Reg *functions,
                           lua_CFunction plain) {
    push_kept(L, which);
    luaL_setfuncs(L, functions, 0);
    lua_pushcfunction(L, plain);
    lua_rawsetp(L, -2, &codec_stand_in);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}

void saved_open(lua_State *L) {
    static const luaL_Reg whole[] = {
        {"__index", index_saved}, {"__newindex", assign_saved}, {"__pairs", list_fields}, {0}};
    static const luaL_Reg stale[] = {{"__index", refuse_stale},
                                     {"__newindex", refuse_stale},
                                     {"__len", refuse_stale},
                                     {"__pairs", refuse_stale},
                                     {0}};
    fill_metatable(L, KEPT_SAVED, whole, make_plain);
    fill_metatable(L, KEPT_STALE, stale, refuse_stale);
}

void saved_push(lua_State *L, struct run *run) {
    if (!run->type->def.saved || !record_of(run->ctx) || !saved_bytes_message(run)->root)
        vm_raise(L, "the type \"%s\" saves nothing; give it a message as `saved`", run->type->name);
    if (run->saved) {
        push_slot(L, run, SLOT_SAVED);
        return;
    }
    lua_newtable(L);
    push_kept(L, KEPT_SAVED);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    set_slot(L, run, SLOT_SAVED);
    run->saved = lua_topointer(L, -1);
}

void saved_write_back(lua_State *L, struct run *run) {
    if (!run->has_saved_fields) return;
    int parts = push_fields(L, run);
    FOR_EACH_FIELD(run->type->def.saved) {
        if (lua_getfield(L, -1, field->name) == LUA_TTABLE) write_field(L, run, field, parts);
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}

/* Whether the value on the top of the stack has come from the message. After this it has not. */
static bool take_as_part(lua_State *L, int parts) {
    if (!lua_istable(L, -1)) return false;
    lua_pushvalue(L, -1);
    bool is_part = lua_rawget(L, parts) != LUA_TNIL;
    lua_pop(L, 1);
    if (!is_part) return false;
    lua_pushvalue(L, -1);
    lua_pushnil(L);
    lua_rawset(L, parts);
    return true;
}

/* Empties that value if so, with all such that are in it. */
static void spoil(lua_State *L, int parts, unsigned depth) {
    if (depth > 2 * MESSAGE_DEPTH_MAX || !take_as_part(L, parts)) return;
    luaL_checkstack(L, 5, NULL);
    push_kept(L, KEPT_STALE);
    lua_setmetatable(L, -2);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        spoil(L, parts, depth + 1);
        lua_pushvalue(L, -2);
        lua_pushnil(L);
        lua_rawset(L, -5);
    }
}

static bool is_still_right(lua_State *L, const ProtobufCFieldDescriptor *field) {
    bool is_right = try_has_changed(L, field) == LUA_OK && !lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_right;
}

void saved_forget(lua_State *L, struct run *run, bool only_undone) {
    if (!run->has_saved_fields) return;
    int parts = push_fields(L, run);
    FOR_EACH_FIELD(run->type->def.saved) {
        if (lua_getfield(L, -1, field->name) != LUA_TNIL &&
            !(only_undone && is_still_right(L, field))) {
            spoil(L, parts, 0);
            lua_pushnil(L);
            lua_setfield(L, -3, field->name);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}
