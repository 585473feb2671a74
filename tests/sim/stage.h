/* A simulation with puppet actors, which a test moves by hand and which write down what they get.
 */
#pragma once

#include <criterion/criterion.h>
#include <string.h>
#include <tickyard/sim.h>
#include <tickyard/tickyard.h>

/* Bodies are one int64_t, or longer. Every handler but the first writes in the journal. */
enum {
    OP_LEND = 1000,
    OP_NOTE,
    OP_ECHO,                /* replies with the body */
    OP_FAIL,                /* returns the value as its status */
    OP_KEEP,                /* keeps the request */
    OP_NUMBER,              /* takes exactly one int64_t */
    OP_SCRIPT,              /* awaits: see RUN */
    OP_DOZE,                /* awaits: sleeps for as many milliseconds, and then echoes */
    OP_DIE,                 /* fails the actor, with the value as its status */
    OP_SESSION_ECHO = 1100, /* these are open to clients */
    OP_SESSION_KEEP,
    OP_SESSION_NUMBER,
    OP_SESSION_EMPTY,
    OP_SERVICE_ECHO,
    OP_AVATAR_ECHO,
    NOTICE = 2000, /* in the journal only; its value is the count */
    STARTED,
    STOPPED, /* its value is the status that it failed with */
    MISSED,  /* its value is the count */
    SAID,    /* by a script */
};

typedef struct {
    tyd_time at;
    tyd_actor actor;
    int opcode;
    int64_t value;
    tyd_msg msg; /* without its body's data */
    tyd_request kept;
    tyd_notice notice;
} entry;

extern struct stage {
    tyd_sim *sim;
    tyd_runtime *runtime;
    tyd_actor director; /* a service, on core 0 */
    entry *journal;
    size_t entries;
    size_t jobs_run;                               /* of the work "twice" */
    bool notes_lives;                              /* STARTED and STOPPED go in the journal */
    const tyd_msg *lent;                           /* the message that an AS block handles */
    const void *body;                              /* of the latest message */
    void (*hook)(tyd_ctx *ctx, const entry *last); /* runs after each entry */
} stage;

extern const tyd_module_def puppets;

/* Loads the puppets. Unless `open_stage` is used, the test starts the runtime. */
void build_stage(tyd_sim_def def);
void open_stage(tyd_sim_def def);
void close_stage(void);
#define OPEN_STAGE(...) open_stage((tyd_sim_def){.log_level = TYD_LOG_ERROR, __VA_ARGS__})

/* Runs the block, which opens a stage, with `core` at 0 and then at 1. */
#define ON_EACH_CORE for (uint32_t core = 0; core < 2; close_stage(), core++)

/* Keeps the log, which must then hold this text somewhere. */
void open_logged_stage(tyd_sim_def def);
void expect_log(const char *text);

/* Runs the block as one handler of the actor, with its `ctx`, then everything else at that instant.
 */
#define AS(actor) for (tyd_ctx *ctx = borrow_context(actor); ctx; ctx = return_context())
tyd_ctx *borrow_context(tyd_actor actor);
tyd_ctx *return_context(void);

/* Has the actor run a function in a handler that may await, and runs everything at that instant. */
typedef tyd_status script(tyd_ctx *ctx);
void run_script(tyd_actor actor, script *function);
#define RUN(actor, function) run_script(actor, function)
#define SCRIPT_BODY(function) tyd_bytes_of(&(script *){function}, sizeof(script *))

/* Writes a value in the journal, and returns TYD_OK. */
tyd_status say(tyd_ctx *ctx, int64_t value);

/* The types: "puppet", "roomy", "phoenix" with 3 restarts, and "patient", whose hooks may await. */
tyd_actor spawn_on(uint32_t core, const char *type);
#define PUPPET(core) spawn_on(core, "puppet")

/* Its opcode is OP_NOTE unless it has another. */
tyd_timer start_timer(tyd_ctx *ctx, tyd_timer_def def);
#define START(...) start_timer(ctx, (tyd_timer_def){__VA_ARGS__})
#define AT(ms) \
    { ms, OP_NOTE, 0 }

void advance_ms(int64_t ms);
uint64_t metric(const char *name);

void post(tyd_actor to, uint16_t opcode, int64_t value);

#define NUMBER(n) tyd_bytes_of(&(int64_t){n}, sizeof(int64_t))

/* Criterion reports every passed assertion to its runner, which is too slow for long loops. */
void expect_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line);
#define EXPECT(actual, expected) expect_equal(actual, expected, #actual, __FILE__, __LINE__)
#define OK(call) EXPECT(call, TYD_OK)

/* The journal holds just these, as {milliseconds, opcode, value}. */
#define EXPECT_JOURNAL(...)                           \
    expect_journal((const int64_t[][3]){__VA_ARGS__}, \
                   sizeof((const int64_t[][3]){__VA_ARGS__}) / sizeof(int64_t[3]))
void expect_journal(const int64_t rows[][3], size_t count);
