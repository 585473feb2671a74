/* A client's own actor, which passes its queries on to boards that exist. To call any other would
 * leave a record in the store for each name that a client makes up. */
#include "common/callers.h"
#include "common/pace.h"
#include "module.h"
#include "storage.h"
#include "tickyard/leaderboard.tyd.h"

enum { KNOWN_MAX = 8, READS_BURST = 30, REQUEST_SIZE_MAX = 256 };
#define READ_PERIOD TYD_MS(100)

typedef struct {
    pace reads;
    uint32_t found;
    char known[KNOWN_MAX][TYD_NAME_MAX + 1]; /* the last that were found. No board ever goes */
} reader;

static tyd_status admit(tyd_ctx *ctx, reader *self, const char *board, tyd_client_info *caller) {
    TYD_TRY(caller_describe(ctx, caller));
    if (!pace_allows(&self->reads, ctx, READ_PERIOD, READS_BURST))
        return LEADERBOARD__REFUSAL__READING_RANKS_TOO_FAST;
    size_t size = strlen(board);
    if (size == 0 || size > TYD_NAME_MAX) return LEADERBOARD__REFUSAL__NO_SUCH_BOARD;
    for (size_t i = 0; i < KNOWN_MAX; i++) {
        if (strcmp(self->known[i], board) == 0) return TYD_OK;
    }
    tyd_status status = storage_find_board(ctx, board);
    if (status == TYD_OK) memcpy(self->known[self->found++ % KNOWN_MAX], board, size + 1);
    return status == TYD_NOT_FOUND ? LEADERBOARD__REFUSAL__NO_SUCH_BOARD : status;
}

/* The board has the same rpcs, so its reply is the client's. */
static tyd_status pass_on(tyd_ctx *ctx, const char *board, const ProtobufCMessage *query) {
    const tyd_msg *msg = tyd_message(ctx);
    tyd_bytes body, reply;
    TYD_TRY(tyd_encode(ctx, query, &body));
    TYD_TRY(tyd_call_to(ctx, BOARD_TYPE, tyd_text(board), msg->opcode, body, &reply));
    return tyd_reply(ctx, msg, reply);
}

static tyd_status top(tyd_ctx *ctx, void *state, const Leaderboard__TopQuery *query,
                      Leaderboard__Page *unused) {
    tyd_client_info caller;
    TYD_TRY(admit(ctx, state, query->board, &caller));
    return pass_on(ctx, query->board, &query->base);
}

static tyd_status ask_about_account(tyd_ctx *ctx, reader *self, Leaderboard__RankQuery query) {
    tyd_client_info caller;
    TYD_TRY(admit(ctx, self, query.board, &caller));
    if (!query.account[0]) query.account = caller.account;
    return pass_on(ctx, query.board, &query.base);
}

static tyd_status rank(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                       Leaderboard__Entry *unused) {
    return ask_about_account(ctx, state, *query);
}

static tyd_status neighbours(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                             Leaderboard__Page *unused) {
    return ask_about_account(ctx, state, *query);
}

#define FOR_CLIENTS .from_client = true, .awaits = true, .max_size = REQUEST_SIZE_MAX

const tyd_actor_def reader_actor = {
    .name = "leaderboard_reader",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(reader),
    .handlers =
        TYD_HANDLERS({LEADERBOARD_TOP(top), FOR_CLIENTS}, {LEADERBOARD_RANK(rank), FOR_CLIENTS},
                     {LEADERBOARD_NEIGHBOURS(neighbours), FOR_CLIENTS}),
};
