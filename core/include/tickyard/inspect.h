/* What a module shows in the console: its own metrics, and its actors' names and state. */
#ifndef TICKYARD_INSPECT_H
#define TICKYARD_INSPECT_H

#include <tickyard/context.h>

typedef enum tyd_metric_kind {
    TYD_COUNTER = 0, /* a total since the start */
    TYD_GAUGE,       /* a level now */
    TYD_PEAK, /* the highest level so far; over all cores, the highest of them. Not for modules */
    TYD_HISTOGRAM,
} tyd_metric_kind;

/* The most metrics of one module, and bounds of one histogram. */
#define TYD_METRICS_MAX 256
#define TYD_BOUNDS_MAX 32

typedef struct tyd_metric_def {
    const char *name; /* of a-z, 0-9 and _, and unique among all modules */
    const char *help;
    tyd_metric_kind kind;
    TYD_LIST_OF(int64_t) bounds; /* of a histogram: each bucket's largest value, rising */
} tyd_metric_def;

#define TYD_METRICS(...) TYD_ITEMS(tyd_metric_def, __VA_ARGS__)
#define TYD_BOUNDS(...) TYD_ITEMS(int64_t, __VA_ARGS__)

/* `metric` is a place in the running module's list. Each core has its own figures, so these take no
 * lock. TYD_INVALID for a metric that is not of the right kind. */

/* To a gauge, or if it is not negative, to a counter. */
TYD_API tyd_status tyd_metric_add(tyd_ctx *ctx, size_t metric, int64_t amount);

/* This core's part of a gauge. */
TYD_API tyd_status tyd_metric_set(tyd_ctx *ctx, size_t metric, int64_t value);

TYD_API tyd_status tyd_metric_observe(tyd_ctx *ctx, size_t metric, int64_t value);

/* Says how a reload of data that the module reads by itself went. `what` names that, such as
 * "tables", and `fault` is NULL for a success. The console warns of a failure until the next
 * success, and shows the first 4,095 bytes of its fault. TYD_INVALID for an empty `what`. */
TYD_API tyd_status tyd_report_reload(tyd_ctx *ctx, const char *what, const char *fault);

/* One call of an `on_inspect`. It is valid until that returns. */
typedef struct tyd_inspection tyd_inspection;

/* Adds a line of up to 400 bytes, as plain text. False once there is no room for more. */
TYD_API bool tyd_show(tyd_inspection *inspection, const char *section, const char *name,
                      const char *format, ...) TYD_PRINTF(4, 5);

typedef enum tyd_field_kind {
    TYD_FIELD_TEXT = 0,
    TYD_FIELD_NUMBER,
    TYD_FIELD_FLAG,
    TYD_FIELD_ID,
    /* An `id` that is shown as a link, after any `text`, or with no `name` in place of that. */
    TYD_FIELD_ACTOR,
    TYD_FIELD_CLIENT,
} tyd_field_kind;

typedef struct tyd_field {
    const char *name;
    tyd_field_kind kind;
    const char *text; /* up to 400 bytes of it are shown */
    double number;
    bool flag;
    uint64_t id;
} tyd_field;

/* Copies the first 64 of some values that belong together, each from the field that its `kind`
 * names. An actor's page gives each a line. False once there is no room for more. */
TYD_API bool tyd_show_fields(tyd_inspection *inspection, const char *section,
                             const tyd_field *fields, size_t count);

/* "" for the actor's page. A hook should show nothing for a view that it does not know. */
TYD_API const char *tyd_inspection_view(const tyd_inspection *inspection);

/* For a hook with much to look through: it starts at 0, and while the hook leaves it at anything
 * else, the hook is called again in a later step. Handlers run in between, so keep an index or an
 * id in it, and never a pointer. */
TYD_API uint64_t *tyd_inspection_cursor(tyd_inspection *inspection);

/* One call of an `on_describe`. It is valid until that returns. The calls below copy their texts,
 * and do nothing with an empty name or with an id of none. */
typedef struct tyd_description tyd_description;

#define TYD_LINKS_MAX 8

/* What people call the actor, cut to TYD_LOGIN_NAME_MAX bytes. It need not be unique. An
 * extension's replaces its type's. */
TYD_API void tyd_describe_name(tyd_description *description, const char *name);

/* Links it to another actor, which is its "body" or its "guild", say. Only the first TYD_LINKS_MAX
 * count. */
TYD_API void tyd_describe_link(tyd_description *description, const char *name, tyd_actor actor);

/* The client that it serves. A TYD_PER_CLIENT actor starts out with its own, and that one's name.
 */
TYD_API void tyd_describe_client(tyd_description *description, tyd_client client);

#endif
