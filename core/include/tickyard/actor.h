/* Actor types, and the life of an actor: spawn, find, stop. */
#ifndef TICKYARD_ACTOR_H
#define TICKYARD_ACTOR_H

#include <tickyard/event.h>
#include <tickyard/inspect.h>
#include <tickyard/schema.h>

/* The longest name of an actor, type, module, setting or export, in bytes. */
#define TYD_NAME_MAX 55

/* For `max_size`: as large as the frame limit allows. */
#define TYD_ANY_SIZE UINT32_MAX

/* For `size`: no body. */
#define TYD_EMPTY (UINT32_MAX - 1)

/* An error that a handler returns ends that message alone. It is counted and logged, and it is
 * the answer to a request that has none yet. */
typedef tyd_status tyd_handler_fn(tyd_ctx *ctx, void *state, const tyd_msg *msg);

/* State the body's `size`, or a range. With neither, a handler that is open to clients takes only
 * an empty body, and a typed handler or any other takes any body. */
typedef struct tyd_handler_def {
    uint16_t opcode;   /* within the module's ranges */
    bool from_client;  /* clients may send it */
    bool awaits;       /* it may use the calls of await.h */
    bool before_login; /* clients may send it while the login gate is shut to them */
    uint32_t size;
    uint32_t min_size;
    uint32_t max_size;
    tyd_handler_fn *fn;
    /* Optional, and unique in its type. Durable timers are saved with this, and so are messages
     * between persistent actors, so that opcodes can be renumbered. */
    const char *name;
    /* In place of `opcode` and `fn`. A generated macro sets both, as in
     * `{TOWN_BUILD(build), .from_client = true}`. */
    const tyd_method *method;
    tyd_typed_fn *typed_fn;
} tyd_handler_def;

#define TYD_HANDLERS(...) TYD_ITEMS(tyd_handler_def, __VA_ARGS__)

/* Which actor of a type gets a client's frame. */
typedef enum tyd_route {
    TYD_NO_ROUTE = 0, /* none: game code spawns these, and clients can't reach them */
    TYD_PER_CLIENT,   /* the client's own, spawned on first use and stopped when it leaves */
    TYD_SERVICE,      /* the only one, spawned at start-up under the type's name */
    TYD_BOUND,        /* the one chosen with tyd_client_bind */
} tyd_route;

/* What `on_migrate` is called for, and so what its `state` is. */
typedef enum tyd_migration_cause {
    /* `state` is the saved message, as an earlier `saved_version` left it. Change it in place. */
    TYD_FROM_STORE = 1,
    TYD_FROM_RELOAD, /* the zeroed state of a running actor. The old has what `on_start` set up */
    TYD_FROM_SPAWN,  /* the same, for a spawn or a restart. The hook runs outside any actor */
    /* `state` is an empty saved message. The old is a struct, as store format 1 has saved it. */
    TYD_FROM_STRUCT,
} tyd_migration_cause;

typedef struct tyd_migration {
    tyd_migration_cause cause;
    uint32_t version;
    tyd_bytes state; /* aligned for any type */
} tyd_migration;

/* A field or an enum's value that keeps its number and meaning under a new name. */
typedef struct tyd_renaming {
    const char *was;
    const char *now;
} tyd_renaming;

#define TYD_LAZY(...) TYD_ITEMS(const char *, __VA_ARGS__)
#define TYD_SECRET(...) TYD_ITEMS(const char *, __VA_ARGS__)
#define TYD_RENAMED(...) TYD_ITEMS(tyd_renaming, __VA_ARGS__)

typedef struct tyd_actor_def {
    const char *name; /* unique among all modules */
    /* State starts zeroed, is aligned for any type, and moves only to migrate. */
    size_t state_size;
    tyd_route route;
    uint32_t mailbox; /* messages; default: the `mailbox` limit */
    TYD_LIST_OF(tyd_handler_def) handlers;

    /* Runs before the first message, unless the actor is stopped even sooner. `on_stop` runs only
     * if this has succeeded, or there is none; an error fails the actor. */
    tyd_status (*on_start)(tyd_ctx *ctx, void *state);
    /* Runs last. It may still send, and answer kept requests. */
    void (*on_stop)(tyd_ctx *ctx, void *state);
    /* Without this hook, lost messages are counted and logged. */
    void (*on_undelivered)(tyd_ctx *ctx, void *state, const tyd_notice *notice);
    /* Optional, for a type whose starts seldom wait. With `start_awaits`, a start takes a stack,
     * and may wait, only if this says so. It can read tyd_start_argument, and must change nothing.
     */
    bool (*start_needs_stack)(const tyd_ctx *ctx);
    bool start_awaits; /* as a handler's `awaits` */
    bool stop_awaits;
    bool is_persistent; /* see persistent.h */

    /* After tyd_fail or an error from `on_start`, the actor starts again with its id, name and
     * mailbox. Its state is a byte copy of what it was spawned with: if `on_stop` frees what that
     * points to, the pointers dangle. */
    uint32_t restarts;              /* in a row, before it stops for good; default: none */
    tyd_duration restart_delay;     /* default 100 ms. It doubles with each in a row */
    tyd_duration restart_delay_max; /* default 30 s */
    tyd_duration restart_reset;     /* a run this long ends the row; default 60 s */

    /* In place of `name`: adds handlers, hooks and state to the type of a module loaded earlier.
     * They get only their own state. The route, mailbox and restarts are that type's to set. */
    const char *extends;

    /* Shows the state in the console. It runs between messages or during a wait, and must change
     * nothing. */
    void (*on_inspect)(tyd_ctx *ctx, const void *state, tyd_inspection *inspection);

    /* In a persistent type or its extension: the message that is saved, such as
     * `&hero__descriptor`. See saved.h. The state of `state_size` is apart from it, and is never
     * saved or undone. */
    const struct ProtobufCMessageDescriptor *saved;
    /* Fields of that message which are saved at each `save_interval`, and hold no output back. */
    TYD_LIST_OF(const char *) lazy;
    /* Fields of that message which the console and `tickyard ctl` neither show nor edit. */
    TYD_LIST_OF(const char *) secret;
    TYD_LIST_OF(tyd_renaming) renamed;
    uint32_t saved_version; /* raise it when a field's meaning changes, for `on_migrate` */
    /* The name that it is stored under: by default the type's, or an extension's module's. */
    const char *stored_as;
    /* For an extension that reads or changes its type's own message: that message. */
    const struct ProtobufCMessageDescriptor *extends_saved;
    /* It leaves memory after this long with no message, even if it has timers, subscriptions or
     * state. Default: see persistent.h. */
    tyd_duration idle_stop;

    /* Raise `state_version` whenever the state's layout or meaning changes. The hook then fills in
     * `state` from an earlier version. It can't await. After an error, leave what `old` points to
     * alone: the actor stops, and what is saved of it stays as it was. */
    tyd_status (*on_migrate)(tyd_ctx *ctx, void *state, const tyd_migration *old);
    uint32_t state_version;
    /* For an extension that reads its type's own state: the version that it is built for. With any
     * other, the two modules are refused. Default: any. */
    uint32_t extends_version;
    size_t state_room; /* bytes to keep for a reload to grow into, where modules share the type */

    /* This module's subscription has missed `count` events, or an unknown number if that is 0, at
     * the `event_bytes` limit. It comes in their place, and later ones follow. It can't await.
     * Without it the actor fails with TYD_FULL, or if it is persistent, stops. */
    void (*on_events_missed)(tyd_ctx *ctx, void *state, tyd_topic topic, uint64_t count);

    bool is_on_each_node; /* a TYD_SERVICE, which is otherwise one in a cluster */
    /* For a TYD_PER_CLIENT type: a new actor starts at each client's login, with no frame needed,
     * and again if its account changes. Any earlier one stops. If the type is added while the
     * server runs, those who have logged in already get one too. */
    bool starts_at_login;

    /* Gives the console its name for people, and its links. It runs only when someone looks, but a
     * search runs it for every actor, so keep it short. It must change nothing, and can't await. */
    void (*on_describe)(tyd_ctx *ctx, const void *state, tyd_description *description);
} tyd_actor_def;

typedef enum tyd_place {
    TYD_USUAL_PLACE = 0, /* for an actor, here */
    TYD_HERE,            /* on the caller's core */
    TYD_ON_CORE,         /* on `core` */
    TYD_BY_KEY,          /* on the core that `key` hashes to: equal keys share a core */
    TYD_BESIDE,          /* on the node and core of the actor `beside` */
} tyd_place;

typedef struct tyd_spawn_def {
    const char *type;
    const char *name; /* optional, for tyd_find. It is free again after `on_stop` */
    tyd_bytes state;  /* optional: copied over the start of the new actor's state */
    tyd_place place;
    uint32_t core;
    uint64_t key;
    tyd_bytes argument; /* optional: copied, for tyd_start_argument */
    tyd_actor beside;
    /* With TYD_ON_CORE or TYD_BY_KEY: on whichever node has the least load. If
     * that has fewer cores, they are counted round again. */
    bool by_load;
} tyd_spawn_def;

/* Makes an actor. Its id and name work at once, from any core; `on_start` runs later, on its own.
 * If it can't start, the spawner gets a notice. `actor` may be NULL.
 *
 * TYD_NOT_FOUND for an unknown type, TYD_EXISTS, TYD_LIMIT, TYD_FULL, TYD_NO_MEMORY, TYD_INVALID,
 * and TYD_STOPPED once shutdown is stopping actors, unless the spawner is persistent. A service or
 * a persistent actor can't be spawned, and a TYD_PER_CLIENT one takes no argument. */
TYD_API tyd_status tyd_spawn(tyd_ctx *ctx, const tyd_spawn_def *def, tyd_actor *actor);

/* In `on_start`, restarts included: the spawn's `argument`, aligned for any type. Else empty. */
TYD_API tyd_bytes tyd_start_argument(const tyd_ctx *ctx);

/* Has an actor, this one included, stop in place of its next message. Until then it keeps its name.
 * A wait is cancelled, its timers end, and whoever sent what is left in its mailbox is told
 * TYD_STOPPED. A persistent actor starts again for those messages instead.
 *
 * TYD_NOT_FOUND for an actor of this core that has gone. TYD_FULL or TYD_NO_MEMORY if the order
 * can't cross to another core. */
TYD_API tyd_status tyd_stop(tyd_ctx *ctx, tyd_actor actor);

/* Has the running actor stop once its handler returns, and restart if its type says so. Returns
 * `status`, or TYD_FAILED in place of TYD_OK, for the handler to return. TYD_INVALID outside an
 * actor. */
TYD_API tyd_status tyd_fail(tyd_ctx *ctx, tyd_status status);

/* In `on_stop`: the status that the actor has failed with, or TYD_OK if it has not. */
TYD_API tyd_status tyd_failure(const tyd_ctx *ctx);

/* Asks to be told when an actor has stopped for good. It is a request with no deadline: one message
 * with `opcode` follows, full mailbox or not. Its status is TYD_STOPPED, what the actor failed
 * with, TYD_NOT_FOUND if it had gone already, or why its core refused the watch. `watch` may be
 * NULL.
 *
 * TYD_UNKNOWN_OPCODE, TYD_FULL, TYD_LIMIT, TYD_NO_MEMORY. TYD_INVALID for none, or outside an
 * actor. */
TYD_API tyd_status tyd_watch_start(tyd_ctx *ctx, tyd_actor actor, uint16_t opcode,
                                   tyd_watch *watch);

/* After this the message does not come. TYD_NOT_FOUND if it has, or it is another actor's. */
TYD_API tyd_status tyd_watch_cancel(tyd_ctx *ctx, tyd_watch watch);

/* The running actor, or none in a module's hook. */
TYD_API tyd_actor tyd_self(const tyd_ctx *ctx);

/* The actor with this name on any core or node, or none. */
TYD_API tyd_actor tyd_find(const tyd_ctx *ctx, const char *name);

/* The core that an actor lives on for its whole life. Any thread. */
TYD_API uint32_t tyd_actor_core(tyd_actor actor);

#endif
