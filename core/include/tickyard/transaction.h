/* A transaction is all or nothing, and alone. It takes in what its code changes in its own actor's
 * saved state and durable timers, what its calls change in persistent actors, the keys that it
 * reads and writes with awaited calls, and all that these send. Those actors take no other message
 * until it is decided.
 *
 * If two would wait for each other for ever, or a key changes under one, it is undone and run
 * again. Its waits then give TYD_CONFLICT: return that. An `on_start` runs again in the actor's
 * next life. Any other hook, and a handler that has called tyd_save, is only undone. A handler that
 * changes nothing does not run again for a key, unless it has read that in a tyd_transact.
 *
 * These are not undone: unsaved state; a stop of its own actor; the cancelling of an ordinary
 * timer, a watch or a subscription; and what an ordinary actor or a worker has done for an awaited
 * call.
 *
 * A persistent actor's handler that waits for anything but persistent actors and keys, having
 * changed only lazy fields or nothing, first commits that: its output goes, and so do the actors
 * that it has read. Otherwise the `hold_timeout` limit bounds such waits while it holds others. */
#ifndef TICKYARD_TRANSACTION_H
#define TICKYARD_TRANSACTION_H

#include <tickyard/context.h>

/* The most calls to persistent actors, and reads and changes of keys, in one. */
#define TYD_TRANSACTION_STEPS_MAX 4096
#define TYD_TRANSACTION_ID_MAX 255

typedef tyd_status tyd_transaction_fn(tyd_ctx *ctx, void *data);

typedef struct tyd_transaction_def {
    tyd_transaction_fn *fn; /* it may run more than once */
    void *data;
    /* Optional, and kept for good. If one with this id has committed, `fn` does not run, and the
     * outcome is TYD_OK. All modules share the ids. */
    tyd_bytes id;
} tyd_transaction_def;

/* Runs `fn` as a transaction, in a handler that awaits. After TYD_OK it is on the disk, and after
 * any other status none of it has happened, or ever will. No deadline or stop cuts the commit
 * short.
 *
 * Inside another transaction, as every handler of a persistent actor is, an error undoes only this
 * one, and after TYD_OK it commits with the other. After an error, look up again what you had
 * pointed to within the saved message.
 *
 * The status of `fn`, or TYD_TIMEOUT if a call has had none in time. TYD_STORE_FAILED while the
 * store is failing, TYD_LIMIT past 16 MiB of changes, or 4 MiB in one actor, TYD_CANNOT_AWAIT,
 * TYD_INVALID, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_transact(tyd_ctx *ctx, const tyd_transaction_def *def);

/* Awaits whether a transaction with this id has committed: TYD_OK, or TYD_NOT_FOUND if none has so
 * far. The errors of tyd_store_get. */
TYD_API tyd_status tyd_transaction_outcome(tyd_ctx *ctx, tyd_bytes id);

#endif
