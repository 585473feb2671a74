/* A client's body for a typed handler. */
#include "forge.tyd.h"
#include "fuzz.h"
#include "town.tyd.h"
#include "typed/decode.h"
#include "typed/encode.h"

/* Bytes of memory for each of the body's, and for any body. */
enum { GROWTH_MAX = 512, MEMORY_MIN = 2048 };

static tyd_bytes pack(struct scratch *memory, const ProtobufCMessage *message) {
    uint8_t *bytes = scratch_take(memory, protobuf_c_message_get_packed_size(message));
    return tyd_bytes_of(bytes, protobuf_c_message_pack(message, bytes));
}

static tyd_bytes decode_and_encode(struct scratch *memory, const ProtobufCMessageDescriptor *kind,
                                   tyd_bytes body) {
    message_fault fault;
    const ProtobufCMessage *message = message_decode(memory, kind, body, true, &fault);
    CHECK(!message == (fault.cause != NULL));
    tyd_bytes encoded = {0};
    if (!message) return encoded;
    CHECK(protobuf_c_message_check(message));
    /* The gaps that are filled at the greatest depth take it one past that. */
    if (message_encode(memory, message, (dead_memory){0}, &encoded, &fault) != TYD_OK)
        CHECK(strstr(fault.cause, "deep"));
    CHECK(!encoded.data || bytes_equal(encoded, pack(memory, message)));
    return encoded;
}

/* What protobuf-c makes of a body, with its unknown fields gone, is what is read here. */
static void compare_readers(const ProtobufCMessageDescriptor *kind, tyd_bytes body) {
    struct scratch memory = {0};
    message_fault fault;
    const ProtobufCMessage *ours = message_read(&memory, kind, body, false, &fault);
    ProtobufCMessage *theirs =
        ours ? protobuf_c_message_unpack(kind, NULL, body.size, body.data) : NULL;
    if (theirs) {
        tyd_bytes packed = pack(&memory, theirs);
        const ProtobufCMessage *again = message_read(&memory, kind, packed, false, &fault);
        CHECK(again && bytes_equal(pack(&memory, ours), pack(&memory, again)));
    }
    protobuf_c_message_free_unpacked(theirs, NULL);
    scratch_free(&memory);
}

/* What is accepted can be sent on, and is then accepted as the same. */
static void run(tyd_bytes input) {
    const ProtobufCMessageDescriptor *kinds[] = {&order__descriptor, &smithy__v1__blade__descriptor,
                                                 &numbers__descriptor};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        compare_readers(kinds[i], input);
        struct scratch memory = {0};
        tyd_bytes first = decode_and_encode(&memory, kinds[i], input);
        CHECK(memory.taken <= MEMORY_MIN + GROWTH_MAX * input.size);
        if (first.data) CHECK(bytes_equal(first, decode_and_encode(&memory, kinds[i], first)));
        scratch_free(&memory);
    }
}

static void sow(void) {
    add_seed(LITERAL("\x08\x01\x12\x03h\xc3\xa9\x1a\x05\x0d\0\0\x80\x3f\x30\x07\x3a\x02\x01\0"));
    add_seed(LITERAL("\x22\x0a\x12\x08\0\0\0\0\0\0\xf0\x3f\x2a\x04\x2a\x02\x2a\0\x42\x01\xff"));
    add_seed(LITERAL("\x0a\x01z\x10\x07\x1a\x02\x01\x02\x22\x03\x0a\x01w\x2a\x03\x0a\x01k\x30\x01"
                     "\xa2\x01\x01n\xaa\x01\x03\x0a\x01i\x48\x09\xf8\x07\x01"));
}

const fuzz_target typed_target = {"typed", 1024, .sow = sow, .run = run};
