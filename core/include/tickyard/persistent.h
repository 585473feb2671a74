/* Persistent actors, whose types say `is_persistent`, and their durable timers. Each has a key, and
 * the first `saved_size` bytes of its state are kept in the store. It is loaded before `on_start`,
 * and saved on request, at each `save_interval` if it has changed, and after `on_stop` unless it
 * has failed. */
#ifndef TICKYARD_PERSISTENT_H
#define TICKYARD_PERSISTENT_H

#include <tickyard/actor.h>
#include <tickyard/calendar.h>

#define TYD_ACTOR_KEY_MAX 255
#define TYD_DURABLE_TIMERS_MAX 256

/* The one live actor of this type and key, which is spawned if there is none. Its id works at once,
 * from any core, but ask again for each message: it may stop. A request that gets TYD_STOPPED or
 * TYD_NOT_FOUND in that moment has not been handled. If it can't be loaded, requests get the cause.
 *
 * The errors of tyd_spawn. */
TYD_API tyd_status tyd_actor_for(tyd_ctx *ctx, const char *type, tyd_bytes key, tyd_actor *actor);

/* The running actor's, which lasts as long as it does. Empty unless it is persistent. */
TYD_API tyd_bytes tyd_actor_key(const tyd_ctx *ctx);

/* The calls below return TYD_INVALID outside a persistent actor, and TYD_NO_MEMORY. */

/* Each of these three saves the state as it is now. TYD_STORE_FAILED is the outcome if that fails,
 * and the save is then tried again until it succeeds. */

/* Awaits the outcome, which no deadline or stop cuts short. TYD_CANNOT_AWAIT, TYD_LIMIT, and
 * TYD_BAD_SIZE past 4 MiB. */
TYD_API tyd_status tyd_save(tyd_ctx *ctx);

/* The outcome comes as a reply, with no body. The errors of tyd_ask. */
TYD_API tyd_status tyd_save_ask(tyd_ctx *ctx, uint16_t reply_opcode, uint64_t tag);

/* As tyd_reply, but the answer goes once the state is on the disk. Meanwhile the actor goes on with
 * other messages, whose saves join this one. TYD_LIMIT at the `requests` limit. */
TYD_API tyd_status tyd_reply_saved(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body);

/* Give `at`, or `after` and `every`, or `repeat` with the fields that follow it. */
typedef struct tyd_durable_def {
    const char *name; /* unique within the actor */
    tyd_wall_time at;
    tyd_duration after; /* default: `every` */
    tyd_duration every; /* at least 1 s; default: fire once */

    /* As in a tyd_calendar_def. */
    tyd_recurrence repeat;
    uint32_t day;
    uint32_t hour;
    uint32_t minute;
    uint32_t second;
    uint16_t opcode;
    const char *time_zone;
    tyd_bytes body; /* copied; up to TYD_TIMER_BODY_MAX bytes */
} tyd_durable_def;

/* Starts a timer on the wall clock that outlasts the actor and the process, and has the actor
 * spawned when it is due. It is saved together with the state once this handler has returned, and
 * so is each firing. After a crash a firing that was not saved comes again. Periods that were
 * missed make one firing.
 *
 * It replaces a timer of the same name, but a repeat that is started with the same rule keeps its
 * next time, so `on_start` can start it. TYD_LIMIT, and the errors of tyd_calendar_start. */
TYD_API tyd_status tyd_durable_start(tyd_ctx *ctx, const tyd_durable_def *def);

/* Each returns TYD_NOT_FOUND if the actor has none of that name. */
TYD_API tyd_status tyd_durable_cancel(tyd_ctx *ctx, const char *name);
TYD_API tyd_status tyd_durable_due(tyd_ctx *ctx, const char *name, tyd_wall_time *due);

#endif
