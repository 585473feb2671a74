/* The small values that every other header uses: time, bytes, ids and lists. */
#ifndef TICKYARD_BASE_H
#define TICKYARD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TYD_VERSION "0.2.0"

#ifdef __cplusplus
#define TYD_LINKAGE extern "C"
#else
#define TYD_LINKAGE extern
#endif

/* noplt saves a module one jump on every call into the runtime. */
#if __has_attribute(noplt)
#define TYD_API TYD_LINKAGE __attribute__((visibility("default"), noplt))
#else
#define TYD_API TYD_LINKAGE __attribute__((visibility("default")))
#endif

#define TYD_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* A length of time, in nanoseconds. Write one with the macros below. */
typedef int64_t tyd_duration;

/* An instant on a monotonic clock, in nanoseconds. Only differences have a meaning. */
typedef int64_t tyd_time;

/* An instant on the wall clock, in nanoseconds from 1970 UTC: TYD_SEC(unix_time). */
typedef int64_t tyd_wall_time;

#define TYD_US(n) ((tyd_duration)((n)*INT64_C(1000)))
#define TYD_MS(n) ((tyd_duration)((n)*INT64_C(1000000)))
#define TYD_SEC(n) ((tyd_duration)((n)*INT64_C(1000000000)))
#define TYD_MINUTES(n) ((tyd_duration)((n)*INT64_C(60000000000)))
#define TYD_HOURS(n) ((tyd_duration)((n)*INT64_C(3600000000000)))
#define TYD_DAYS(n) ((tyd_duration)((n)*INT64_C(86400000000000)))

/* A delay that never ends, and an instant that never comes. */
#define TYD_FOREVER INT64_MAX

/* The shortest delay, for a field where 0 would mean the default. */
#define TYD_NEXT_TICK INT64_C(1)

/* Stands for 0 where that would mean the default, in the fields whose comments say so. */
#define TYD_ZERO INT64_MIN

/* Borrowed bytes. A function that keeps them makes its own copy. */
typedef struct tyd_bytes {
    const void *data;
    size_t size;
} tyd_bytes;

static inline tyd_bytes tyd_bytes_of(const void *data, size_t size) {
    tyd_bytes bytes = {data, size};
    return bytes;
}

/* The bytes of a variable. */
#define TYD_BODY(variable) tyd_bytes_of(&(variable), sizeof(variable))
#define TYD_NO_BODY tyd_bytes_of(NULL, 0)

/* Those of a string, without its zero. */
static inline tyd_bytes tyd_text(const char *text) {
    return tyd_bytes_of(text, __builtin_strlen(text));
}

/* Ids are passed by value, and zero bits mean none. An id lasts for one run, and never comes to
 * name something newer, so it is safe to keep after its object has gone. */
typedef struct tyd_actor {
    uint64_t bits;
} tyd_actor;

typedef struct tyd_client {
    uint64_t bits;
} tyd_client;

typedef struct tyd_timer {
    uint64_t bits;
} tyd_timer;

typedef struct tyd_request {
    uint64_t bits;
} tyd_request;

typedef struct tyd_watch {
    uint64_t bits;
} tyd_watch;

#define TYD_LIST_OF(type)  \
    struct {               \
        type const *items; \
        size_t count;      \
    }

/* Initialises a list from an array that has a name. C++ needs this form. */
#define TYD_LIST(array) \
    { (array), sizeof(array) / sizeof((array)[0]) }

/* Initialises a list from items written in place. */
#define TYD_ITEMS(type, ...) \
    { (type const[]){__VA_ARGS__}, sizeof((type const[]){__VA_ARGS__}) / sizeof(type) }

#endif
