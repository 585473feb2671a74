/* All that the console knows of a runtime, beyond the public calls: plain rows. It is not
 * installed, and changes with each release. Any thread but a core's may call these.
 *
 * A row is valid while its sink runs. The names in it last as long as the runtime. */
#pragma once

#include <tickyard/cluster.h>
#include <tickyard/inspect.h>
#include <tickyard/metrics.h>
#include <tickyard/module.h>
#include <tickyard/persistent.h>
#include <tickyard/store.h>

#include "base/description.h"
#include "base/endpoint.h"
#include "base/owned_bytes.h"
#include "base/reload_notes.h"

enum { SEARCH_SIZE = 100, NAME_SIZE = TYD_NAME_MAX + 1, LEVELS = 8, LEVEL_SLOTS = 512 };

typedef struct {
    void (*take)(void *context, const void *row);
    void *context;
} row_sink;

typedef struct {
    const char *module;
    const char *actor_type; /* or NULL */
    const char *hook;       /* or NULL */
    uint16_t opcode;
} code_name;

/* These read counters, and wait for no core. */

typedef struct {
    bool is_running;
    tyd_log_level log_level;
    tyd_duration slow_step;
    tyd_error store_fault; /* or "" */
    tyd_duration lease;
    int64_t lua_bytes_max; /* for each core */
} server_row;

typedef struct {
    tyd_duration cpu_time;
    uint64_t crowded_actor;   /* the latest whose mailbox had no room */
    const char *crowded_type; /* or NULL */
    struct {
        tyd_duration slot;
        uint64_t timers;
    } levels[LEVELS];
} core_row;

typedef struct {
    uint64_t calls;
    uint64_t errors;
    uint64_t time;
} work_done;

typedef struct {
    code_name code;
    bool from_client;
    bool awaits;
    work_done work;
} handler_row;

typedef struct {
    const tyd_metric_def *def;
    int64_t value;
    int64_t buckets[TYD_BOUNDS_MAX + 1];
} metric_row;

typedef struct {
    const tyd_module_def *def; /* of its latest build */
    work_done work;
    const char **actor_types; /* ends with NULL */
} module_row;

TYD_API server_row tyd_monitor_server(tyd_runtime *runtime);
TYD_API core_row tyd_monitor_core(const tyd_runtime *runtime, uint32_t index);

/* Those with code, and the hooks that have run, the busiest first or in order. TYD_NO_MEMORY. */
TYD_API tyd_status tyd_monitor_handlers(tyd_runtime *runtime, bool busiest_first,
                                        row_sink handlers);

/* Each by its index, as tyd_module_read. The first gives one row. TYD_NOT_FOUND, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_monitor_module(tyd_runtime *runtime, size_t index, row_sink module);
TYD_API tyd_status tyd_monitor_module_metrics(tyd_runtime *runtime, size_t index, row_sink rows);

/* As reload_notes_visit. */
TYD_API uint64_t tyd_monitor_reloads(tyd_runtime *runtime, row_sink notes);

/* For a reload that a node's check has refused, and that no node has therefore tried. */
TYD_API void tyd_monitor_note_refused_modules(tyd_runtime *runtime, const tyd_reload_def *defs,
                                              size_t count, const char *fault);
TYD_API void tyd_monitor_note_refused_data(tyd_runtime *runtime, const char *what,
                                           const char *fault);

typedef struct {
    uint64_t actors; /* that are behind with their mail. The rest is of the one that is furthest */
    uint64_t actor;
    const char *type;
    uint32_t depth;
    uint32_t mailbox;
    tyd_duration oldest;
} backlog_row;

/* It starts as zero. */
typedef struct {
    backlog_row found;
    struct core_query *asked;
    uint32_t rests;
} backlog_watch;

/* For one thread to call now and then. It takes the core's answer, or asks again if that has mail.
 */
TYD_API void tyd_monitor_follow_backlog(tyd_runtime *runtime, uint32_t core, backlog_watch *watch);
TYD_API void tyd_monitor_end_backlog(backlog_watch *watch);

/* The rpc or push that has an opcode, in the latest builds, or "". */
TYD_API void tyd_monitor_method_name(tyd_runtime *runtime, uint16_t opcode, char name[SEARCH_SIZE]);

/* Each gives the id that has it, on any node, or 0. */
TYD_API uint64_t tyd_monitor_find_name(tyd_runtime *runtime, const char *name);
TYD_API uint64_t tyd_monitor_find_account(tyd_runtime *runtime, const char *account);

/* The persistent type whose name is the next after this in the alphabet, or NULL. */
TYD_API const char *tyd_monitor_persistent_type_after(tyd_runtime *runtime, const char *name);

/* This node's number, or 0 outside a cluster. */
TYD_API uint32_t tyd_monitor_node(const tyd_runtime *runtime);

typedef struct {
    char text[sizeof((tyd_node_report){0}).name]; /* "" if it is not known */
} node_name;

TYD_API node_name tyd_monitor_node_name(tyd_runtime *runtime, uint32_t node);

/* Only for a node. Gives its own number and the others', as of one moment, and their count. */
TYD_API size_t tyd_monitor_list_nodes(tyd_runtime *runtime, uint32_t numbers[TYD_NODES_MAX]);

/* An actor: by its type and key, a service by its type alone, and with no type, by its id. */
typedef struct {
    uint64_t id;
    char type[NAME_SIZE];
    size_t key_size;
    char key[TYD_ACTOR_KEY_MAX];
} actor_place;

/* The node to ask about it. An id that stands for a key or a service gains that, since the actor
 * has another id there. A type gains the id that it has here, or 0. */
TYD_API uint32_t tyd_monitor_locate(tyd_runtime *runtime, actor_place *place);

/* These are as in cluster/inquiries.h. The first is only for a node. */
TYD_API tyd_status tyd_monitor_ask_node(tyd_runtime *runtime, uint32_t node, tyd_bytes question,
                                        tyd_time deadline, owned_bytes *answer);
TYD_API bool tyd_monitor_start_answering(tyd_runtime *runtime,
                                         owned_bytes (*answer)(void *context, tyd_bytes question),
                                         void *context);
TYD_API void tyd_monitor_stop_answering(tyd_runtime *runtime, const void *context);

/* These ask the cores, which answer in slices between handlers. TYD_NO_MEMORY. */

/* The start of each row of a list. The lowest rank is the best. */
typedef struct {
    uint64_t rank;
    uint64_t id;
} row_head;

/* Fill in the first three. */
typedef struct {
    uint32_t core; /* or TYD_ALL_CORES */
    size_t limit;
    row_sink rows; /* the best first */
    uint64_t total;
    bool is_unavailable[TYD_CORES_MAX];
} row_list;

typedef enum { BY_DEPTH, BY_AGE, BY_BUSY, BY_TYPE, BY_CORE, BY_MATCH } actor_order;

typedef struct {
    actor_order sort;
    uint64_t min_depth;
    tyd_duration min_age;
    tyd_duration min_busy;
    char type[SEARCH_SIZE];
    char search[SEARCH_SIZE];
} actor_filter;

typedef struct {
    row_head head;
    const char *type;
    const char *module;
    const char *state;
    uint32_t depth;
    uint32_t mailbox;
    tyd_duration oldest;
    tyd_duration busy;
    char name[NAME_SIZE];
    char display_name[DISPLAY_NAME_SIZE];
} actor_row;

typedef struct {
    const char *type;
    const char *module;
    uint64_t actors;
} type_row;

TYD_API tyd_status tyd_monitor_actors(tyd_runtime *runtime, const actor_filter *filter,
                                      row_list *actors, row_sink types);

typedef struct {
    row_head head; /* ranked by the time that remains */
    uint64_t actor;
    const char *actor_type;
    const char *module;
    const char *label;
    const char *state;
    uint16_t opcode;
    tyd_duration period;
    uint32_t durable_count; /* the durable timers that it stands for */
    char next_durable[NAME_SIZE];
} timer_row;

/* Within a second, a minute, an hour and a day, and then the rest. */
enum { HORIZONS = 5 };

typedef struct {
    uint32_t core;
    uint64_t due[HORIZONS];
    uint64_t paused;
    uint32_t slots[LEVELS][LEVEL_SLOTS];
} wheel_row;

TYD_API tyd_status tyd_monitor_timers(tyd_runtime *runtime, const char *search, row_list *soonest,
                                      row_sink wheels);

typedef struct {
    row_head head;
    endpoint address;
    uint32_t open_requests;
    uint32_t unhandled;
    size_t unsent;
    bool is_paused;
    bool is_encrypted;
    uint8_t listener;
    const char *connection;
    tyd_duration resume_left; /* or -1, unless it is away */
    char account[NAME_SIZE];
    char name[DISPLAY_NAME_SIZE];
    size_t actor_count;
    struct {
        uint64_t id;
        const char *type;
    } actors[32]; /* those that it is bound to come first */
} client_row;

typedef struct {
    uint64_t id;              /* or 0 */
    char search[SEARCH_SIZE]; /* anywhere in a name, an account or an address */
} client_filter;

/* With neither, all of them, the furthest behind first. Else those that match either. */
TYD_API tyd_status tyd_monitor_clients(tyd_runtime *runtime, const client_filter *filter,
                                       row_list *clients);

enum { NAMED_MAX = 200 };

typedef struct {
    bool are_clients;
    size_t count;
    uint64_t ids[NAMED_MAX];
} named_ids;

/* A client has only the name in its description. */
typedef struct {
    row_head head;
    const char *type;
    const char *module;
    char name[NAME_SIZE];
    tyd_description description;
} name_row;

/* Of those that are on this node now. */
TYD_API tyd_status tyd_monitor_names(tyd_runtime *runtime, const named_ids *wanted,
                                     row_list *names);

typedef struct {
    code_name code;
    uint64_t actor; /* 0 if it ran for several */
    tyd_duration time;
    bool is_exact;
} culprit_row;

typedef struct {
    row_head head; /* its id is the core */
    tyd_wall_time ended;
    tyd_duration input;
    tyd_duration handlers;
    tyd_duration output;
    size_t culprit_count;
    culprit_row culprits[8]; /* the longest first */
} step_row;

TYD_API tyd_status tyd_monitor_slow_steps(tyd_runtime *runtime, row_list *steps);

typedef struct {
    row_head head; /* its id is the core */
    tyd_wall_time last_at;
    uint64_t actor; /* or 0 */
    uint64_t count;
    char module[NAME_SIZE];
    char actor_type[NAME_SIZE]; /* or "" */
    char traceback[2048];       /* the message, and then a line for each call */
} lua_error_row;

TYD_API tyd_status tyd_monitor_lua_errors(tyd_runtime *runtime, row_list *errors);

enum { SHOWN_TEXT_MAX = 400 };

/* What one call of tyd_show or tyd_show_fields has given. */
typedef struct {
    const char *module;
    const char *section;
    size_t count;
    const tyd_field *fields;
} shown_row;

typedef struct {
    row_head head;
    const char *name;
    const char *display_name;
    shown_row shown; /* the first of its page */
} summary_row;

/* Of the started actors of one module's type, or of the one with this id unless that is 0. */
TYD_API tyd_status tyd_monitor_summaries(tyd_runtime *runtime, const char *module, const char *type,
                                         uint64_t id, row_list *summaries);

/* These are about one thing. TYD_NOT_FOUND, and TYD_TIMEOUT if its core does not answer. */

typedef struct {
    const char *view; /* static */
    size_t limit;
    size_t room; /* in bytes */
    bool is_partial;
} view_request;

TYD_API tyd_status tyd_monitor_inspect(tyd_runtime *runtime, uint64_t actor, view_request *request,
                                       row_sink shown);

/* Messages with one sender and opcode. */
typedef struct {
    const char *kind;
    uint64_t sender;
    int32_t opcode; /* or -1 */
    uint32_t count;
    tyd_duration oldest;
    const char *sender_type; /* or NULL */
    char sender_name[NAME_SIZE];
} mail_row;

typedef struct {
    uint64_t parked;
    bool is_partial;
    size_t count;
    mail_row rows[64]; /* the commonest first */
} mail_summary;

typedef struct {
    const char *kind; /* NULL if there is none */
    code_name code;
    uint64_t actor;
    char work[NAME_SIZE];
    tyd_duration timeout;
} wait_row;

typedef struct {
    actor_row actor;
    tyd_description description;
    tyd_route route;
    bool starts_again; /* after a stop, for its next message */
    mail_summary mail;
    wait_row wait;
    uint64_t timer_total;
    size_t key_size; /* 0 unless it is persistent */
    char key[TYD_ACTOR_KEY_MAX];
} actor_page;

TYD_API tyd_status tyd_monitor_actor(tyd_runtime *runtime, uint64_t id, actor_page *page,
                                     row_sink soonest);

typedef enum { STOP_ACTOR, CANCEL_TIMER, DISCONNECT_CLIENT } action_kind;

typedef struct {
    action_kind kind;
    uint64_t id;
    char peer[48];  /* who asks, for the log */
    char done[400]; /* filled in */
} console_action;

/* It is logged where it happens, so none is done unrecorded. TYD_REFUSED for a durable timer. */
TYD_API tyd_status tyd_monitor_act(tyd_runtime *runtime, console_action *asked);

/* Logs an action that has been done by other means, whatever the level. */
TYD_API void tyd_monitor_record(tyd_runtime *runtime, const console_action *done);

TYD_API void tyd_monitor_set_log_level(tyd_runtime *runtime, tyd_log_level level);

/* These read the store, which they never make. TYD_STORE_FAILED, with an `error`; TYD_NO_MEMORY. */

/* A page of keys, in the order of their bytes. Fill in the first three. */
typedef struct {
    tyd_bytes prefix;
    tyd_bytes search; /* anywhere in the key */
    tyd_bytes after;  /* the `next` of the page before */
    /* Empty after the last page. A search looks only so far, so a page may be short before then. */
    size_t next_size;
    char next[TYD_KEY_MAX];
    tyd_error error;
} key_page;

enum { VALUE_SHOWN_MAX = 256 };

typedef struct {
    tyd_bytes key;
    tyd_bytes start; /* of its value */
    size_t size;
    uint64_t version;
    bool is_damaged;
} key_row;

/* The game's own. `keys` has a limit of 1 or more, and gets no total. */
TYD_API tyd_status tyd_monitor_keys(tyd_runtime *runtime, key_page *page, row_list *keys);

typedef struct {
    const char *type; /* as it is stored, if no module has it. It lasts only as the row does */
    tyd_bytes key;
    size_t size;
    uint64_t actor; /* 0 unless it is loaded */
    bool is_damaged;
} saved_row;

/* Persistent actors, whether they are stored or loaded, of one type or with "" of all. `types` gets
 * a type_row, with no count, for each that is persistent. As above, and TYD_NOT_FOUND for a type.
 * The prefix has TYD_ACTOR_KEY_MAX bytes at most. */
TYD_API tyd_status tyd_monitor_saved(tyd_runtime *runtime, const char *type, key_page *page,
                                     row_list *actors, row_sink types);

/* What a part was when it was shown, in hex. */
typedef struct {
    char text[33];
} part_stamp;

typedef enum {
    PART_MESSAGE,
    PART_NEWER,     /* than its module's `saved_version` */
    PART_STRUCT,    /* of store format 1 */
    PART_UNCLAIMED, /* by any module that is loaded */
} part_kind;

/* One module's part of a saved state. Its names last only as the row does. */
typedef struct {
    const char *module;
    part_kind kind;
    uint32_t version;
    size_t size;
    /* For the first two kinds. The stamp is "" if it does not decode. */
    tyd_bytes shown; /* it lacks the fields that are secret, or that the build does not know */
    bool has_unknown;
    const struct ProtobufCMessageDescriptor *descriptor;
    const char *const *lazy;
    size_t lazy_count;
    const char *const *secret;
    size_t secret_count;
    part_stamp stamp;
} part_row;

/* Its names last only as the row does. */
typedef struct {
    const char *name;
    const char *handler; /* "" in one of store format 1 */
    tyd_wall_time due;
    tyd_wall_time retry_at; /* or 0 */
    tyd_duration every;
    tyd_calendar_def calendar; /* its `repeat`, and the fields for that */
    uint32_t failures;
    bool catches_up;
} durable_row;

/* Fill in the first three. */
typedef struct {
    const char *type;
    tyd_bytes key;
    bool hides_nothing; /* for a game's own tests, and never for the console */
    uint64_t actor;     /* 0 unless it is loaded */
    size_t size;
    bool is_damaged; /* it then gives no rows */
    tyd_error error;
} saved_state;

/* It loads no actor. `durables` may be zero. As above, TYD_NOT_FOUND, and TYD_TIMEOUT. */
TYD_API tyd_status tyd_monitor_saved_state(tyd_runtime *runtime, saved_state *state, row_sink parts,
                                           row_sink durables);

/* Fill in the first four. */
typedef struct {
    saved_state state;
    const char *module;
    part_stamp stamp;
    tyd_bytes message;
    char changed[160]; /* the names of fields; "" if it changes nothing, and so is not sent */
} part_edit;

/* Has the actor replace a part, and waits for the disk. TYD_CONFLICT if the part is not as it was
 * shown, TYD_INVALID for a bad stamp or message, and the errors above and of tyd_runtime_call. */
TYD_API tyd_status tyd_monitor_edit(tyd_runtime *runtime, part_edit *edit);

static inline const char *metric_kind_name(tyd_metric_kind kind) {
    return kind == TYD_COUNTER ? "counter" : kind == TYD_HISTOGRAM ? "histogram" : "gauge";
}
