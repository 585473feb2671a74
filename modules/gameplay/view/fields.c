/* Splits messages into fields, and sets those on units. A list of fields has, for each, whether it
 * is the owner's alone, and its part's content with its size. */
#include "view/fields.h"

#include <protobuf-c/protobuf-c.h>
#include <stdlib.h>

#include "unit/orders.h"
#include "view/replica.h"

typedef struct {
    order head; /* its amount is the size of the list */
    uint8_t fields[];
} show_order;

typedef struct {
    struct part part;
    tyd_bytes content;
    size_t value_size;
} field;

static void write_field(tyd_writer *out, bool is_owners, tyd_bytes content) {
    tyd_write_u8(out, is_owners);
    write_sized(out, content);
}

void fields_write(const tyd_unit *unit, tyd_writer *out) {
    const struct replica *replica = replica_of(unit);
    for (size_t i = 0; replica && i < replica->parts.count; i++) {
        const struct part *each = &replica->parts.items[i];
        if (each->kind == PART_FIELD)
            write_field(out, each->is_owners, parts_content(&replica->parts, i));
    }
}

static field field_of(tyd_bytes content, bool is_owners) {
    tyd_reader reader = tyd_reader_of(content);
    uint64_t message = read_varint(&reader), number = read_varint(&reader);
    return (field){part_of(PART_FIELD, message << 32 | number, is_owners), content, reader.left};
}

static bool read_field(tyd_reader *entries, field *next) {
    if (entries->left == 0) return false;
    bool is_owners = tyd_read_u8(entries);
    *next = field_of(read_sized(entries), is_owners);
    return entries->status == TYD_OK;
}

static size_t value_size_of(const struct parts *parts, const struct part *part) {
    return field_of(parts_content(parts, (size_t)(part - parts->items)), false).value_size;
}

static tyd_status check_room(const struct parts *parts, tyd_bytes fields) {
    size_t count = 0, size = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].kind != PART_FIELD) continue;
        count++;
        size += value_size_of(parts, &parts->items[i]);
    }
    tyd_reader entries = tyd_reader_of(fields);
    for (field each; read_field(&entries, &each);) {
        const struct part *was = parts_find(parts, each.part.key);
        count += !was && each.value_size > 0;
        size += each.value_size - (was ? value_size_of(parts, was) : 0);
    }
    if (entries.status != TYD_OK) return TYD_INVALID;
    return count <= TYD_FIELDS_MAX && size <= TYD_FIELDS_SIZE_MAX ? TYD_OK : TYD_LIMIT;
}

tyd_status fields_set(tyd_ctx *ctx, tyd_unit *unit, tyd_bytes fields) {
    struct replica *replica = replica_need(ctx, unit);
    TYD_TRY(replica ? check_room(&replica->parts, fields) : TYD_NO_MEMORY);
    const struct viewed_zone *zone = viewed_zone_of(unit);
    replica->has_fields = true;
    replica_stir(ctx, unit);
    tyd_reader entries = tyd_reader_of(fields);
    for (field each; read_field(&entries, &each);) {
        if (each.value_size == 0 && !parts_find(&replica->parts, each.part.key)) continue;
        each.part.round = zone ? zone->round : EARLIEST_ROUND;
        if (!parts_set(&replica->parts, each.part, each.content)) return TYD_NO_MEMORY;
    }
    return TYD_OK;
}

static tyd_status show(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    return fields_set(ctx, unit,
                      tyd_bytes_of(((const show_order *)given)->fields, (size_t)given->amount));
}

tyd_status fields_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const order *given = msg->body.data;
    if ((size_t)given->amount != msg->body.size - sizeof *given) return TYD_BAD_SIZE;
    return order_obey(ctx, state, msg, show);
}

/* Writes the entries of a message that have this number. False if it is no message. */
static bool write_entries(tyd_writer *out, tyd_bytes message, uint32_t number) {
    tyd_reader reader = tyd_reader_of(message);
    while (reader.left > 0 && reader.status == TYD_OK) {
        const uint8_t *start = reader.at;
        uint64_t tag = read_varint(&reader);
        switch (tag & 7) {
        case PROTOBUF_C_WIRE_TYPE_VARINT: read_varint(&reader); break;
        case PROTOBUF_C_WIRE_TYPE_64BIT: tyd_read_u64(&reader); break;
        case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED: read_sized(&reader); break;
        case PROTOBUF_C_WIRE_TYPE_32BIT: tyd_read_u32(&reader); break;
        default: return false;
        }
        if (tag >> 3 == number)
            tyd_write_bytes(out, tyd_bytes_of(start, (size_t)(reader.at - start)));
    }
    return reader.status == TYD_OK;
}

static bool write_content(tyd_writer *out, const tyd_method *type, tyd_bytes message,
                          uint32_t number) {
    write_varint(out, type->opcode);
    write_varint(out, number);
    return write_entries(out, message, number);
}

/* Every field of the type is listed, so that one with no value is cleared. One that the type lacks
 * is left out, since nothing says who may see it. */
static bool write_list(tyd_writer *out, const tyd_method *type, tyd_bytes message) {
    for (size_t i = 0; i < type->request->n_fields; i++) {
        uint32_t number = type->request->fields[i].id;
        bool is_owners = false;
        for (size_t k = 0; k < type->owner_only.count; k++)
            is_owners |= type->owner_only.items[k] == number;
        tyd_writer measure = tyd_writer_of(NULL, 0);
        if (!write_content(&measure, type, message, number)) return false;
        tyd_write_u8(out, is_owners);
        write_varint(out, measure.size);
        write_content(out, type, message, number);
    }
    return true;
}

tyd_status tyd_unit_show_encoded(tyd_ctx *ctx, tyd_actor unit, const tyd_method *type,
                                 tyd_bytes message) {
    if (!type || !type->is_unit_fields) return TYD_INVALID;
    if (message.size > TYD_FIELDS_SIZE_MAX) return TYD_LIMIT;
    size_t room = message.size + (size_t)type->request->n_fields * 2 * VARINT_MAX;
    show_order *made = malloc(sizeof *made + room);
    if (!made) return TYD_NO_MEMORY;
    tyd_writer entries = tyd_writer_of(made->fields, room);
    tyd_status status = write_list(&entries, type, message) ? TYD_OK : TYD_INVALID;
    made->head = (order){.amount = (int64_t)entries.size};
    if (status == TYD_OK)
        status = order_give(ctx, unit, OP_SHOW, show, &made->head, sizeof *made + entries.size);
    free(made);
    return status;
}

tyd_status tyd_unit_show(tyd_ctx *ctx, tyd_actor unit, const tyd_method *type,
                         const void *message) {
    const ProtobufCMessage *given = message;
    if (!type || !given || given->descriptor != type->request) return TYD_INVALID;
    tyd_bytes encoded;
    TYD_TRY(tyd_encode(ctx, given, &encoded));
    return tyd_unit_show_encoded(ctx, unit, type, encoded);
}
