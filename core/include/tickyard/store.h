/* The store: keys and values that outlast the process, shared by all modules. A write that has
 * succeeded is on the disk. One core's requests are carried out in the order made.
 *
 * In a transaction, which each handler of a persistent actor is, an awaited write commits with the
 * rest, and a request that is only asked waits for that commit. */
#ifndef TICKYARD_STORE_H
#define TICKYARD_STORE_H

#include <tickyard/body.h>
#include <tickyard/message.h>

/* A key has at least one byte. A request or a result may have 16 MiB in all. */
#define TYD_KEY_MAX 1024
#define TYD_VALUE_MAX ((size_t)4 << 20)

/* The most changes in one write, and entries from one scan. */
#define TYD_BATCH_MAX 1000

/* Its size never changes. The bytes are borrowed from the result, and are not aligned. */
typedef struct tyd_entry {
    tyd_bytes key;
    tyd_bytes value;
    uint64_t version; /* of its last write. No later one has the same, even after a delete */
} tyd_entry;

/* For `if_version`: the key must have no value. */
#define TYD_ABSENT UINT64_MAX

typedef enum tyd_change_kind {
    TYD_PUT = 0,
    TYD_DELETE, /* it is no error if there is no such key */
    TYD_CHECK,  /* only `if_version` */
} tyd_change_kind;

typedef struct tyd_change {
    tyd_bytes key;
    tyd_bytes value;
    uint64_t if_version; /* what the key must have before the write; default: anything */
    tyd_change_kind kind;
} tyd_change;

#define TYD_CHANGES(...) TYD_ITEMS(tyd_change, __VA_ARGS__)

typedef enum tyd_store_op {
    TYD_STORE_GET = 0, /* the entry of `key`, or TYD_NOT_FOUND */
    /* Entries that start with `key`, which may be empty, in order. It may give fewer than `limit`,
     * so go on from the last until there are none. */
    TYD_STORE_SCAN,
    /* All of `changes`, or with TYD_CONFLICT none. TYD_INVALID if two have the same key. The result
     * is one entry, with only the version. */
    TYD_STORE_WRITE,
} tyd_store_op;

typedef struct tyd_store_def {
    tyd_store_op op;
    uint16_t limit;        /* of a scan; default 100 */
    uint16_t reply_opcode; /* for tyd_store_ask: this actor's handler for the result */
    tyd_bytes key;
    tyd_bytes after; /* a scan gives only greater keys */
    TYD_LIST_OF(tyd_change) changes;
    tyd_duration timeout; /* default: `request_timeout` for a read, and none for a write */
    uint64_t tag;         /* comes back with the result */
} tyd_store_def;

/* Each copies what `def` points to. After TYD_TIMEOUT or TYD_CANCELLED a write has not happened,
 * and never will: one that has begun is waited for. After TYD_STORE_FAILED, whose cause is in the
 * log and the console, it may be on the disk, but wholly. TYD_INVALID and TYD_BAD_SIZE for a bad
 * definition, TYD_NO_MEMORY. */

/* A request, as tyd_ask is. TYD_LIMIT at the `store_requests` limit. */
TYD_API tyd_status tyd_store_ask(tyd_ctx *ctx, const tyd_store_def *def);

/* Awaits the outcome: see await.h. `result` may be NULL. */
TYD_API tyd_status tyd_store_call(tyd_ctx *ctx, const tyd_store_def *def, tyd_bytes *result);

/* Takes the first entry off a result. If there is none: false, and an empty entry whose version is
 * TYD_ABSENT. Any thread. */
TYD_API bool tyd_store_next(tyd_bytes *result, tyd_entry *entry);

/* The common cases, awaited. A get gives TYD_NOT_FOUND if there is no entry, whose version is then
 * TYD_ABSENT. Its bytes last as long as a reply's: see await.h. */
TYD_API tyd_status tyd_store_get(tyd_ctx *ctx, tyd_bytes key, tyd_entry *entry);
TYD_API tyd_status tyd_store_put(tyd_ctx *ctx, tyd_bytes key, tyd_bytes value);
TYD_API tyd_status tyd_store_delete(tyd_ctx *ctx, tyd_bytes key);

#endif
