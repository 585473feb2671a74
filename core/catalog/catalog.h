/* Everything that the loaded modules declare, in the form that cores look it up in. The host builds
 * a catalog before the cores start, and another for each reload. Cores only read them. An index
 * means the same in all of a run's catalogs: see reload/slots.h. */
#pragma once

#include <tickyard/runtime.h>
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

/* What a load or a reload has given for one. */
struct given_setting {
    tyd_setting given;
    const char *folder; /* or NULL */
};

struct module_metric {
    tyd_metric_def def;
    const struct module *module;
    size_t first_cell; /* among each core's: its value, and then a histogram's buckets */
};

/* What stays the same from one of a module's builds to the next. It points into none of them, and
 * lasts as long as the runtime. */
struct module {
    const char *name;
    uint32_t index;
    uint16_t hooks;          /* the first of its HOOKS entries among the handlers */
    _Atomic bool has_shared; /* the one field that a core writes */

    /* For whoever builds a catalog. See declared.h. */
    bump_allocator memory;
    struct kept *kept;
    struct actor_type *originals;
    struct module *next; /* among all that have been loaded */
};

enum { BUILD_ID_DIGITS = 12 };

/* One loading of a module's code. Its settings and metrics point into the module's memory. */
struct build {
    tyd_module_def def;
    struct holds holds; /* by catalogs and versions */
    struct module *module;
    const char *path; /* absolute, or NULL if it is linked into the program */
    uint64_t reloads; /* of the module, up to this one */
    tyd_wall_time loaded_at;
    char id[BUILD_ID_DIGITS + 1];   /* from its SHA-256, or "" if it is linked in */
    struct module_file *file;       /* or NULL */
    struct script *script;          /* or NULL */
    _Atomic uint32_t *sharers;      /* of those two, as a build that is put back is a copy */
    void *(*exception_state)(void); /* of the C++ runtime that it uses, or NULL */

    struct setting *settings;      /* beside those of `def` */
    struct module_metric *metrics; /* the same */
    struct given_setting *given;   /* to it or an earlier build, whether it declares them or not */
    size_t given_count;
    const char *folder; /* for the fallbacks of paths, or NULL */

    struct build *previous; /* its own copy of the one that it has replaced, or NULL */
    struct build *next;     /* among those that are loaded */
};

/* HOOK_GUEST stands for a module's code that runs outside its own handlers and hooks. */
typedef enum {
    HOOK_START,
    HOOK_STOP,
    HOOK_UNDELIVERED,
    HOOK_EVENTS_MISSED,
    HOOK_GUEST,
    HOOK_AWAITING_GUEST,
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
    bool is_slow;        /* in a core's own copy: each call is timed by itself */
    bool is_retired;     /* it has no `fn` and accepts nothing, but old actors may refer to it */
    uint32_t generation; /* of the catalog that has added it, or retired it */
    const struct module *module;
    const struct actor_type *type; /* the original; NULL for a module's hook */
    const char *hook;              /* its name, or NULL */
    const char *name; /* the game's for it, or NULL. A core's own copy does not follow reloads */
    counter calls;    /* in a core's own copy */
    const tyd_method *method; /* if it is typed */
    tyd_typed_fn *typed_fn;
    uint64_t name_hash; /* in a script, whose opcodes pass from one name to another; or 0 */
};

/* For the `state_offset` of an extension that a reload has added: see scheduler/late_parts.h. */
#define STATE_IS_APART UINT32_MAX

/* Where a job goes. */
typedef enum { POOL_WORKERS, POOL_STORE, POOLS } job_pool;

struct work {
    const char *name;
    tyd_work_fn *fn; /* NULL once retired, and for the store's, as are its `module` and `catalog` */
    const struct module *module;
    job_pool pool;
    bool is_write;    /* to the store: its asker always learns whether it has happened */
    bool skips_limit; /* something other than its pool's limit bounds it */
    struct catalog *catalog;
};

struct export {
    tyd_export shown; /* with "" for its kind and name, once it is retired */
    const char *kind;
    const char *name;
    struct module *module;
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

/* Each core has room for all of these. Those that are retired count too. */
enum {
    MODULES_MAX = 1024,
    TYPES_MAX = 16384,
    HANDLERS_MAX = UINT16_MAX,
    EXPORTS_MAX = 65536,
    METRIC_CELLS_MAX = 262144
};

enum { PARTS_MAX = UINT8_MAX, NO_PART = PARTS_MAX };

/* What one module brings to an actor type. Once retired, it has only its `module`. */
struct actor_part {
    const struct module *module;
    tyd_actor_def def;
    uint32_t state_offset;
    uint32_t state_room;
    uint16_t hooks; /* the first of its HOOKS entries among the handlers */
    bool is_retired;
    uint32_t generation;         /* of the catalog that has added it, or brought it back */
    uint32_t first_version;      /* of its state, as it was then */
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
    /* It lasts as long as the runtime, and has no parts or code: only the name, module, index,
     * route and persistence. It takes the type's place in catalogs once that is retired. */
    const struct actor_type *original;

    struct actor_part *parts; /* its own, then each that extends it */
    uint8_t part_count;
    /* Over all the parts. */
    bool has_hook[HOOKS];
    bool hook_awaits[HOOKS];
    bool may_await;            /* for some message */
    uint16_t runtime_handlers; /* of a persistent type: the index of the first */
    size_t state_size;         /* without the parts that lie apart */
    bool has_state_apart;
    /* Each is a catalog's generation, or 0. */
    uint32_t narrowed_in; /* the latest to refuse something that the one before it took */
    uint32_t refitted_in; /* the latest to add or retire an extension */

    const struct module *module;
    tyd_actor_def def; /* with the defaults filled in, and `name` for its own */
    char name[TYD_NAME_MAX + 1];

    /* Of an original. */
    char *first_owner; /* the module that first stored it, whose name a struct of format 1 bears */
    struct actor_type *next_original;
};

/* A service that has its id and name, and is to be spawned as its core takes up a catalog. */
struct birth {
    uint64_t id;
    uint16_t type; /* if that is retired, they are given up instead */
};

struct catalog {
    uint32_t generation;          /* how many have come before it */
    uint32_t oldest_generation;   /* of those that were in use as it was built */
    uint32_t reshared_in;         /* the latest for which a reload has replaced shared data */
    struct shared_version **kept; /* by module: what its code still sees of such data; or NULL */
    struct module **modules;
    struct build **builds; /* beside them */
    size_t module_count;
    size_t build_count; /* one more, with a module that has failed to start, and is withdrawn */
    /* Its last module has yet to start, so no client, and no other module's actor, reaches that. */
    bool is_on_probation;
    bool has_login_gate;
    bool has_new_takers; /* of durable timers and mail: persistent types, or handlers of those */
    struct actor_type **types; /* the first is NO_TYPE */
    size_t type_count;
    struct handler *handlers; /* the first is NO_HANDLER */
    size_t handler_count;
    struct export *exports;
    size_t export_count;
    struct work *works;
    size_t work_count;
    struct module_metric *metrics; /* all that any build has had */
    size_t metric_count;
    size_t metric_cells;
    struct birth *births;
    size_t birth_count;
    bump_allocator memory;
    struct holds holds;              /* see catalog_switch.h */
    struct catalog *older;           /* the next that is still in use */
    _Atomic(struct catalog *) newer; /* for the cores that have yet to leave this one */
    const struct runtime_code *runtime_code;
    uint16_t route_slots;
    uint16_t routes[OPCODES]; /* the type that takes an opcode from clients */
};

static inline bool type_is_retired(const struct actor_type *type) {
    return type->part_count == 0;
}

static inline bool module_is_on_probation(const struct catalog *catalog,
                                          const struct module *module) {
    return catalog->is_on_probation && module == catalog->modules[catalog->module_count - 1];
}

/* Whether a part has stayed all the way from one catalog's type to another's. Part 0 is the type.
 */
static inline bool part_is_in_both(const struct actor_type *a, const struct actor_type *b,
                                   size_t index) {
    return index < a->part_count && index < b->part_count && !a->parts[index].is_retired &&
           !b->parts[index].is_retired && a->parts[index].generation == b->parts[index].generation;
}

/* Whether an extension has come or gone between the two. */
static inline bool parts_differ(const struct actor_type *was, const struct actor_type *is) {
    return is->refitted_in > was->catalog->generation;
}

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
    if (LIKELY(handler_accepts(&catalog->handlers[*handler], size))) return TYD_OK;
    *handler = type_handler(catalog->types[type->index], opcode);
    if (*handler == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    return handler_accepts(&catalog->handlers[*handler], size) ? TYD_OK : TYD_BAD_SIZE;
}

static inline const tyd_module_def *catalog_def_of(const struct catalog *catalog,
                                                   const struct module *module) {
    return &catalog->builds[module->index]->def;
}

/* Each returns NULL if there is none, or only one that is retired. */
const struct module *catalog_find_module(const struct catalog *catalog, const char *name);
const struct actor_part *type_find_part(const struct actor_type *type, const struct module *module);
const struct actor_type *catalog_find_type(const struct catalog *catalog, const char *name);
const struct actor_type *catalog_find_stored_type(const struct catalog *catalog, const char *name);
const struct handler *type_find_handler(const struct actor_type *type, const char *name);
const tyd_export_def *catalog_find_export(const struct catalog *catalog, const char *kind,
                                          const char *name);
const struct work *catalog_find_work(const struct catalog *catalog, const char *name);
const tyd_method *module_find_method(const tyd_module_def *def, uint16_t opcode);
const struct setting *build_find_setting(const struct build *build, const char *name);

bool catalog_has_persistent_type(const struct catalog *catalog);
bool catalog_has_work(const struct catalog *catalog);
