/* One reading of a Lua module: its code, its schemas, and the descriptor that it declares. Cores
 * share it, and each runs the code again to make an image of its own. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/runtime.h>

#include "base/script.h"
#include "schema/descriptors.h"
#include "vm/vm.h"

struct lua_source {
    const char *name;  /* as `require` takes it, or "" for the first */
    const char *title; /* for messages, after an "@" */
    tyd_bytes code;    /* compiled */
};

/* A handler of a Lua type. */
struct lua_handler {
    uint16_t opcode;
    const char *name;         /* of its function, or NULL if that is under the opcode */
    const tyd_method *method; /* NULL for plain bytes */
};

/* A type, or an extension. */
struct lua_type {
    tyd_actor_def def;
    const char *name; /* that of the type that it is, or extends */
    size_t index;     /* in the order declared */
    bool may_wait;
    const ProtobufCMessageDescriptor *argument;
    tyd_bytes (*start_argument)(const tyd_ctx *ctx);
    struct lua_handler *handlers; /* by opcode, beside `defs` */
    tyd_handler_def defs[];       /* which the catalog points to, and so leads here */
};

/* A sorted list, in which a name that stands for two things has the value NULL. */
typedef struct {
    struct lua_name {
        const char *name;
        const void *value;
        bool gives_way; /* to a namesake, as a service's does to a game's */
    } * items;
    size_t count;
} lua_names;

struct lua_build {
    struct script script;
    tyd_module_def def;
    _Atomic uint32_t holds;                    /* by the runtime, and each image */
    _Atomic bool is_closed;                    /* the runtime has let go */
    const struct lua_binding *const *bindings; /* the last is NULL */

    const char *folder; /* that `require` and schemas start from */
    const char *prefix; /* of its files' titles */
    struct lua_source *sources;
    size_t source_count;
    bool is_sealed; /* no more files are read */
    char *content;  /* the script's, as are the next */
    const char **paths;

    schema protos;                   /* whose memory has all else that is here */
    lua_names rpcs;                  /* to a tyd_method */
    lua_names messages;              /* to a descriptor */
    lua_names pushes;                /* to a tyd_method */
    lua_names unit_fields;           /* the same */
    TYD_LIST_OF(tyd_method) methods; /* of all files, imports too */
    lua_names refusals;              /* to a ProtobufCEnumValue. They are few, and not sorted */

    struct lua_type **types;
    size_t type_count;
    uint16_t callback_opcode; /* for timers, events and replies */
    tyd_export_def *exports;

    struct image *images[TYD_CORES_MAX]; /* each core's own */
};

/* An event that has a name in Lua, and a struct as its body. */
struct lua_event {
    const char *name;
    uint16_t number;
    void (*push)(lua_State *L, tyd_bytes body);
};

/* A part of the API. */
struct lua_binding {
    /* Adds to the table `tickyard`, which is on the top of the stack. */
    void (*open)(lua_State *L);
    /* Optional: adds exports, from what the code has declared. That is at the index given. */
    void (*describe)(lua_State *L, struct lua_build *build, int declared);
    /* Optional: adjusts an extension of a type that it knows, before its handlers are added. */
    void (*extend)(struct lua_type *type);
    const struct lua_event *events; /* optional; the last has no name */
};

static inline struct lua_build *build_of_script(const struct script *script) {
    return CONTAINER_OF(script, struct lua_build, script);
}

/* With one hold, which closing its script releases. NULL if memory runs out. */
struct lua_build *lua_build_new(const struct lua_binding *const *bindings);
void lua_build_release(struct lua_build *self);

/* Zeroed memory, and a copy of a text or of NULL, that last as long as the build. */
void *lua_build_take(struct lua_build *self, size_t count, size_t size);
const char *lua_build_keep(struct lua_build *self, const char *text);

/* Notes a file that the build is made of. */
void lua_build_add_file(struct lua_build *self, const char *path, tyd_bytes content);

void lua_build_add_export(struct lua_build *self, tyd_export_def export);

void lua_names_add(lua_names *self, const char *name, const void *value, bool gives_way);
void lua_names_sort(lua_names *self);

/* NULL if it has no such name. */
const struct lua_name *lua_names_find(const lua_names *self, const char *name);

/* The value of a name, or an error that calls it `what`, such as "rpc". */
const void *lua_names_need(lua_State *L, const lua_names *self, const char *name, const char *what);
