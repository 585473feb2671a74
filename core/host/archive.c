/* Keeps the lists of catalogs and builds. */
#include "host/archive.h"

#include "base/thread.h"
#include "common/error.h"
#include "host/loader.h"
#include "host/module_file.h"
#include "host/modules.h"
#include "host/successor.h"

enum { CATALOGS_MAX = 16 };

static struct catalog *latest_of(const struct archive *self) {
    return atomic_load(&self->commons->succession.latest);
}

/* One hold for each core, and one while it is the latest. */
static void make_latest(struct commons *commons, struct catalog *catalog) {
    atomic_store(&catalog->holds, commons->core_count + 1);
    atomic_store(&commons->succession.latest, catalog);
}

void archive_init(struct archive *self, struct commons *commons) {
    self->commons = commons;
    pthread_mutex_init(&self->lock, NULL);
    sem_init(&commons->succession.followed, 0, 0);
    sem_init(&commons->succession.released, 0, 0);
    make_latest(commons, &commons->first_catalog);
}

void archive_add_build(struct archive *self, struct build *build) {
    build->next = self->builds;
    self->builds = build;
    if (build->exception_state) atomic_store(&self->commons->has_exceptions, true);
}

struct catalog *archive_borrow(struct archive *self) {
    pthread_mutex_lock(&self->lock);
    struct catalog *latest = latest_of(self);
    succession_hold(&latest->holds);
    pthread_mutex_unlock(&self->lock);
    return latest;
}

void archive_give_back(struct archive *self, struct catalog *catalog) {
    succession_release(&self->commons->succession, &catalog->holds);
}

static tyd_status check_room(const struct archive *self, tyd_error *error) {
    if (self->is_sealed) return FAIL(error, TYD_STOPPED, "the server is stopping");
    size_t count = 0;
    for (struct catalog *each = latest_of(self); each; each = each->older)
        count += atomic_load(&each->holds) > 0;
    if (count < CATALOGS_MAX) return TYD_OK;
    return FAIL(error, TYD_LIMIT,
                "handlers or jobs are still running the code from before each of %d reloads, which "
                "is the limit",
                CATALOGS_MAX - 1);
}

tyd_status archive_publish(struct archive *self, struct catalog *next, struct build *builds,
                           tyd_error *error) {
    struct commons *commons = self->commons;
    pthread_mutex_lock(&self->lock);
    tyd_status status = check_room(self, error);
    if (status == TYD_OK) {
        for (struct build *rest; builds; builds = rest) {
            rest = builds->next;
            archive_add_build(self, builds);
        }
        for (size_t i = 0; i < next->module_count; i++) succession_hold(&next->builds[i]->holds);
        next->older = latest_of(self);
        atomic_store(&commons->succession.failed_migrations, 0);
        atomic_store(&commons->succession.cores_behind, commons->core_count);
        make_latest(commons, next);
        archive_give_back(self, next->older);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

void archive_seal(struct archive *self) {
    pthread_mutex_lock(&self->lock);
    self->is_sealed = true;
    pthread_mutex_unlock(&self->lock);
}

static void drop_catalogs(struct archive *self, bool even_held) {
    for (struct catalog **link = &latest_of(self)->older, *each; (each = *link);) {
        if (!even_held && atomic_load(&each->holds) > 0) {
            link = &each->older;
            continue;
        }
        *link = each->older;
        for (size_t i = 0; i < each->module_count; i++)
            atomic_fetch_sub(&each->builds[i]->holds, 1);
        if (each != &self->commons->first_catalog) successor_free(each);
    }
}

/* The latest first, as a module may use a library that an earlier one has loaded. */
static void drop_builds(struct archive *self, bool even_held) {
    for (struct build **link = &self->builds, *each; (each = *link);) {
        if (!even_held && atomic_load(&each->holds) > 0) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        if (!even_held) module_file_retire(each->file);
        build_close(each);
    }
}

void archive_prune(struct archive *self) {
    pthread_mutex_lock(&self->lock);
    drop_catalogs(self, false);
    drop_builds(self, false);
    pthread_mutex_unlock(&self->lock);
}

static void *run_pruner(void *argument) {
    struct archive *self = argument;
    while (!atomic_load(&self->is_closing)) {
        semaphore_wait(&self->commons->succession.released);
        archive_prune(self);
    }
    return NULL;
}

int archive_start_pruner(struct archive *self) {
    int failure =
        self->has_pruner ? 0 : thread_start(&self->pruner, "tyd-pruner", run_pruner, self);
    self->has_pruner = !failure;
    return failure;
}

uint64_t archive_count_builds_before(struct archive *self, const struct build *build) {
    uint64_t count = 0;
    pthread_mutex_lock(&self->lock);
    for (const struct build *each = build->next; each; each = each->next)
        count += each->module == build->module;
    pthread_mutex_unlock(&self->lock);
    return count;
}

void archive_free(struct archive *self) {
    struct commons *commons = self->commons;
    atomic_store(&self->is_closing, true);
    sem_post(&commons->succession.released);
    if (self->has_pruner) thread_join(self->pruner, TYD_FOREVER);

    drop_catalogs(self, true);
    if (latest_of(self) != &commons->first_catalog) successor_free(latest_of(self));
    drop_builds(self, true);
    catalog_free(&commons->first_catalog);
    modules_free(&commons->first_catalog);
    sem_destroy(&commons->succession.followed);
    sem_destroy(&commons->succession.released);
    pthread_mutex_destroy(&self->lock);
}
