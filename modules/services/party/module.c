/* The module, and the service that game code asks. That awaits only when the store has no room, so
 * a wave of logins does not queue behind each other's reads. */
#include <stdio.h>

#include "common/callers.h"
#include "companion.h"
#include "roster.h"

enum { OP_READ = 735 };

static tyd_status answer(tyd_ctx *ctx, tyd_request request, tyd_status status, tyd_bytes result) {
    tyd_entry entry;
    tyd_store_next(&result, &entry);
    return tyd_request_answer(ctx, request, status == TYD_NOT_FOUND ? TYD_OK : status, entry.value);
}

static tyd_status party_of(tyd_ctx *ctx, void *state, const Party__Person *who,
                           Party__Roster *reply) {
    if (!is_account(who->account)) return TYD_OK;
    char key[sizeof ROSTER_PREFIX + TYD_NAME_MAX];
    snprintf(key, sizeof key, ROSTER_PREFIX "%s", who->account);
    tyd_request request;
    TYD_TRY(tyd_request_keep(ctx, tyd_message(ctx), &request));
    tyd_store_def read = {.key = tyd_text(key), .reply_opcode = OP_READ, .tag = request.bits};
    tyd_status status = tyd_store_ask(ctx, &read);
    if (status == TYD_OK) return TYD_OK;
    tyd_bytes result = TYD_NO_BODY;
    if (status == TYD_LIMIT)
        status = tyd_store_call(ctx, &(tyd_store_def){.key = read.key}, &result);
    return answer(ctx, request, status, result);
}

static tyd_status on_read(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return answer(ctx, (tyd_request){msg->tag}, msg->status, msg->body);
}

static const tyd_actor_def service_actor = {
    .name = "party",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({PARTY_ADMIN_PARTY_OF(party_of), .awaits = true},
                             {.opcode = OP_READ, .fn = on_read}),
};

TYD_MODULE(.name = "party", .version = TYD_VERSION, .opcodes = TYD_OPCODES({700, 739}),
           .schemas = TYD_SCHEMAS(&tickyard_party_schema),
           .actors = TYD_ACTORS(&companion_actor, &service_actor),
           .settings = TYD_SETTINGS({"size", TYD_INTEGER, "5", 2, MEMBERS_MAX},
                                    {"leader_away_seconds", TYD_INTEGER, "60", 1, 31536000},
                                    {"away_seconds", TYD_INTEGER, "600", 1, 31536000}));
