/* Reads a body into tables. */
#include <tickyard/body.h>

#include "codec/codec.h"

enum { FIELDS_IN_MASK = 64, SLOTS_FOR_LEVEL = 8 };

/* A message that is being read. */
typedef struct {
    lua_State *L;
    int parts;
    codec_lineage lineage;
    unsigned depth;
} level;

static void push_message(const level *self, tyd_bytes body);

static void fail(const level *self) {
    luaL_error(self->L, "a body does not decode as %s", self->lineage.descriptor->name);
}

static uint64_t read_varint(const level *self, tyd_reader *from) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && from->left > 0; shift += 7) {
        uint8_t byte = *from->at++;
        from->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    fail(self);
    return 0;
}

static tyd_bytes read_bytes(const level *self, tyd_reader *from, uint64_t size) {
    tyd_bytes bytes = tyd_read_bytes(from, size);
    if (from->status != TYD_OK) fail(self);
    return bytes;
}

static uint64_t read_number(const level *self, tyd_reader *from, unsigned wire_type) {
    if (wire_type == WIRE_VARINT) return read_varint(self, from);
    if (wire_type != WIRE_32 && wire_type != WIRE_64) fail(self);
    tyd_bytes bytes = read_bytes(self, from, wire_type == WIRE_32 ? 4 : 8);
    uint64_t value = 0;
    while (bytes.size > 0) value = value << 8 | ((const uint8_t *)bytes.data)[--bytes.size];
    return value;
}

static void push_number(lua_State *L, const ProtobufCFieldDescriptor *field, uint64_t bits) {
    union {
        uint64_t wide;
        uint32_t narrow;
        double as_double;
        float as_float;
    } value = {bits};
    const ProtobufCEnumValue *known;
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE: lua_pushnumber(L, value.as_double); return;
    case PROTOBUF_C_TYPE_FLOAT:
        value.narrow = (uint32_t)bits;
        lua_pushnumber(L, value.as_float);
        return;
    case PROTOBUF_C_TYPE_BOOL: lua_pushboolean(L, bits != 0); return;
    case PROTOBUF_C_TYPE_ENUM:
        known = protobuf_c_enum_descriptor_get_value(field->descriptor, (int32_t)bits);
        known ? (void)lua_pushstring(L, known->name) : lua_pushinteger(L, (int32_t)bits);
        return;
    case PROTOBUF_C_TYPE_SINT32: bits = (uint32_t)bits; /* fall through */
    case PROTOBUF_C_TYPE_SINT64: bits = bits >> 1 ^ -(bits & 1); break;
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SFIXED32: bits = (uint64_t)(int32_t)bits; break;
    case PROTOBUF_C_TYPE_UINT32: bits = (uint32_t)bits; break;
    default: break;
    }
    lua_pushinteger(L, (lua_Integer)bits);
}

static void push_table(const level *self, int fields) {
    lua_createtable(self->L, 0, fields);
    if (!self->parts) return;
    lua_pushvalue(self->L, -1);
    lua_pushboolean(self->L, true);
    lua_rawset(self->L, self->parts);
}

static void push_content(const level *self, const ProtobufCFieldDescriptor *field,
                         tyd_bytes bytes) {
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
        lua_pushlstring(self->L, bytes.data, bytes.size);
        return;
    }
    level inner = {self->L,
                   self->parts,
                   {field->descriptor, field_is_list(field) ? NULL : &self->lineage},
                   self->depth + 1};
    push_message(&inner, bytes);
}

static void push_value(const level *self, const ProtobufCFieldDescriptor *field, tyd_reader *from) {
    unsigned wire_type = wire_type_of(field);
    if (wire_type == WIRE_BYTES) {
        push_content(self, field, read_bytes(self, from, read_varint(self, from)));
    } else {
        push_number(self->L, field, read_number(self, from, wire_type));
    }
}

/* These take the message's table from the top of the stack, and leave it there. */

static void add_items(const level *self, const ProtobufCFieldDescriptor *field, tyd_reader *from,
                      bool is_packed) {
    lua_State *L = self->L;
    if (lua_getfield(L, -1, field->name) == LUA_TNIL) {
        lua_pop(L, 1);
        push_table(self, 0);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, field->name);
    }
    lua_Integer count = (lua_Integer)lua_rawlen(L, -1);
    if (is_packed) {
        tyd_reader items = tyd_reader_of(read_bytes(self, from, read_varint(self, from)));
        for (; items.left > 0; lua_rawseti(L, -2, ++count)) push_value(self, field, &items);
    } else if (field_is_map(field)) {
        push_value(self, field, from);
        lua_getfield(L, -1, "key");
        lua_getfield(L, -2, "value");
        lua_rawset(L, -4);
        lua_pop(L, 1);
    } else {
        push_value(self, field, from);
        lua_rawseti(L, -2, count + 1);
    }
    lua_pop(L, 1);
}

static void clear_oneof(const level *self, const ProtobufCFieldDescriptor *member) {
    FOR_EACH_FIELD(self->lineage.descriptor) {
        if (field->quantifier_offset != member->quantifier_offset) continue;
        lua_pushnil(self->L);
        lua_setfield(self->L, -2, field->name);
    }
}

static void take_field(const level *self, const ProtobufCFieldDescriptor *field, tyd_reader *from,
                       unsigned wire_type) {
    bool is_packed = wire_type != wire_type_of(field);
    if (is_packed && !(wire_type == WIRE_BYTES && field_is_list(field))) fail(self);
    if (field_is_list(field)) {
        add_items(self, field, from, is_packed);
        return;
    }
    if (field_is_in_oneof(field)) clear_oneof(self, field);
    push_value(self, field, from);
    lua_setfield(self->L, -2, field->name);
}

/* A later build has saved it, and may be put back. */
static void take_unknown(const level *self, const uint8_t *start, tyd_reader *from,
                         unsigned wire_type) {
    lua_State *L = self->L;
    if (wire_type == WIRE_BYTES) {
        read_bytes(self, from, read_varint(self, from));
    } else {
        read_number(self, from, wire_type);
    }
    if (!self->parts) return;
    lua_pushvalue(L, -1);
    lua_pushvalue(L, -1);
    bool has_earlier = lua_rawget(L, self->parts) == LUA_TSTRING;
    if (!has_earlier) lua_pop(L, 1);
    lua_pushlstring(L, (const char *)start, (size_t)(from->at - start));
    lua_concat(L, 1 + has_earlier);
    lua_rawset(L, self->parts);
}

static void set_default(const level *self, const ProtobufCFieldDescriptor *field) {
    bool is_entry = descriptor_is_map_entry(self->lineage.descriptor);
    if (field_is_list(field)) {
        push_table(self, 0);
    } else if (!is_entry &&
               (field->type == PROTOBUF_C_TYPE_MESSAGE ? !codec_fills_in(&self->lineage, field)
                                                       : field_may_be_nil(field))) {
        return;
    } else if (wire_type_of(field) == WIRE_BYTES) {
        push_content(self, field, TYD_NO_BODY);
    } else {
        push_number(self->L, field, 0);
    }
    lua_setfield(self->L, -2, field->name);
}

static const ProtobufCFieldDescriptor *find_field(const level *self, uint64_t number) {
    const ProtobufCMessageDescriptor *descriptor = self->lineage.descriptor;
    if (number - 1 < descriptor->n_fields && descriptor->fields[number - 1].id == number)
        return &descriptor->fields[number - 1];
    FOR_EACH_FIELD(descriptor) {
        if (field->id == number) return field;
    }
    return NULL;
}

static bool has_field(const level *self, size_t index, uint64_t seen) {
    if (index < FIELDS_IN_MASK) return seen >> index & 1;
    bool is_there =
        lua_getfield(self->L, -1, self->lineage.descriptor->fields[index].name) != LUA_TNIL;
    lua_pop(self->L, 1);
    return is_there;
}

static void push_message(const level *self, tyd_bytes body) {
    const ProtobufCMessageDescriptor *descriptor = self->lineage.descriptor;
    if (self->depth > MESSAGE_DEPTH_MAX) fail(self);
    if (self->depth > 1) vm_spend(self->L, descriptor->n_fields);
    luaL_checkstack(self->L, SLOTS_FOR_LEVEL, NULL);
    push_table(self, (int)descriptor->n_fields);
    uint64_t seen = 0;
    for (tyd_reader from = tyd_reader_of(body); from.left > 0;) {
        const uint8_t *start = from.at;
        uint64_t tag = read_varint(self, &from);
        unsigned wire_type = tag % (1 << WIRE_TYPE_BITS);
        const ProtobufCFieldDescriptor *field = find_field(self, tag >> WIRE_TYPE_BITS);
        if (!field) {
            take_unknown(self, start, &from, wire_type);
            continue;
        }
        bool is_single_message = field->type == PROTOBUF_C_TYPE_MESSAGE && !field_is_list(field);
        if (is_single_message && has_field(self, (size_t)(field - descriptor->fields), seen))
            fail(self); /* as C's handlers do */
        take_field(self, field, &from, wire_type);
        if (field - descriptor->fields < FIELDS_IN_MASK)
            seen |= UINT64_C(1) << (field - descriptor->fields);
    }
    for (size_t i = 0; i < descriptor->n_fields; i++) {
        if (!has_field(self, i, seen)) set_default(self, &descriptor->fields[i]);
    }
}

void codec_decode(lua_State *L, const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                  int parts) {
    push_message(&(level){L, parts, {descriptor, NULL}, 1}, body);
}
