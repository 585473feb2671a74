/* Keeps a build's memory, and its lists of names. */
#include "load/build.h"

#include "common/array.h"
#include "common/spelling.h"
#include "support/must.h"

#define MUST_EXTEND(items, count) must_have(ARRAY_EXTEND(items, count) ? (items) : NULL)

void lua_build_release(struct lua_build *self) {
    if (atomic_fetch_sub(&self->holds, 1) > 1) return;
    void *all[] = {self->sources,      self->content,           self->paths,
                   self->exports,      self->rpcs.items,        self->messages.items,
                   self->pushes.items, self->unit_fields.items, self->refusals.items};
    for (size_t i = 0; i < COUNT_OF(all); i++) free(all[i]);
    schema_free(&self->protos);
    free(self);
}

static void close_script(struct script *script) {
    atomic_store(&build_of_script(script)->is_closed, true);
    lua_build_release(build_of_script(script));
}

struct lua_build *lua_build_new(const struct lua_binding *const *bindings) {
    struct lua_build *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->script = (struct script){&self->def, .close = close_script};
    self->bindings = bindings;
    atomic_init(&self->holds, 1);
    return self;
}

void *lua_build_take(struct lua_build *self, size_t count, size_t size) {
    return schema_take(&self->protos, MAX(count, 1), size);
}

const char *lua_build_keep(struct lua_build *self, const char *text) {
    return text ? schema_format(&self->protos, "%s", text) : NULL;
}

void lua_build_add_file(struct lua_build *self, const char *path, tyd_bytes content) {
    struct script *script = &self->script;
    MUST_EXTEND(self->paths, script->sources.count);
    self->paths[script->sources.count++] = lua_build_keep(self, path);
    script->sources.items = self->paths;

    self->content = must_resize(self->content, script->content.size + content.size + 1);
    if (content.size > 0) memcpy(self->content + script->content.size, content.data, content.size);
    script->content = tyd_bytes_of(self->content, script->content.size + content.size);
}

void lua_build_add_export(struct lua_build *self, tyd_export_def export) {
    MUST_EXTEND(self->exports, self->def.exports.count);
    self->exports[self->def.exports.count++] = export;
    self->def.exports.items = self->exports;
}

void lua_names_add(lua_names *self, const char *name, const void *value, bool gives_way) {
    MUST_EXTEND(self->items, self->count);
    self->items[self->count++] = (struct lua_name){name, value, gives_way};
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct lua_name *)left)->name, ((const struct lua_name *)right)->name);
}

void lua_names_sort(lua_names *self) {
    if (self->count == 0) return;
    qsort(self->items, self->count, sizeof *self->items, by_name);
    struct lua_name *last = self->items;
    for (const struct lua_name *each = last + 1; each < self->items + self->count; each++) {
        if (by_name(last, each) != 0) {
            *++last = *each;
        } else if (last->gives_way != each->gives_way) {
            if (last->gives_way) *last = *each;
        } else if (last->value != each->value) {
            last->value = NULL;
        }
    }
    self->count = (size_t)(last + 1 - self->items);
}

const struct lua_name *lua_names_find(const lua_names *self, const char *name) {
    if (self->count == 0) return NULL;
    return bsearch(&(struct lua_name){.name = name}, self->items, self->count, sizeof *self->items,
                   by_name);
}

const void *lua_names_need(lua_State *L, const lua_names *self, const char *name,
                           const char *what) {
    const struct lua_name *found = lua_names_find(self, name);
    if (LIKELY(found && found->value)) return found->value;
    if (found)
        vm_raise(L, "more than one %s is named \"%s\"; put its service or package first", what,
                 name);
    spelling guess = {.typed = name};
    for (size_t i = 0; i < self->count; i++) spelling_consider(&guess, self->items[i].name);
    vm_raise(L, "the module's schemas and imports have no %s \"%s\"%s%s%s", what, name,
             SUGGESTION(guess, ""));
}
