/* Waiting, written top to bottom, in a handler that is marked `.awaits = true`. The core runs other
 * actors meanwhile. This actor's mailbox is held, so its state can't change.
 *
 * The handler runs on a stack of `stack_bytes`, by default 256 KiB. A `timeout` of 0 is the
 * `request_timeout` limit, and TYD_FOREVER is none. Every call can return:
 * - TYD_CANNOT_AWAIT: the handler is not marked.
 * - TYD_CANCELLED: the actor or the runtime is stopping, and what was asked for will never happen.
 *   Return it from the handler. What has begun is waited for, and gives its own outcome.
 * - TYD_TIMEOUT: what was asked for may still happen, unless it is a write to the store.
 * - TYD_DEADLOCK: the other actor is waiting for this one.
 * - TYD_LIMIT: the handler holds too much. See tyd_release.
 * - TYD_INVALID, TYD_NO_MEMORY. */
#ifndef TICKYARD_AWAIT_H
#define TICKYARD_AWAIT_H

#include <tickyard/actor.h>

/* Sends a request, waiting for room if need be, and returns the status of its answer. `reply` may
 * be NULL. Its bytes are aligned for any type, and valid until the handler returns. Check their
 * size.
 *
 * TYD_NOT_FOUND, TYD_UNKNOWN_OPCODE, TYD_BAD_SIZE, TYD_STOPPED, TYD_NO_REPLY. */
TYD_API tyd_status tyd_call_within(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body,
                                   tyd_duration timeout, tyd_bytes *reply);

static inline tyd_status tyd_call(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body,
                                  tyd_bytes *reply) {
    return tyd_call_within(ctx, to, opcode, body, 0, reply);
}

/* As tyd_send, but while the mailbox is half full, this waits. It returns once that is in. */
TYD_API tyd_status tyd_send_waiting(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body,
                                    tyd_duration timeout);

/* Runs a TYD_WORK on a worker, waiting for room if need be, and returns its status. `result` is as
 * a call's reply. TYD_NOT_FOUND for unknown work. */
TYD_API tyd_status tyd_work_call(tyd_ctx *ctx, const char *work, tyd_bytes body,
                                 tyd_duration timeout, tyd_bytes *result);

/* Rounds up to a tick. Even with 0 it waits for the next one. */
TYD_API tyd_status tyd_sleep(tyd_ctx *ctx, tyd_duration duration);

/* Waits until an actor has handled all that this one has sent it, and has no more messages waiting.
 * TYD_NOT_FOUND if it has stopped. */
TYD_API tyd_status tyd_drain(tyd_ctx *ctx, tyd_actor actor, tyd_duration timeout);

/* Waits for a moment when no message, handler or offload is under way on any core, apart from
 * those of the actors that are in this call. Timers that are not yet due don't count.
 * TYD_DEADLOCK while a handler awaits this one's answer. */
TYD_API tyd_status tyd_drain_all(tyd_ctx *ctx, tyd_duration timeout);

/* Spawns an heir of this actor's type, on any core, and waits until that has started. If it can't,
 * this returns the cause, and the actor goes on as before.
 *
 * After TYD_OK the actor runs its `on_stop` once the handler returns. Its name, its watchers and
 * its waiting messages go to the heir, and so does whatever is sent to its id from then on, in
 * order. Its timers, requests and subscriptions end.
 *
 * The errors of tyd_spawn. TYD_INVALID with a `name`, in a hook, or for a service, a client's own
 * actor or a persistent one. TYD_LIMIT while the core has `actors` ids that lead to heirs. */
TYD_API tyd_status tyd_hand_over(tyd_ctx *ctx, const tyd_spawn_def *def, tyd_actor *heir);

/* A handler holds its replies, and the shared data and table rows that it has read, until it
 * returns. With 256 MiB of replies, at 64 bytes each and their bodies, or 1,024 replaced versions
 * of such data, it can't wait again. So a long loop lets go of what it is done with. */

/* Lets go of one reply or result, given all or a part of it. TYD_NOT_FOUND if it holds no such. */
TYD_API tyd_status tyd_release(tyd_ctx *ctx, tyd_bytes reply);

/* Lets go of them all, and unless the handler is typed, of the memory of schema.h's calls too. The
 * handler's own message stays valid. */
TYD_API void tyd_release_all(tyd_ctx *ctx);

#endif
