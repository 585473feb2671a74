/* Everything that the loaded modules declare, in the form that cores look it up in. The host builds
 * a catalog before the cores start, and another for each reload. Cores only read them. An index
 * means the same in all of a run's catalogs. */
#pragma once

#include <tickyard/module.h>
#include <tickyard/work.h>

#include "base/counter.h"
#include "catalog/holds.h"
#include "common/bump_allocator.h"
#include "common/check.h"

struct setting {
    const char *name;
    const char *text;
    int64_t integer;
};

struct module_metric {
    tyd_metric_def def;
    size_t first_cell; /* among each core's: its value, and then a histogram's buckets */
};

/* What stays the same from one of a module's builds to the next. It points into none of them. */
struct module {
    const char *name;
    const char *path; /* absolute, or NULL if it is linked into the program */
    uint32_t index;
    uint16_t hooks; /* the first of its HOOKS entries among the handlers */
    bool login_gate;
    _Atomic bool has_shared; /* the one field that a core writes */
    struct setting *settings;
    size_t setting_count;
    struct module_metric *metrics;
    size_t metric_count;
    bump_allocator memory;
};

enum { BUILD_ID_DIGITS = 12 };

/* One loading of a module's code. */
struct build {
    tyd_module_def def;
    struct holds holds; /* by catalogs and versions */
    const struct module *module;
    uint64_t reloads; /* of the module, up to this one */
    tyd_wall_time loaded_at;
    char id[BUILD_ID_DIGITS + 1];   /* from its SHA-256, or "" if it is linked in */
    struct module_file *file;       /* or NULL */
    struct script *script;          /* or NULL */
    void *(*exception_state)(void); /* of the C++ runtime that it uses, or NULL */
    struct build *next;             /* among those that are loaded */
};

/* HOOK_GUEST stands for a module's code that runs outside its own handlers and hooks. */
typedef enum {
    HOOK_START,
    HOOK_STOP,
    HOOK_UNDELIVERED,
    HOOK_EVENTS_MISSED,
    HOOK_GUEST,
    HOOKS
} hook_kind;

/* A piece of game code that a core runs. Hooks have entries too, with no `fn`, so that whatever is
 * running can be named in one way. */
struct handler {
    tyd_handler_fn *fn;
    uint32_t min_size;
    uint32_t max_size;
    uint32_t state_offset;
    uint16_t opcode;
    uint8_t part;
    bool from_client;
    bool before_login;
    bool awaits;
    bool is_persistent;
    bool is_slow; /* in a core's own copy: each call is timed by itself */
    const struct module *module;
    const struct actor_type *type; /* the original; NULL for a module's hook */
    const char *hook;              /* its name, or NULL */
    const char *name; /* the game's for it, or NULL. A core's own copy does not follow reloads */
    counter calls;    /* in a core's own copy */
    const tyd_method *method; /* if it is typed */
    tyd_typed_fn *typed_fn;
};

/* Where a job goes. */
typedef enum { POOL_WORKERS, POOL_STORE, POOLS } job_pool;

struct work {
    const char *name;
    tyd_work_fn *fn; /* NULL for the store's, as are `module` and `catalog` */
    const struct module *module;
    job_pool pool;
    bool is_write;    /* to the store: its asker always learns whether it has happened */
    bool skips_limit; /* something other than its pool's limit bounds it */
    struct catalog *catalog;
};

/* Opcodes and events below this are the runtime's. */
enum { FIRST_MODULE_OPCODE = 100 };

/* Each persistent type is given a handler for these. */
enum { OPCODE_DURABLE_ALARM = 20, OPCODE_EDIT, RUNTIME_HANDLERS = 2 };

/* What the layers above give every catalog. */
struct runtime_code {
    tyd_handler_def handlers[RUNTIME_HANDLERS];
    tyd_handler_fn *run_typed;   /* the `fn` of each typed handler */
    tyd_handler_fn *run_checked; /* and of a plain one that takes an rpc from clients */
};

enum { NO_HANDLER = 0, NO_TYPE = 0, OPCODES = UINT16_MAX + 1 };

/* How many handlers a run's reloads may add. */
enum { ADDED_HANDLERS_MAX = 1024 };

enum { PARTS_MAX = UINT8_MAX, NO_PART = PARTS_MAX };

/* What one module brings to an actor type. */
struct actor_part {
    const struct module *module;
    tyd_actor_def def;
    uint32_t state_offset;
    uint32_t state_room;
    uint16_t hooks;              /* the first of its HOOKS entries among the handlers */
    struct saved_halves *halves; /* if it has lazy fields */
};

struct actor_type {
    uint32_t first_opcode;
    uint32_t opcode_span;
    uint16_t *handlers; /* for each opcode of the span, an index in the catalog's */
    uint32_t mailbox;
    uint16_t index;
    uint16_t route_slot; /* where a client keeps its actor of this type */
    struct catalog *catalog;
    const struct actor_type *original; /* in the first catalog, where its name outlasts reloads */

    struct actor_part *parts; /* its own, then each that extends it */
    uint8_t part_count;
    /* Over all the parts. */
    bool has_hook[HOOKS];
    bool hook_awaits[HOOKS];
    bool may_await;            /* for some message */
    uint16_t runtime_handlers; /* of a persistent type: the index of the first */
    size_t state_size;

    const struct module *module;
    tyd_actor_def def; /* with the defaults filled in, and `name` for its own */
    char name[TYD_NAME_MAX + 1];
};

struct catalog {
    struct module **modules;
    struct build **builds; /* beside them */
    size_t module_count;
    struct actor_type **types; /* the first is NO_TYPE */
    size_t type_count;
    struct handler *handlers; /* the first is NO_HANDLER */
    size_t handler_count;
    tyd_export *exports;
    size_t export_count;
    struct work *works;
    size_t work_count;
    size_t metric_cells;
    struct holds holds;    /* see catalog_switch.h */
    struct catalog *older; /* the next that is still in use */
    const struct runtime_code *runtime_code;
    uint16_t route_slots;
    uint16_t routes[OPCODES]; /* the type that takes an opcode from clients */
};

static inline uint16_t type_handler(const struct actor_type *type, uint16_t opcode) {
    uint32_t offset = opcode - type->first_opcode;
    return LIKELY(offset < type->opcode_span) ? type->handlers[offset] : NO_HANDLER;
}

/* These are in no table of opcodes, so nothing that game code names can reach them. */
static inline uint16_t type_runtime_handler(const struct actor_type *type, uint16_t opcode) {
    return (uint16_t)(type->runtime_handlers + opcode - OPCODE_DURABLE_ALARM);
}

/* Which layout some state of a type's own part has. */
typedef struct {
    uint32_t version;
    uint32_t size;
} state_layout;

static inline state_layout layout_of(const struct actor_type *type) {
    return (state_layout){type->def.state_version, (uint32_t)type->def.state_size};
}

static inline const char *type_stored_name(const struct actor_type *type) {
    return type->def.stored_as ? type->def.stored_as : type->name;
}

/* "" for a type's own. */
static inline const char *part_stored_name(const struct actor_part *part) {
    if (!part->def.extends) return "";
    return part->def.stored_as ? part->def.stored_as : part->module->name;
}

/* The runtime starts these, with their client or for their key. */
static inline bool type_has_own_argument(const struct actor_type *type) {
    return type->def.route == TYD_PER_CLIENT || type->def.is_persistent;
}

static inline bool handler_accepts(const struct handler *handler, size_t size) {
    return size >= handler->min_size && size <= handler->max_size;
}

/* A handler never gets a body of a size that it does not take. */
static inline void outcome_check_size(const struct handler *handler, tyd_msg *msg) {
    if (handler_accepts(handler, msg->body.size)) return;
    if (msg->status == TYD_OK) msg->status = TYD_BAD_SIZE;
    msg->body = TYD_NO_BODY;
}

/* Finds the handler for a message to an actor of this type, or says why there is none. The type may
 * be an older catalog's: the actor will have switched by the time that it takes the message. */
static inline tyd_status catalog_match(const struct catalog *catalog, const struct actor_type *type,
                                       uint16_t opcode, size_t size, uint16_t *handler) {
    *handler = type_handler(type, opcode);
    if (UNLIKELY(*handler == NO_HANDLER))
        *handler = type_handler(catalog->types[type->index], opcode);
    if (*handler == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    return handler_accepts(&catalog->handlers[*handler], size) ? TYD_OK : TYD_BAD_SIZE;
}

static inline const tyd_module_def *catalog_def_of(const struct catalog *catalog,
                                                   const struct module *module) {
    return &catalog->builds[module->index]->def;
}

/* Each returns NULL if there is none. */
const struct module *catalog_find_module(const struct catalog *catalog, const char *name);
const struct actor_part *type_find_part(const struct actor_type *type, const struct module *module);
const struct actor_type *catalog_find_type(const struct catalog *catalog, const char *name);
const struct actor_type *catalog_find_stored_type(const struct catalog *catalog, const char *name);
const struct handler *type_find_handler(const struct actor_type *type, const char *name);
const tyd_export_def *catalog_find_export(const struct catalog *catalog, const char *kind,
                                          const char *name);
const struct work *catalog_find_work(const struct catalog *catalog, const char *name);
const tyd_method *module_find_method(const tyd_module_def *def, uint16_t opcode);
const struct setting *module_find_setting(const struct module *module, const char *name);

bool catalog_has_persistent_type(const struct catalog *catalog);
