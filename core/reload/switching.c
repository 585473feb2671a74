/* Counts a core's outdated actors, and tells the host how a load is going. */
#include "reload/switching.h"

#include "lifecycle/module_hooks.h"

void switching_note_departure(struct shard *shard, struct catalog *from) {
    struct switching *self = shard->switching;
    struct left_catalog *entry = &self->left[self->left_count - 1];
    while (entry->catalog != from) entry--;
    if (--entry->actors > 0) return;
    *entry = self->left[--self->left_count];
    hold_release(&from->holds);
}

void switching_count_down(struct catalog_switch *all, _Atomic uint32_t *count, uint32_t by) {
    if (atomic_fetch_sub(count, by) == by) sem_post(&all->followed);
}

void switching_note_failure(struct shard *shard, tyd_status status, const tyd_error *error) {
    struct catalog_switch *all = shard->switching->all;
    if (atomic_exchange(&all->has_start_error, true)) return;
    all->start_error = *error;
    atomic_store(&all->start_status, status);
    sem_post(&all->followed);
}

void switching_note_outcome(struct shard *shard, const struct actor_type *type, tyd_status status) {
    struct catalog_switch *all = shard->switching->all;
    tyd_error error;
    if (status != TYD_OK)
        switching_note_failure(shard, fail_to_start(&error, shard, "service", type->name, status),
                               &error);
    switching_count_down(all, &all->services_starting, 1);
}

void switching_note_service(struct shard *shard, struct actor *actor) {
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras->holds_up_load) return;
    extras->holds_up_load = false;
    switching_note_outcome(shard, actor->type, actor->failure);
}
