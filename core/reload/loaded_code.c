/* Keeps the lists of catalogs and builds. */
#include "reload/loaded_code.h"

#include "base/thread.h"
#include "catalog/modules.h"
#include "common/error.h"
#include "reload/builds.h"
#include "reload/catalog_rebuild.h"
#include "scheduler/shared_version.h"

static struct catalog *latest_of(const struct loaded_code *self) {
    return atomic_load(&self->for_cores.latest);
}

/* One hold for each core, and one while it is the latest. */
static void make_latest(struct loaded_code *self, struct catalog *catalog) {
    catalog->holds.released = &self->for_cores.released;
    atomic_store(&catalog->holds.count, self->shared->core_count + 1);
    atomic_store(&self->for_cores.latest, catalog);
}

void loaded_code_init(struct loaded_code *self, struct runtime_shared *shared) {
    self->shared = shared;
    pthread_mutex_init(&self->lock, NULL);
    sem_init(&self->for_cores.followed, 0, 0);
    sem_init(&self->for_cores.released, 0, 0);
    make_latest(self, &shared->first_catalog);
}

void loaded_code_add_build(struct loaded_code *self, struct build *build) {
    build->holds.released = &self->for_cores.released;
    build->next = self->builds;
    self->builds = build;
    if (build->exception_state) atomic_store(&self->shared->has_exceptions, true);
    for (const struct module *each = self->modules; each; each = each->next) {
        if (each == build->module) return;
    }
    build->module->next = self->modules;
    self->modules = build->module;
}

void loaded_code_adopt(struct loaded_code *self, struct build *build) {
    pthread_mutex_lock(&self->lock);
    hold_take(&build->holds);
    loaded_code_add_build(self, build);
    pthread_mutex_unlock(&self->lock);
}

struct module *loaded_code_find_module(const struct loaded_code *self, const char *name) {
    struct module *each = self->modules;
    while (each && strcmp(each->name, name) != 0) each = each->next;
    return each;
}

struct catalog *loaded_code_borrow(struct loaded_code *self) {
    pthread_mutex_lock(&self->lock);
    struct catalog *latest = latest_of(self);
    hold_take(&latest->holds);
    pthread_mutex_unlock(&self->lock);
    return latest;
}

const struct actor_type *loaded_code_find_type(struct loaded_code *self, const char *name) {
    struct catalog *latest = loaded_code_borrow(self);
    const struct actor_type *type = catalog_find_type(latest, name);
    if (type) type = type->original;
    hold_release(&latest->holds);
    return type;
}

tyd_status loaded_code_check_room(struct loaded_code *self, uint32_t *oldest_generation,
                                  tyd_error *error) {
    size_t count = 0;
    pthread_mutex_lock(&self->lock);
    for (struct catalog *each = latest_of(self); each; each = each->older) {
        if (atomic_load(&each->holds.count) == 0) continue;
        *oldest_generation = each->generation;
        count++;
    }
    pthread_mutex_unlock(&self->lock);
    if (count < CATALOGS_MAX) return TYD_OK;
    return FAIL(error, TYD_LIMIT,
                "handlers or jobs are still running the code from before each of %d reloads, which "
                "is the limit",
                CATALOGS_MAX - 1);
}

tyd_status loaded_code_publish(struct loaded_code *self, struct catalog *next, tyd_error *error) {
    struct runtime_shared *shared = self->shared;
    pthread_mutex_lock(&self->lock);
    tyd_status status =
        self->is_sealed ? FAIL(error, TYD_STOPPED, "the server is stopping") : TYD_OK;
    if (status == TYD_OK) {
        for (size_t i = 0; i < next->build_count; i++) hold_take(&next->builds[i]->holds);
        next->older = latest_of(self);
        atomic_store(&self->for_cores.failed_migrations, 0);
        atomic_fetch_add(&self->for_cores.cores_behind, shared->core_count);
        make_latest(self, next);
        atomic_store(&next->older->newer, next);
        hold_release(&next->older->holds);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* No core reads a catalog's entry until the version that replaces this one has been appended. */
static bool keep_version(struct catalog *catalog, uint32_t module, struct shared_version *version) {
    if (module >= catalog->module_count || (version && catalog->generation < version->generation))
        return true;
    if (!catalog->kept && !(catalog->kept = calloc(catalog->module_count, sizeof(void *))))
        return false;
    if (version) atomic_fetch_add(&version->holds, 1);
    version_release(catalog->kept[module]);
    catalog->kept[module] = version;
    return true;
}

bool loaded_code_keep_version(struct loaded_code *self, uint32_t module,
                              struct shared_version *version) {
    pthread_mutex_lock(&self->lock);
    struct catalog *each = latest_of(self);
    while (each && keep_version(each, module, version)) each = each->older;
    pthread_mutex_unlock(&self->lock);
    return !each;
}

static void drop_kept_versions(struct catalog *catalog) {
    for (size_t i = 0; catalog->kept && i < catalog->module_count; i++)
        version_release(catalog->kept[i]);
    free(catalog->kept);
}

void loaded_code_seal(struct loaded_code *self) {
    pthread_mutex_lock(&self->lock);
    self->is_sealed = true;
    pthread_mutex_unlock(&self->lock);
}

static void drop_catalogs(struct loaded_code *self, bool even_held) {
    for (struct catalog **link = &latest_of(self)->older, *each; (each = *link);) {
        if (!even_held && atomic_load(&each->holds.count) > 0) {
            link = &each->older;
            continue;
        }
        *link = each->older;
        drop_kept_versions(each);
        for (size_t i = 0; i < each->build_count; i++)
            atomic_fetch_sub(&each->builds[i]->holds.count, 1);
        if (each != &self->shared->first_catalog) rebuilt_catalog_free(each);
    }
}

/* The latest first, as a module may use a library that an earlier one has loaded. */
static void drop_builds(struct loaded_code *self, bool even_held) {
    for (struct build **link = &self->builds, *each; (each = *link);) {
        if (!even_held && atomic_load(&each->holds.count) > 0) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        (even_held ? build_close : build_retire)(each);
    }
}

void loaded_code_prune(struct loaded_code *self) {
    pthread_mutex_lock(&self->lock);
    drop_catalogs(self, false);
    drop_builds(self, false);
    pthread_mutex_unlock(&self->lock);
}

static void *run_pruner(void *argument) {
    struct loaded_code *self = argument;
    while (!atomic_load(&self->is_closing)) {
        semaphore_wait(&self->for_cores.released);
        loaded_code_prune(self);
    }
    return NULL;
}

int loaded_code_start_pruner(struct loaded_code *self) {
    int failure =
        self->has_pruner ? 0 : thread_start(&self->pruner, "tyd-pruner", run_pruner, self);
    self->has_pruner = !failure;
    return failure;
}

uint64_t loaded_code_count_builds_before(struct loaded_code *self, const struct build *build) {
    uint64_t count = 0;
    pthread_mutex_lock(&self->lock);
    for (const struct build *each = build->next; each; each = each->next)
        count += each->module == build->module;
    pthread_mutex_unlock(&self->lock);
    return count;
}

void loaded_code_free(struct loaded_code *self) {
    struct runtime_shared *shared = self->shared;
    atomic_store(&self->is_closing, true);
    sem_post(&self->for_cores.released);
    if (self->has_pruner) thread_join(self->pruner, TYD_FOREVER);

    drop_catalogs(self, true);
    drop_kept_versions(latest_of(self));
    if (latest_of(self) != &shared->first_catalog) rebuilt_catalog_free(latest_of(self));
    drop_builds(self, true);
    catalog_free(&shared->first_catalog);
    for (struct module *rest; self->modules; self->modules = rest) {
        rest = self->modules->next;
        module_free(self->modules);
    }
    sem_destroy(&self->for_cores.followed);
    sem_destroy(&self->for_cores.released);
    pthread_mutex_destroy(&self->lock);
}
