/* A module: one descriptor that declares everything a piece of game code offers. */
#ifndef TICKYARD_MODULE_H
#define TICKYARD_MODULE_H

#include <tickyard/actor.h>

/* Inclusive. 0-99 are the runtime's, 100-299 the examples', 300-599 the gameplay library's, and
 * 600-999 the services'. */
typedef struct tyd_opcode_range {
    uint16_t first;
    uint16_t last;
} tyd_opcode_range;

/* Something that other code finds by name. `kind` says what struct `value` points to. */
typedef struct tyd_export_def {
    const char *kind;
    const char *name; /* unique within the kind, among all modules */
    const void *value;
    size_t size; /* of *value */
} tyd_export_def;

/* Says whether a reload may replace an export of some kind with `later`, or add it if `earlier` is
 * NULL. If not, it returns TYD_CONFLICT and writes why. It runs on the thread that reloads. */
typedef tyd_status tyd_export_guard_fn(const tyd_export_def *earlier, const tyd_export_def *later,
                                       tyd_error *error);

typedef struct tyd_export_guard_def {
    tyd_export_guard_fn *fn;
    /* By default no reload may retire an export of that kind. With this, `fn` is asked, with NULL
     * for `later`. */
    bool judges_removal;
} tyd_export_guard_def;

/* An item for TYD_EXPORTS, of the module that uses exports of that kind. */
#define TYD_EXPORT_GUARD(kind, function)                                  \
    {                                                                     \
        "guard", (kind), &(const tyd_export_guard_def){.fn = (function)}, \
            sizeof(tyd_export_guard_def)                                  \
    }

typedef enum tyd_setting_kind {
    TYD_TEXT = 0,
    TYD_INTEGER,
    TYD_BOOLEAN, /* "true" or "false"; read as the integer 1 or 0 */
    TYD_PATH, /* text; unless it is empty or absolute, it starts from the configuration's folder */
} tyd_setting_kind;

/* A key that the configuration may give this module. It is checked when the module loads. */
typedef struct tyd_setting_def {
    const char *name;
    tyd_setting_kind kind;
    const char *fallback; /* as text; without one the setting is required */
    int64_t min;          /* of an integer; default 0 */
    int64_t max;          /* default: none. TYD_ZERO for 0 */
} tyd_setting_def;

typedef struct tyd_module_def {
    char built_for[16]; /* TYD_VERSION, from the macros below. Any other release refuses it */
    const char *name;
    const char *version; /* free text, optional */
    TYD_LIST_OF(tyd_opcode_range) opcodes;
    TYD_LIST_OF(const tyd_actor_def *) actors;
    TYD_LIST_OF(tyd_export_def) exports;
    TYD_LIST_OF(tyd_setting_def) settings;

    /* Each core has its own zeroed state of this size, and runs each hook once with it: `on_start`
     * in load order before any actor runs, `on_stop` in reverse after all have stopped. An error
     * from `on_start` fails the runtime's start, or the load into a running one. */
    size_t state_size;
    tyd_status (*on_start)(tyd_ctx *ctx, void *state);
    void (*on_stop)(tyd_ctx *ctx, void *state);
    /* A reload keeps the state and what is shared, and runs only this hook of the new build: on
     * each core, before its actors switch. Use it to renew the state's pointers into the module. */
    void (*on_reload)(tyd_ctx *ctx, void *state);

    /* Runs once, in load order, when all modules are loaded and before any core starts. It may
     * block, to read files for tyd_module_share. It has no state, and its wall clock reads 0. An
     * error means that the module's input is bad: log why. For a load into a running runtime it
     * runs beside the cores, so it can reach no actor: what it sends gives TYD_STOPPED. */
    tyd_status (*on_prepare)(tyd_ctx *ctx);
    /* Frees what was shared, on any thread, once no core can see it. */
    void (*free_shared)(void *data);

    TYD_LIST_OF(tyd_metric_def) metrics;

    /* Of this module's state and shared data. These can't migrate, so no reload changes it. */
    uint32_t state_version;

    /* Shuts the login gate, for all modules: until tyd_client_login, a client reaches only the
     * handlers that are marked `before_login`. */
    bool login_gate;

    /* The .proto files whose requests it handles, and whose pushes it sends. Their opcodes must be
     * within its ranges. */
    TYD_LIST_OF(const tyd_schema *) schemas;

    /* For a module whose shared data follows from others' exports. It runs before each reload or
     * load of any module in a running runtime, and each dry run, beside the cores as `on_prepare`
     * does, and sees the exports to come. An error refuses the change: log why. What it shares is
     * seen from that change on. Code from before a reload keeps what it had, and can't share. */
    tyd_status (*on_review)(tyd_ctx *ctx);
} tyd_module_def;

#define TYD_OPCODES(...) TYD_ITEMS(tyd_opcode_range, __VA_ARGS__)
#define TYD_EXPORTS(...) TYD_ITEMS(tyd_export_def, __VA_ARGS__)
#define TYD_SETTINGS(...) TYD_ITEMS(tyd_setting_def, __VA_ARGS__)

/* `actors`, from a named array of pointers, or from pointers written in place. */
#define TYD_ACTOR_LIST(array) \
    { (array), sizeof(array) / sizeof(void *) }
#define TYD_ACTORS(...) TYD_ACTOR_LIST(((const tyd_actor_def *const[]){__VA_ARGS__}))

#define TYD_SCHEMAS(...) TYD_ACTOR_LIST(((const tyd_schema *const[]){__VA_ARGS__}))

/* The initialiser of a descriptor, for a module that is linked into a program. */
#define TYD_MODULE_DEF(...) \
    { .built_for = TYD_VERSION, __VA_ARGS__ }

/* Defines the one symbol that a module's shared object exports. */
#define TYD_MODULE(...)                                                                 \
    TYD_LINKAGE __attribute__((visibility("default"))) const tyd_module_def tyd_module; \
    const tyd_module_def tyd_module = TYD_MODULE_DEF(__VA_ARGS__)

/* This core's state of the module whose code is running, or NULL if it has none. */
TYD_API void *tyd_module_state(const tyd_ctx *ctx);

/* The running module's state in an actor of this core, its own type's or an extension's. NULL if it
 * has none there, or that has not started or has stopped, or is of another `state_version` after a
 * reload. The running actor's is always there. Use it until the handler returns or awaits. */
TYD_API void *tyd_state_of(const tyd_ctx *ctx, tyd_actor actor);

/* For an extension: the running actor's state of the type that it extends, or NULL if there is
 * none. Set `extends_version` too. */
TYD_API void *tyd_extended_state(const tyd_ctx *ctx);

/* Gives every core data to read, in place of what the running module last shared. Each core changes
 * over between two handlers, and before it handles any message sent by code that saw the new data.
 * After TYD_OK the runtime owns `data`, and nobody may change it.
 *
 * TYD_REFUSED if another core has shared something that this one has yet to see, or an
 * `on_review` has for newer code; TYD_FULL while a core is 64 changes behind, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_module_share(tyd_ctx *ctx, void *data);

/* What the running module has shared, or NULL. It is valid until the handler returns. */
TYD_API const void *tyd_module_shared(const tyd_ctx *ctx);

/* A setting of the module whose code is running: NULL or 0 if it declares none of that name. The
 * text lasts as long as the runtime, though a reload may give the setting another. */
TYD_API const char *tyd_setting_text(const tyd_ctx *ctx, const char *name);
TYD_API int64_t tyd_setting_integer(const tyd_ctx *ctx, const char *name);

/* Copies an export of any module into `value`, zeroing what the exporter's struct lacks. Use the
 * pointers in it only until the handler returns or awaits. TYD_NOT_FOUND, TYD_INVALID. */
TYD_API tyd_status tyd_export_find(const tyd_ctx *ctx, const char *kind, const char *name,
                                   void *value, size_t size);

typedef struct tyd_export {
    const char *module;
    tyd_export_def def;
} tyd_export;

/* Lists the exports of all modules, from index 0, then NULL. An index names the same export on
 * every core for the whole run. While a reload has retired that, its kind and name are "". Use the
 * result only until the handler returns or awaits. */
TYD_API const tyd_export *tyd_export_at(const tyd_ctx *ctx, size_t index);

typedef struct tyd_scope {
    uint64_t bits;
} tyd_scope;

/* For a library's functions and for exports, which run inside other modules' handlers. Until
 * tyd_module_leave, the named module is the running one: its state, settings, shared data, timer
 * groups, subscriptions and name in the log. It can't await. None if there is no such module. */
TYD_API tyd_scope tyd_module_enter(tyd_ctx *ctx, const char *module);

/* The same, but it can await if the running handler can, and so may also call tyd_release_all. It
 * finishes on the build that it began on, whatever is reloaded meanwhile. */
TYD_API tyd_scope tyd_module_enter_awaiting(tyd_ctx *ctx, const char *module);

/* Call it before the handler returns, innermost first. None is allowed. */
TYD_API void tyd_module_leave(tyd_ctx *ctx, tyd_scope scope);

#endif
