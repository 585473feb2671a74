/* The puppets. To lend a test a context, the simulation runs on a second thread until the handler
 * is reached, and waits there: the two threads never run at once. */
#include "stage.h"

#include <criterion/redirect.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

struct stage stage;

static struct {
    pthread_t thread;
    sem_t lent;
    sem_t returned;
    tyd_ctx *ctx;
} loan;

static tyd_status lend(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    loan.ctx = ctx;
    stage.lent = msg;
    sem_post(&loan.lent);
    sem_wait(&loan.returned);
    return TYD_OK;
}

static void *run_instant(void *unused) {
    tyd_sim_advance(stage.sim, 0);
    sem_post(&loan.lent);
    return NULL;
}

tyd_ctx *borrow_context(tyd_actor actor) {
    loan.ctx = NULL;
    sem_init(&loan.lent, 0, 0);
    sem_init(&loan.returned, 0, 0);
    OK(tyd_post(stage.runtime, actor, OP_LEND, TYD_NO_BODY));
    EXPECT(pthread_create(&loan.thread, NULL, run_instant, NULL), 0);
    sem_wait(&loan.lent);
    cr_assert(loan.ctx, "the actor did not run");
    return loan.ctx;
}

tyd_ctx *return_context(void) {
    sem_post(&loan.returned);
    pthread_join(loan.thread, NULL);
    return NULL;
}

static void write_down(tyd_ctx *ctx, entry new) {
    if ((stage.entries & (stage.entries - 1)) == 0) {
        entry *grown = realloc(stage.journal, (2 * stage.entries + 1) * sizeof new);
        if (!grown) abort();
        stage.journal = grown;
    }
    new.at = tyd_now(ctx);
    new.actor = tyd_self(ctx);
    stage.journal[stage.entries++] = new;
    if (stage.hook) stage.hook(ctx, &new);
}

static entry entry_for(const tyd_msg *msg) {
    entry new = {.opcode = msg->opcode, .msg = *msg};
    if (msg->body.size >= sizeof new.value) new.value = *(const int64_t *)msg->body.data;
    stage.body = msg->body.data;
    new.msg.body.data = NULL;
    return new;
}

static tyd_status note(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    write_down(ctx, entry_for(msg));
    return TYD_OK;
}

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    note(ctx, state, msg);
    return tyd_reply(ctx, msg, msg->body);
}

static tyd_status fail(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    note(ctx, state, msg);
    return (tyd_status)entry_for(msg).value;
}

static tyd_status keep(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    entry new = entry_for(msg);
    tyd_status status = tyd_request_keep(ctx, msg, &new.kept);
    write_down(ctx, new);
    return status;
}

static tyd_status follow_script(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    stage.lent = msg;
    tyd_status status = (*(script *const *)msg->body.data)(ctx);
    return status == TYD_OK ? tyd_reply(ctx, msg, TYD_NO_BODY) : status;
}

void run_script(tyd_actor actor, script *function) {
    OK(tyd_post(stage.runtime, actor, OP_SCRIPT, TYD_BODY(function)));
    advance_ms(0);
}

tyd_status say(tyd_ctx *ctx, int64_t value) {
    write_down(ctx, (entry){.opcode = SAID, .value = value});
    return TYD_OK;
}

void post(tyd_actor to, uint16_t opcode, int64_t value) {
    OK(tyd_post(stage.runtime, to, opcode, TYD_BODY(value)));
}

static tyd_status doze(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = tyd_sleep(ctx, TYD_MS(entry_for(msg).value));
    return status == TYD_OK ? echo(ctx, state, msg) : status;
}

static tyd_status die(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    *(int64_t *)state = -1; /* which a restart must undo */
    return tyd_fail(ctx, (tyd_status)entry_for(msg).value);
}

/* A puppet's state is the status that it starts with. */
static tyd_status on_start(tyd_ctx *ctx, void *state) {
    int64_t status = *(int64_t *)state;
    if (stage.notes_lives) write_down(ctx, (entry){.opcode = STARTED, .value = status});
    return (tyd_status)status;
}

static void on_stop(tyd_ctx *ctx, void *state) {
    if (stage.notes_lives) write_down(ctx, (entry){.opcode = STOPPED, .value = tyd_failure(ctx)});
}

static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    write_down(ctx, (entry){.opcode = NOTICE, .value = (int64_t)notice->count, .notice = *notice});
}

static void on_events_missed(tyd_ctx *ctx, void *state, tyd_topic topic, uint64_t count) {
    write_down(ctx, (entry){.opcode = MISSED, .value = (int64_t)count, .msg.tag = topic.key});
}

#define OPEN(op, function) \
    { .opcode = (op), .fn = (function), .from_client = true, .max_size = TYD_ANY_SIZE }
#define PUPPET_DEF(...)                                                                        \
    .state_size = sizeof(int64_t), .on_start = on_start, .on_stop = on_stop,                   \
    .on_undelivered = on_undelivered,                                                          \
    .handlers = TYD_HANDLERS({.opcode = OP_LEND, .fn = lend}, {.opcode = OP_NOTE, .fn = note}, \
                             {.opcode = OP_ECHO, .fn = echo}, {.opcode = OP_FAIL, .fn = fail}, \
                             {.opcode = OP_KEEP, .fn = keep}, {.opcode = OP_DIE, .fn = die},   \
                             {.opcode = OP_SCRIPT, .fn = follow_script, .awaits = true},       \
                             {.opcode = OP_DOZE, .fn = doze, .awaits = true},                  \
                             {.opcode = OP_NUMBER, .fn = note, .size = 8}, __VA_ARGS__)

static const tyd_actor_def types[] = {
    {.name = "puppet", .on_events_missed = on_events_missed, PUPPET_DEF()},
    {.name = "roomy", .mailbox = 200000, PUPPET_DEF()},
    {.name = "phoenix", .restarts = 3, PUPPET_DEF()},
    {.name = "patient", .start_awaits = true, .stop_awaits = true, PUPPET_DEF()},
    {.name = "director", .route = TYD_SERVICE, PUPPET_DEF(OPEN(OP_SERVICE_ECHO, echo))},
    {.name = "avatar", .route = TYD_BOUND, PUPPET_DEF(OPEN(OP_AVATAR_ECHO, echo))},
    {.name = "session",
     .route = TYD_PER_CLIENT,
     PUPPET_DEF(OPEN(OP_SESSION_ECHO, echo), OPEN(OP_SESSION_KEEP, keep),
                {.opcode = OP_SESSION_NUMBER, .fn = echo, .from_client = true, .size = 8},
                {.opcode = OP_SESSION_EMPTY, .fn = note, .from_client = true})},
};

/* Takes as many milliseconds as its input says, or fails with the negative as its status. Its
 * result is twice the input, followed by whatever came after that. */
static tyd_status twice(tyd_job *job, tyd_bytes input) {
    int64_t result[16] = {0};
    memcpy(result, input.data, input.size);
    stage.jobs_run++;
    if (result[0] < 0) return (tyd_status)-result[0];
    tyd_sim_spend(stage.sim, TYD_MS(result[0]));
    result[0] *= 2;
    return tyd_job_reply(job, tyd_bytes_of(result, input.size));
}

const tyd_module_def puppets =
    TYD_MODULE_DEF(.name = "puppets", .opcodes = TYD_OPCODES({1000, 1999}),
                   .exports = TYD_EXPORTS(TYD_WORK("twice", twice)),
                   .actors = TYD_ACTORS(&types[0], &types[1], &types[2], &types[3], &types[4],
                                        &types[5], &types[6]));

void build_stage(tyd_sim_def def) {
    tyd_error error;
    cr_assert_eq(tyd_sim_create(&def, &stage.sim, &error), TYD_OK, "%s", error.message);
    stage.runtime = tyd_sim_runtime(stage.sim);
    tyd_status status =
        tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &puppets}, &error);
    cr_assert_eq(status, TYD_OK, "%s", error.message);
}

void open_stage(tyd_sim_def def) {
    build_stage(def);
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

void open_logged_stage(tyd_sim_def def) {
    cr_redirect_stderr();
    open_stage(def);
}

void close_stage(void) {
    stage.hook = NULL;
    tyd_sim_destroy(stage.sim);
    free(stage.journal);
    stage = (struct stage){0};
}

tyd_actor spawn_on(uint32_t core, const char *type) {
    tyd_actor actor = {0};
    AS(stage.director) {
        OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = type, .place = TYD_ON_CORE, .core = core},
                     &actor));
    }
    return actor;
}

tyd_timer start_timer(tyd_ctx *ctx, tyd_timer_def def) {
    tyd_timer timer;
    if (!def.opcode) def.opcode = OP_NOTE;
    OK(tyd_timer_start(ctx, &def, &timer));
    return timer;
}

void expect_log(const char *text) {
    static char log[1 << 16];
    static size_t size;
    size += fread(log + size, 1, sizeof log - 1 - size, cr_get_redirected_stderr());
    clearerr(cr_get_redirected_stderr());
    cr_assert(strstr(log, text), "no \"%s\" in the log:\n%s", text, log);
}

void advance_ms(int64_t ms) {
    tyd_sim_advance(stage.sim, TYD_MS(ms));
}

uint64_t metric(const char *name) {
    int64_t value;
    OK(tyd_metric_read(stage.runtime, TYD_ALL_CORES, name, &value));
    return value;
}

void expect_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line) {
    if (actual == expected) return;
    cr_log_error("%s:%d: %s is %ld, not %ld", file, line, text, actual, expected);
    abort(); /* it may be on either thread, in a handler, or in a `.fini`, where an exit would pass
              */
}

void expect_journal(const int64_t rows[][3], size_t count) {
    for (size_t i = 0; i < count && i < stage.entries; i++) {
        const entry *got = &stage.journal[i];
        cr_assert(got->at == TYD_MS(rows[i][0]) && got->opcode == rows[i][1] &&
                      got->value == rows[i][2],
                  "entry %zu is {%g, %d, %ld}, not {%ld, %ld, %ld}", i, got->at / 1e6, got->opcode,
                  got->value, rows[i][0], rows[i][1], rows[i][2]);
    }
    EXPECT(stage.entries, count);
}
