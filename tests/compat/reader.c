/* Lets a client read any key of the store and any keep of a release's module, and load a player. */
#include <tickyard/tickyard.h>

enum { OP_READ_KEY = 7100, OP_READ_KEEP, OP_LOAD_PLAYER, OP_DESCRIBE = 7006 };

/* The reply is the version, and then the value. */
static tyd_status read_key(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_entry entry;
    TYD_TRY(tyd_store_get(ctx, msg->body, &entry));
    char room[16 << 10];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&out, entry.version);
    tyd_write_bytes(&out, entry.value);
    return tyd_reply(ctx, msg, tyd_written(&out));
}

static tyd_status read_keep(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_bytes text;
    TYD_TRY(tyd_call_to(ctx, "keep", msg->body, OP_DESCRIBE, TYD_NO_BODY, &text));
    return tyd_reply(ctx, msg, text);
}

static tyd_status load_player(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_actor player;
    TYD_TRY(tyd_actor_for(ctx, "player", msg->body, &player));
    return tyd_reply_status(ctx, msg, tyd_drain(ctx, player, 0));
}

#define OPEN(code, handler)                                                           \
    {                                                                                 \
        .opcode = (code), .fn = (handler), .from_client = true, .before_login = true, \
        .awaits = true, .max_size = 64                                                \
    }

static const tyd_actor_def reader = {
    .name = "reader",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(OPEN(OP_READ_KEY, read_key), OPEN(OP_READ_KEEP, read_keep),
                             OPEN(OP_LOAD_PLAYER, load_player)),
};

TYD_MODULE(.name = "reader", .opcodes = TYD_OPCODES({7100, 7199}), .actors = TYD_ACTORS(&reader));
