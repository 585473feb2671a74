/* Persistent actors, whose types say `is_persistent`. Each has a key, a saved message (see saved.h)
 * and durable timers. It is loaded before `on_start`.
 *
 * Each of its handlers and hooks is a transaction (see transaction.h): it commits whole, its output
 * waits for that commit, and an error undoes it. What it sends to another persistent actor is
 * handled exactly once. If that handler returns an error other than TYD_REFUSED or a status of the
 * game's, a send is tried again, ever more seldom, and later messages pass it.
 *
 * One that has no timers, subscriptions, watchers, open requests or bound clients leaves memory
 * when room is needed, or after a minute with no message if its unsaved state is all zero. */
#ifndef TICKYARD_PERSISTENT_H
#define TICKYARD_PERSISTENT_H

#include <tickyard/actor.h>
#include <tickyard/calendar.h>
#include <tickyard/client.h>

#define TYD_ACTOR_KEY_MAX 255
#define TYD_DURABLE_TIMERS_MAX 256

/* As tyd_send, tyd_call, tyd_ask and tyd_client_bind, to the actor of a type and key. It is loaded
 * if need be, and starts again if it is stopping. If it can't be loaded, requests get the cause.
 * The ask's own `to` is not used.
 *
 * Their errors, TYD_NOT_FOUND for an unknown type, TYD_INVALID for a bad key or a type that is not
 * persistent, and TYD_LIMIT at twice the `persistent_actors` limit. */
TYD_API tyd_status tyd_send_to(tyd_ctx *ctx, const char *type, tyd_bytes key, uint16_t opcode,
                               tyd_bytes body);
TYD_API tyd_status tyd_call_to(tyd_ctx *ctx, const char *type, tyd_bytes key, uint16_t opcode,
                               tyd_bytes body, tyd_bytes *reply);
TYD_API tyd_status tyd_ask_to(tyd_ctx *ctx, const char *type, tyd_bytes key,
                              const tyd_ask_def *def);
TYD_API tyd_status tyd_client_bind_to(tyd_ctx *ctx, tyd_client client, const char *type,
                                      tyd_bytes key);

/* The id of the actor of a type and key, which starts if it has not. The id works at once, from any
 * core, and outlasts the actor's stops. It goes stale once other keys need its room, so keep the
 * key instead. The errors above. */
TYD_API tyd_status tyd_actor_for(tyd_ctx *ctx, const char *type, tyd_bytes key, tyd_actor *actor);

/* Awaits whether the store has the actor of a type and key, and does not load it: a load stores it
 * for good, as a lazy change. The read is no part of any transaction. TYD_NOT_FOUND for an unknown
 * type, TYD_INVALID as above, and the errors of tyd_store_get. */
TYD_API tyd_status tyd_actor_is_stored(tyd_ctx *ctx, const char *type, tyd_bytes key,
                                       bool *is_stored);

/* The running actor's, which lasts as long as it does. Empty unless it is persistent. */
TYD_API tyd_bytes tyd_actor_key(const tyd_ctx *ctx);

/* The calls below return TYD_INVALID outside a persistent actor, and TYD_NO_MEMORY. */

/* Commits what the handler has done so far, lazy fields too, and awaits the disk, which no deadline
 * or stop cuts short. It is for a handler that goes on to something that can't be undone.
 *
 * TYD_CANNOT_AWAIT, and the errors of tyd_transact. TYD_INVALID inside a transaction of another
 * actor's, or of tyd_transact's. */
TYD_API tyd_status tyd_save(tyd_ctx *ctx);

/* Give `at`, or `after` and `every`, or `repeat` with the fields that follow it. */
typedef struct tyd_durable_def {
    const char *name;    /* unique within the actor */
    const char *handler; /* the `name` of one of its handlers */
    tyd_wall_time at;
    tyd_duration after; /* default: `every` */
    tyd_duration every; /* at least 1 s; default: fire once */

    /* As in a tyd_calendar_def. */
    tyd_recurrence repeat;
    uint32_t day;
    uint32_t hour;
    uint32_t minute;
    uint32_t second;
    uint16_t opcode; /* in place of `handler`: that of a handler which has a name */
    const char *time_zone;
    tyd_bytes body; /* copied; up to TYD_TIMER_BODY_MAX bytes */
    /* It wakes no actor. What has come due meanwhile fires at the next load, before any message. */
    bool catches_up;
} tyd_durable_def;

/* Starts a timer on the wall clock that outlasts the actor and the process, and has the actor
 * loaded when it is due. It commits with this handler, and each firing with its own. A firing whose
 * handler fails comes again, ever more seldom. Periods that were missed make one firing.
 *
 * It replaces a timer of the same name, but a repeat that is started with the same rule keeps its
 * next time, so `on_start` can start it. TYD_LIMIT, and the errors of tyd_calendar_start. */
TYD_API tyd_status tyd_durable_start(tyd_ctx *ctx, const tyd_durable_def *def);

/* Each returns TYD_NOT_FOUND if the actor has none of that name. */
TYD_API tyd_status tyd_durable_cancel(tyd_ctx *ctx, const char *name);
TYD_API tyd_status tyd_durable_due(tyd_ctx *ctx, const char *name, tyd_wall_time *due);

#endif
