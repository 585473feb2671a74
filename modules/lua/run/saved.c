/* Moves the fields of a saved message between C and Lua, one at a time, as bytes. */
#include "run/saved.h"

#include "persist/state.h"

static struct saved_message *message_of(const struct run *run) {
    return &record_of(run->ctx)->messages[run->ctx->handler->part];
}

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

/* Pushes the tables that it names, and then the one with the fields that are out, by name. */
static codec_keeping push_keeping(lua_State *L, struct run *run) {
    for (int slot = SLOT_SAVED_FIELDS; !run->has_saved_fields && slot <= SLOT_UNKNOWNS; slot++) {
        lua_newtable(L);
        set_slot(L, run, slot);
    }
    run->has_saved_fields = true;
    push_kept(L, KEPT_SAVED_PART);
    push_slot(L, run, SLOT_UNKNOWNS);
    push_slot(L, run, SLOT_SAVED_FIELDS);
    return (codec_keeping){lua_gettop(L) - 2, lua_gettop(L) - 1};
}

static bool is_table(const ProtobufCFieldDescriptor *field) {
    return field_is_list(field) || field->type == PROTOBUF_C_TYPE_MESSAGE;
}

/* A message that has only this field. */
static ProtobufCMessageDescriptor view_of(const struct run *run,
                                          const ProtobufCFieldDescriptor *field) {
    ProtobufCMessageDescriptor view = *run->type->def.saved;
    view.fields = field;
    view.n_fields = 1;
    return view;
}

/* Pushes what holds the bytes. */
static tyd_bytes push_stored(lua_State *L, const struct run *run,
                             const ProtobufCMessageDescriptor *view) {
    ProtobufCMessage *root = message_of(run)->root, whole = *root;
    const ProtobufCMessage part = {.descriptor = view};
    *root = part;
    size_t size = protobuf_c_message_get_packed_size(root);
    *root = whole;
    uint8_t *bytes = lua_newuserdatauv(L, size, 0);
    *root = part;
    protobuf_c_message_pack(root, bytes);
    *root = whole;
    return tyd_bytes_of(bytes, size);
}

static void *take_loose(void *message, size_t size) {
    return scratch_take(&((struct saved_message *)message)->loose, size);
}

static void keep_loose(void *message, void *memory) {}

static void store(lua_State *L, const struct run *run, const ProtobufCFieldDescriptor *field,
                  tyd_bytes bytes) {
    struct saved_message *message = message_of(run);
    ProtobufCMessage *fresh = protobuf_c_message_unpack(
        run->type->def.saved, &(ProtobufCAllocator){take_loose, keep_loose, message}, bytes.size,
        bytes.data);
    if (!fresh)
        vm_raise(L, "a handler may write 64 MiB to its saved state, and this has written more");
    size_t start = field->quantifier_offset;
    size_t end = field->offset + (field_is_in_oneof(field) ? sizeof(ProtobufCBinaryData)
                                  : field_is_list(field)   ? sizeof(void *)
                                                           : field_size(field));
    memcpy((char *)message->root + start, (char *)fresh + start, end - start);
    if (field->type < PROTOBUF_C_TYPE_STRING && !field_is_list(field))
        scratch_give_back(&message->loose, fresh, run->type->def.saved->sizeof_message);
}

/* From the top of the stack, where it stays. */
static void write_field(lua_State *L, struct run *run, const ProtobufCFieldDescriptor *field,
                        const codec_keeping *keeping) {
    ProtobufCMessageDescriptor view = view_of(run, field);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, field->name);
    tyd_bytes now = codec_encode(L, -1, &view, &run->saved_buffer, keeping),
              before = push_stored(L, run, &view);
    if (now.size != before.size || (now.size > 0 && memcmp(now.data, before.data, now.size) != 0))
        store(L, run, field, now);
    lua_pop(L, 2);
}

static void read_field(lua_State *L, const struct run *run, const ProtobufCFieldDescriptor *field,
                       const codec_keeping *keeping) {
    ProtobufCMessageDescriptor view = view_of(run, field);
    codec_decode(L, &view, push_stored(L, run, &view), keeping);
    lua_getfield(L, -1, field->name);
    lua_replace(L, -3);
    lua_pop(L, 1);
}

static void push_field(lua_State *L, struct run *run, const ProtobufCFieldDescriptor *field) {
    if (!is_table(field)) {
        read_field(L, run, field, NULL);
        return;
    }
    codec_keeping keeping = push_keeping(L, run);
    if (lua_getfield(L, -1, field->name) == LUA_TNIL) {
        lua_pop(L, 1);
        read_field(L, run, field, &keeping);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, field->name);
    }
    lua_replace(L, keeping.metatable);
    lua_settop(L, keeping.metatable);
}

static int refuse_stale(lua_State *L) {
    vm_raise(L, "this is part of the saved state of a handler that has ended, or of a transaction "
                "that was undone; read it from self.saved again, or keep a copy");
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
    if (!is_table(changed) && !field_is_in_oneof(changed)) {
        write_field(L, run, changed, NULL);
        return 0;
    }
    codec_keeping keeping = push_keeping(L, run);
    lua_pushvalue(L, 3);
    write_field(L, run, changed, &keeping);
    FOR_EACH_FIELD(descriptor) {
        if (field->quantifier_offset != changed->quantifier_offset) continue;
        if (field != changed && lua_isnil(L, 3)) continue;
        field == changed &&is_table(field) ? lua_pushvalue(L, 3) : lua_pushnil(L);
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
    if (!run->type->def.saved || !record_of(run->ctx) || !message_of(run)->root)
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
    codec_keeping keeping = push_keeping(L, run);
    FOR_EACH_FIELD(run->type->def.saved) {
        if (lua_getfield(L, -1, field->name) != LUA_TNIL) write_field(L, run, field, &keeping);
        lua_pop(L, 1);
    }
    lua_pop(L, 3);
}

/* Empties those among the table's values that came from the message. */
static void spoil_values(lua_State *L, unsigned depth) {
    luaL_checkstack(L, 4, NULL);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_istable(L, -1) && depth < 2 * MESSAGE_DEPTH_MAX &&
            has_kept_metatable(L, -1, KEPT_SAVED_PART)) {
            push_kept(L, KEPT_STALE);
            lua_setmetatable(L, -2);
            spoil_values(L, depth + 1);
        }
        lua_pushvalue(L, -2);
        lua_pushnil(L);
        lua_rawset(L, -5);
    }
}

void saved_forget(lua_State *L, struct run *run) {
    if (!run->has_saved_fields) return;
    push_slot(L, run, SLOT_SAVED_FIELDS);
    spoil_values(L, 0);
    lua_pop(L, 1);
}
