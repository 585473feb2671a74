/* Finds ids, names and buckets for new services. */
#include "host/new_services.h"

#include "common/error.h"

#define LOOK_DELAY TYD_MS(2)

static bool is_new_service(const struct catalog *earlier, const struct actor_type *type) {
    return type->def.route == TYD_SERVICE && !type_is_retired(type) &&
           type->parts->generation > earlier->generation;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_NEW_SERVICE(each, earlier, next)                                              \
    for (size_t each##_index = NO_TYPE + 1; each##_index < (next)->type_count; each##_index++) \
        for (const struct actor_type *each = (next)->types[each##_index];                      \
             each && is_new_service(earlier, each); each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

static tyd_status refuse(const struct actor_type *type, tyd_status status, tyd_error *error) {
    return FAIL(error, status, "can't spawn the service \"%s\": %s", type->name,
                status == TYD_EXISTS ? "an actor has that name" : tyd_status_text(status));
}

static bool is_listed(struct cluster *cluster, const char *name, size_t *count) {
    pthread_mutex_lock(&cluster->lock);
    const struct view *view = &cluster->view;
    bool is_there = false;
    for (uint32_t i = 0; i < view->service_count; i++)
        is_there |= strcmp(view->services[i].text, name) == 0;
    *count = view->service_count;
    pthread_mutex_unlock(&cluster->lock);
    return is_there;
}

tyd_status new_services_check(tyd_runtime *runtime, const struct catalog *earlier,
                              const struct catalog *next, tyd_error *error) {
    struct runtime_shared *shared = &runtime->shared;
    size_t unlisted = 0, listed;
    FOR_EACH_NEW_SERVICE(type, earlier, next) {
        if (names_find(&shared->names, type->name).bits) return refuse(type, TYD_EXISTS, error);
        if (!type_roams(shared, type) || is_listed(shared->cluster, type->name, &listed)) continue;
        if (MAX(listed, shared->cluster->service_count) + ++unlisted > SERVICES_MAX)
            return FAIL(error, TYD_LIMIT,
                        "the cluster has had %d services, so there is no room for \"%s\"",
                        SERVICES_MAX, type->name);
    }
    return TYD_OK;
}

/* Core 0 has followed the bucket of any service that this node lacked, so it goes on with that. */
static tyd_status list_one(tyd_runtime *runtime, const struct actor_type *type, tyd_error *error) {
    struct cluster *cluster = runtime->shared.cluster;
    struct service *own = service_of_name(cluster, type->name);
    if (!own) {
        uint64_t id = cluster->service_count < SERVICES_MAX
                          ? actor_table_lend(&runtime->shared.shards[0]->actors)
                          : 0;
        if (!id) return refuse(type, TYD_LIMIT, error);
        own = &cluster->services[cluster->service_count];
        own->name = type->original->name;
        own->id = id;
        own->bucket = NO_BUCKET;
        cluster->service_count++;
    }
    const struct driver *driver = runtime->driver;
    tyd_time deadline = driver->now(runtime) + cluster_lease(cluster);
    errand_rouse(&cluster->membership);
    while (own->bucket == NO_BUCKET) {
        tyd_time now = driver->now(runtime);
        if (now >= deadline)
            return FAIL(error, TYD_UNAVAILABLE,
                        "the service \"%s\" can't be added to the cluster's view in the database",
                        type->name);
        driver->await(runtime, &runtime->loaded_code.for_cores.followed, now + LOOK_DELAY);
    }
    return TYD_OK;
}

tyd_status new_services_list(tyd_runtime *runtime, const struct catalog *earlier,
                             const struct catalog *next, tyd_error *error) {
    FOR_EACH_NEW_SERVICE(type, earlier, next) {
        if (type_roams(&runtime->shared, type)) TYD_TRY(list_one(runtime, type, error));
    }
    return TYD_OK;
}

/* 0 if it has none. */
static uint64_t id_of_service(tyd_runtime *runtime, const struct catalog *next,
                              const struct actor_type *type) {
    if (type_roams(&runtime->shared, type))
        return service_of_name(runtime->shared.cluster, type->name)->id;
    for (size_t i = 0; i < next->birth_count; i++) {
        if (next->births[i].type == type->index) return next->births[i].id;
    }
    return 0;
}

static tyd_status name_one(tyd_runtime *runtime, struct catalog *next,
                           const struct actor_type *type) {
    struct runtime_shared *shared = &runtime->shared;
    if (!type_roams(shared, type)) {
        uint64_t id = actor_table_lend(&shared->shards[type->index % shared->core_count]->actors);
        if (!id) return TYD_LIMIT;
        next->births[next->birth_count++] = (struct birth){id, type->index};
    }
    actor_name name;
    name_from_text(&name, type->name);
    return names_add_private(&shared->names, &name, id_of_service(runtime, next, type));
}

void new_services_unname(tyd_runtime *runtime, const struct catalog *earlier,
                         const struct catalog *next) {
    FOR_EACH_NEW_SERVICE(type, earlier, next) {
        actor_name name;
        name_from_text(&name, type->name);
        uint64_t id = id_of_service(runtime, next, type);
        if (id) names_give_up(&runtime->shared.names, &name, id);
    }
}

tyd_status new_services_name(tyd_runtime *runtime, const struct catalog *earlier,
                             struct catalog *next, tyd_error *error) {
    if (!(next->births = calloc(next->type_count, sizeof *next->births)))
        return FAIL_NO_MEMORY(error);
    FOR_EACH_NEW_SERVICE(type, earlier, next) {
        tyd_status status = name_one(runtime, next, type);
        if (status == TYD_OK) continue;
        new_services_unname(runtime, earlier, next);
        return refuse(type, status, error);
    }
    return TYD_OK;
}
