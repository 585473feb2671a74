/* Writes tables as a body, and refuses whatever that would lose or change. */
#include <math.h>
#include <stdlib.h>
#include <tickyard/message.h>

#include "codec/codec.h"
#include "codec/plain.h"
#include "common/spelling.h"
#include "common/utf8.h"

enum { VARINT_MAX = 10, ROOM_MIN = 256, SLOTS_FOR_LEVEL = 8 };

typedef struct {
    lua_State *L;
    codec_buffer *out;
    int parts;
    const codec_lineage *lineage;
    unsigned depth;
} encoding;

/* What is being written, for an error to name. */
typedef struct {
    const ProtobufCMessageDescriptor *message;
    const ProtobufCFieldDescriptor *field;
} place_in_message;

static void write_message(encoding *self, codec_lineage own);

static void fail(const encoding *self, place_in_message at, const char *format, ...) {
    vm_push_place(self->L);
    lua_pushfstring(self->L, "%s.%s ", at.message->name, at.field->name);
    va_list values;
    va_start(values, format);
    lua_pushvfstring(self->L, format, values);
    va_end(values);
    lua_concat(self->L, 3);
    lua_error(self->L);
}

static void expect(const encoding *self, place_in_message at, int type, const char *wanted) {
    if (LIKELY(lua_type(self->L, -1) == type)) return;
    fail(self, at, "takes %s, and not a %s", wanted, luaL_typename(self->L, -1));
}

static NOINLINE void grow(const encoding *self, size_t size) {
    codec_buffer *out = self->out;
    if (out->size + size > TYD_BODY_MAX) vm_raise(self->L, "a message is over 16 MiB");
    size_t room = MAX(2 * (out->size + size), ROOM_MIN);
    uint8_t *grown = realloc(out->data, MIN(room, TYD_BODY_MAX));
    if (!grown) vm_raise(self->L, "not enough memory");
    out->data = grown;
    out->room = MIN(room, TYD_BODY_MAX);
}

/* Where `size` more bytes can go. */
static uint8_t *room_for(const encoding *self, size_t size) {
    if (UNLIKELY(size > self->out->room - self->out->size)) grow(self, size);
    return self->out->data + self->out->size;
}

static size_t put_varint(uint8_t *to, uint64_t value) {
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) to[size++] = (uint8_t)(value | 0x80);
    to[size] = (uint8_t)value;
    return size + 1;
}

static void write_varint(const encoding *self, uint64_t value) {
    size_t size = put_varint(room_for(self, VARINT_MAX), value);
    self->out->size += size;
}

static void write_raw(const encoding *self, const void *bytes, size_t size) {
    if (size > 0) memcpy(room_for(self, size), bytes, size);
    self->out->size += size;
}

static void write_tag(const encoding *self, place_in_message at, unsigned wire_type) {
    write_varint(self, (uint64_t)at.field->id << WIRE_TYPE_BITS | wire_type);
}

/* A length is known only afterwards. It mostly fits the one byte that this leaves. */
static size_t open_length(const encoding *self, place_in_message at) {
    write_tag(self, at, WIRE_BYTES);
    write_varint(self, 0);
    return self->out->size;
}

static size_t close_length(const encoding *self, size_t start) {
    uint8_t length[VARINT_MAX];
    size_t size = self->out->size - start, extra = put_varint(length, size) - 1;
    room_for(self, extra);
    uint8_t *content = self->out->data + start;
    if (extra > 0) memmove(content + extra, content, size);
    memcpy(content - 1, length, extra + 1);
    self->out->size += extra;
    return size;
}

/* The functions below take their value from the top of the stack, and leave it there. */

static lua_Integer integer_within(const encoding *self, place_in_message at, lua_Integer min,
                                  lua_Integer max) {
    expect(self, at, LUA_TNUMBER, "an integer");
    int is_whole;
    lua_Integer value = lua_tointegerx(self->L, -1, &is_whole);
    if (!is_whole) fail(self, at, "takes an integer, and not %f", lua_tonumber(self->L, -1));
    if (value < min || value > max) fail(self, at, "takes %I to %I, and not %I", min, max, value);
    return value;
}

static lua_Integer enum_number(const encoding *self, place_in_message at) {
    if (lua_type(self->L, -1) == LUA_TNUMBER) return integer_within(self, at, INT32_MIN, INT32_MAX);
    expect(self, at, LUA_TSTRING, "the name of one of its enum's values");
    const ProtobufCEnumDescriptor *values = at.field->descriptor;
    spelling guess = {.typed = lua_tostring(self->L, -1)};
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value_by_name(values, guess.typed);
    if (known) return known->value;
    for (unsigned i = 0; i < values->n_values; i++)
        spelling_consider(&guess, values->values[i].name);
    fail(self, at, "has no value \"%s\"%s%s%s", guess.typed, SUGGESTION(guess, ""));
    return 0;
}

static uint64_t zigzag(lua_Integer value) {
    return (uint64_t)value << 1 ^ -(uint64_t)(value < 0);
}

static uint64_t real_bits(const encoding *self, place_in_message at) {
    expect(self, at, LUA_TNUMBER, "a number");
    union {
        double as_double;
        uint64_t wide;
        float as_float;
        uint32_t narrow;
    } value = {lua_tonumber(self->L, -1)};
    if (at.field->type == PROTOBUF_C_TYPE_DOUBLE) return value.wide;
    float narrowed = (float)value.as_double;
    if (isinf(narrowed) && !isinf(value.as_double))
        fail(self, at, "is a float, which can't hold %f", value.as_double);
    value.as_float = narrowed;
    return value.narrow;
}

static uint64_t number_bits(const encoding *self, place_in_message at) {
    switch (at.field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
    case PROTOBUF_C_TYPE_FLOAT: return real_bits(self, at);
    case PROTOBUF_C_TYPE_BOOL:
        expect(self, at, LUA_TBOOLEAN, "true or false");
        return (uint64_t)lua_toboolean(self->L, -1);
    case PROTOBUF_C_TYPE_ENUM: return (uint64_t)enum_number(self, at);
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SFIXED32: return (uint64_t)integer_within(self, at, INT32_MIN, INT32_MAX);
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32: return (uint64_t)integer_within(self, at, 0, UINT32_MAX);
    case PROTOBUF_C_TYPE_SINT32: return zigzag(integer_within(self, at, INT32_MIN, INT32_MAX));
    case PROTOBUF_C_TYPE_SINT64: return zigzag(integer_within(self, at, INT64_MIN, INT64_MAX));
    default: return (uint64_t)integer_within(self, at, INT64_MIN, INT64_MAX);
    }
}

static void write_number(const encoding *self, unsigned wire_type, uint64_t bits) {
    if (wire_type == WIRE_VARINT) {
        write_varint(self, bits);
        return;
    }
    uint8_t bytes[sizeof bits];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(bits >> 8 * i);
    write_raw(self, bytes, wire_type == WIRE_32 ? 4 : 8);
}

/* A saved message that is empty is left out too, since reading one that was left out makes it. */
static void write_value(encoding *self, place_in_message at, bool skips_zero) {
    unsigned wire_type = wire_type_of(at.field);
    if (at.field->type == PROTOBUF_C_TYPE_MESSAGE) {
        expect(self, at, LUA_TTABLE, "a table");
        size_t before = self->out->size, start = open_length(self, at);
        write_message(self, (codec_lineage){at.field->descriptor,
                                            field_is_list(at.field) ? NULL : self->lineage});
        bool is_empty = close_length(self, start) == 0;
        if (is_empty && skips_zero && self->parts && codec_fills_in(self->lineage, at.field))
            self->out->size = before;
    } else if (wire_type == WIRE_BYTES) {
        expect(self, at, LUA_TSTRING, "a string");
        size_t size;
        const char *bytes = lua_tolstring(self->L, -1, &size);
        if (at.field->type == PROTOBUF_C_TYPE_STRING && !utf8_is_text(bytes, size))
            fail(self, at, "takes UTF-8 with no zero byte");
        if (size == 0 && skips_zero) return;
        write_tag(self, at, WIRE_BYTES);
        write_varint(self, size);
        write_raw(self, bytes, size);
    } else {
        uint64_t bits = number_bits(self, at);
        if (bits == 0 && skips_zero) return;
        write_tag(self, at, wire_type);
        write_number(self, wire_type, bits);
    }
}

static size_t count_keys(lua_State *L) {
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) count++;
    return count;
}

static void write_list(encoding *self, place_in_message at) {
    lua_State *L = self->L;
    size_t count = count_keys(L);
    vm_spend(L, (int64_t)count);
    bool is_packed = count > 0 && at.field->flags & PROTOBUF_C_FIELD_FLAG_PACKED;
    size_t start = is_packed ? open_length(self, at) : 0;
    for (size_t i = 1; i <= count; i++) {
        if (lua_rawgeti(L, -1, (lua_Integer)i) == LUA_TNIL)
            fail(self, at, "takes a list with no gap and no other key, but has no item %d", (int)i);
        is_packed ? write_number(self, wire_type_of(at.field), number_bits(self, at))
                  : write_value(self, at, false);
        lua_pop(L, 1);
    }
    if (is_packed) close_length(self, start);
}

static int by_content(const void *left, const void *right) {
    const tyd_bytes *a = left, *b = right;
    int order = memcmp(a->data, b->data, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

/* Entries are sorted, so that equal maps have equal bytes. */
static void write_map(encoding *self, place_in_message at) {
    lua_State *L = self->L;
    const ProtobufCMessageDescriptor *entry = at.field->descriptor;
    size_t count = count_keys(L), first = self->out->size;
    if (count == 0) return;
    vm_spend(L, (int64_t)count);
    tyd_bytes *entries = lua_newuserdatauv(L, count * sizeof *entries, 0), *next = entries;
    for (lua_pushnil(L); lua_next(L, -3); lua_pop(L, 2)) {
        size_t before = self->out->size, start = open_length(self, at);
        lua_pushvalue(L, -2);
        write_value(self, (place_in_message){entry, &entry->fields[0]}, true);
        lua_insert(L, -2);
        write_value(self, (place_in_message){entry, &entry->fields[1]},
                    entry->fields[1].type != PROTOBUF_C_TYPE_MESSAGE);
        close_length(self, start);
        next++->size = self->out->size - before;
    }
    size_t size = self->out->size - first;
    uint8_t *copy = memcpy(lua_newuserdatauv(L, size, 0), self->out->data + first, size);
    for (size_t i = 0; i < count; copy += entries[i++].size) entries[i].data = copy;
    qsort(entries, count, sizeof *entries, by_content);
    self->out->size = first;
    for (size_t i = 0; i < count; i++) write_raw(self, entries[i].data, entries[i].size);
    lua_pop(L, 2);
}

/* It names the least, since the order of keys differs from run to run. */
static NOINLINE void refuse_stray_key(lua_State *L, const ProtobufCMessageDescriptor *descriptor) {
    const char *least = NULL;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            vm_raise(L, "%s takes its fields by name", descriptor->name);
        const char *key = lua_tostring(L, -2);
        if (!protobuf_c_message_descriptor_get_field_by_name(descriptor, key) &&
            (!least || strcmp(key, least) < 0))
            least = key;
    }
    if (least) codec_find_field(L, descriptor, least);
    vm_raise(L, "%s has a key with a zero byte in it", descriptor->name);
}

const ProtobufCFieldDescriptor *
codec_find_field(lua_State *L, const ProtobufCMessageDescriptor *descriptor, const char *name) {
    const ProtobufCFieldDescriptor *found =
        protobuf_c_message_descriptor_get_field_by_name(descriptor, name);
    if (found) return found;
    spelling guess = {.typed = name};
    FOR_EACH_FIELD(descriptor) spelling_consider(&guess, field->name);
    vm_raise(L, "%s has no field \"%s\"%s%s%s", descriptor->name, name, SUGGESTION(guess, ""));
}

static void check_oneof(const encoding *self, place_in_message at) {
    for (const ProtobufCFieldDescriptor *other = at.message->fields; other < at.field; other++) {
        if (other->quantifier_offset != at.field->quantifier_offset) continue;
        lua_pushstring(self->L, other->name);
        if (lua_rawget(self->L, -3) != LUA_TNIL)
            fail(self, at, "is in a oneof with %s; set one of the two to nil", other->name);
        lua_pop(self->L, 1);
    }
}

static void write_field(encoding *self, place_in_message at) {
    if (field_is_in_oneof(at.field)) check_oneof(self, at);
    if (!field_is_list(at.field)) {
        write_value(self, at,
                    at.field->label == PROTOBUF_C_LABEL_NONE && !field_is_in_oneof(at.field));
        return;
    }
    expect(self, at, LUA_TTABLE, field_is_map(at.field) ? "a table" : "a list");
    plain_replace(self->L, NULL, self->parts);
    (field_is_map(at.field) ? write_map : write_list)(self, at);
}

static void write_unknown_fields(const encoding *self) {
    size_t size = 0;
    lua_pushvalue(self->L, -1);
    lua_rawget(self->L, self->parts);
    const char *bytes = lua_tolstring(self->L, -1, &size);
    write_raw(self, bytes, size);
    lua_pop(self->L, 1);
}

static void write_message(encoding *self, codec_lineage own) {
    lua_State *L = self->L;
    const ProtobufCMessageDescriptor *descriptor = own.descriptor;
    const codec_lineage *outer = self->lineage;
    if (++self->depth > MESSAGE_DEPTH_MAX)
        vm_raise(L, "%s nests over 32 deep, or is inside itself", descriptor->name);
    if (self->depth > 1) vm_spend(L, descriptor->n_fields);
    luaL_checkstack(L, SLOTS_FOR_LEVEL, NULL);
    plain_replace(L, descriptor, self->parts);
    self->lineage = &own;
    size_t found = 0;
    FOR_EACH_FIELD(descriptor) {
        lua_pushstring(L, field->name);
        if (lua_rawget(L, -2) != LUA_TNIL) {
            write_field(self, (place_in_message){descriptor, field});
            found++;
        }
        lua_pop(L, 1);
    }
    if (UNLIKELY(count_keys(L) != found)) refuse_stray_key(L, descriptor);
    if (self->parts) write_unknown_fields(self);
    self->lineage = outer;
    self->depth--;
}

tyd_bytes codec_encode(lua_State *L, int index, const ProtobufCMessageDescriptor *descriptor,
                       codec_buffer *buffer, int parts) {
    int type = lua_type(L, index);
    if (type == LUA_TNONE || type == LUA_TNIL) return TYD_NO_BODY;
    if (type != LUA_TTABLE)
        vm_raise(L, "%s is a table, and not a %s", descriptor->name, lua_typename(L, type));
    encoding self = {L, buffer, parts, .depth = 0};
    buffer->size = 0;
    lua_pushvalue(L, index);
    write_message(&self, (codec_lineage){descriptor, NULL});
    lua_pop(L, 1);
    return tyd_bytes_of(buffer->data, buffer->size);
}
