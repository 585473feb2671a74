/* Makes actors, on this core or another. */
#include "lifecycle/spawn.h"

#include <tickyard/body.h>

#include "lifecycle/restart.h"
#include "lifecycle/state_upgrade.h"
#include "lifecycle/stop.h"
#include "scheduler/context.h"
#include "scheduler/output.h"

struct spawn_args {
    const struct actor_type *type;
    const actor_name *name; /* or NULL */
    tyd_bytes state;
    uint64_t spawner;
    tyd_bytes argument;
    state_layout layout; /* of `state`, which older code may have written */
};

/* A KIND_SPAWN's body is the state with its layout, if there is any, the argument and the name. Its
 * token has the sizes of the last two. */
enum { NAME_SIZE_BITS = 8 };

/* Persistent actors serve to the last, so they must be able to start. */
static bool is_too_late(struct shard *shard, const struct spawn_args *args) {
    if (LIKELY(!shard_is_stopping(shard))) return false;
    const struct actor *spawner = actor_find(shard, args->spawner);
    return shard->phase >= PHASE_STOP_PERSISTENT || !(spawner && spawner->type->def.is_persistent);
}

static tyd_status admit(struct shard *shard) {
    if (shard->phase >= PHASE_STOP_PERSISTENT) return TYD_STOPPED;
    metrics *counts = &shard->metrics;
    bool is_full =
        limit_is_hit(&counts->actors, shard_limits(shard)->actors, &counts->limit_actors);
    return is_full ? TYD_LIMIT : TYD_OK;
}

static tyd_status take_name(struct shard *shard, const struct spawn_args *args, uint64_t id) {
    tyd_status status = args->name ? names_add(&shard->shared->names, args->name, id) : TYD_OK;
    counter_add(&shard->metrics.limit_names, status == TYD_LIMIT);
    return status;
}

static tyd_status make_state(struct shard *shard, struct actor *slot,
                             const struct spawn_args *args) {
    if (UNLIKELY(args->type->has_state_apart) && !late_parts_reset(shard, slot))
        return TYD_NO_MEMORY;
    size_t size = args->type->state_size;
    if (size == 0) return TYD_OK;
    slot->state = state_take(&shard->states, &shard->heap, size);
    if (!slot->state) return TYD_NO_MEMORY;
    memset(slot->state, 0, size);
    return state_init(shard, slot, args->state, args->layout);
}

/* Brings a vacant slot to life, and hands it what arrived early. On failure, vacate the slot. */
static tyd_status bring_to_life(struct shard *shard, struct actor *slot, uint64_t id,
                                const struct spawn_args *args) {
    if (UNLIKELY(type_is_retired(args->type) || args->type->module == shard->failed_module))
        return TYD_NOT_FOUND;
    slot->type = args->type;
    TYD_TRY(make_state(shard, slot, args));
    if (args->name && !actor_need_extras(shard, slot)) return TYD_NO_MEMORY;
    if (args->type->def.restarts &&
        !restart_prepare(shard, slot, args->state, args->layout, args->argument, args->spawner))
        return TYD_NO_MEMORY;
    struct envelope *start = NULL;
    if (args->type->has_hook[HOOK_START] &&
        !(start = envelope_with(shard, KIND_START, id, 0, args->argument)))
        return TYD_NO_MEMORY;

    struct envelope_list early = slot->mailbox;
    bool was_stopped = slot->flags & ACTOR_STOPPING;
    slot->id = id;
    slot->mailbox.first = NULL;
    slot->depth = 0;
    slot->flags = 0;
    slot->parts_started = start ? 0 : args->type->part_count;
    if (args->name) actor_extras(shard, slot)->name = *args->name;
    counter_add(&shard->metrics.actors, 1);
    counter_add(&shard->metrics.actors_spawned, 1);

    if (start) {
        start->from = args->spawner;
        mailbox_put(shard, slot, start);
    }
    for (struct envelope *envelope; (envelope = envelopes_take(&early));) {
        shard->parked_posts -= is_posted(envelope);
        deliver_or_return(shard, envelope);
    }
    if (was_stopped) actor_stop(shard, slot);
    return TYD_OK;
}

static void free_parts(struct shard *shard, struct actor *slot) {
    CHECK(!slot->first_timer && !(slot->flags & (ACTOR_HAS_FIBER | ACTOR_HAS_PARKED)));
    actor_free_state(shard, slot);
    if (slot->extras) registry_remove(&shard->extras, actor_extras(shard, slot), slot->extras);
}

void actor_lie_down(struct shard *shard, struct actor *actor) {
    free_parts(shard, actor);
    actor_table_keep(&shard->actors, actor, actor->id);
}

tyd_status actor_revive(struct shard *shard, const struct actor_type *type, uint64_t id,
                        const actor_name *name, struct actor **actor) {
    TYD_TRY(admit(shard));
    struct actor *slot = *actor = actor_table_unborn(&shard->actors, id);
    if (!slot) return TYD_NO_MEMORY;
    tyd_status status = bring_to_life(shard, slot, id, &(struct spawn_args){type, .name = name});
    if (status == TYD_OK) return TYD_OK;
    free_parts(shard, slot);
    actor_table_keep(&shard->actors, slot, id);
    return status;
}

void actor_vacate(struct shard *shard, struct actor *slot, uint64_t id, bool was_lent,
                  tyd_status reason) {
    free_parts(shard, slot);
    struct envelope_list early = slot->mailbox;
    actor_table_release(&shard->actors, slot, id, was_lent);

    for (struct envelope *envelope; (envelope = envelopes_take(&early));) {
        shard->parked_posts -= is_posted(envelope);
        return_to_sender(shard, envelope, reason);
    }
}

/* Undoes a spawn whose id is claimed, and whose name is taken if there is a `named`. */
static void abandon(struct shard *shard, uint64_t id, const struct spawn_args *named,
                    bool was_lent) {
    if (named && named->name) names_give_up(&shard->shared->names, named->name, id);
    struct actor *slot = actor_table_unborn(&shard->actors, id);
    if (slot) actor_vacate(shard, slot, id, was_lent, TYD_NOT_FOUND);
}

static tyd_status spawn_here(struct shard *shard, const struct spawn_args *args, uint64_t *id) {
    TYD_TRY(is_too_late(shard, args) ? TYD_STOPPED : admit(shard));
    uint64_t claimed = actor_table_claim(&shard->actors);
    if (!claimed) return TYD_NO_MEMORY;

    tyd_status status = take_name(shard, args, claimed);
    const struct spawn_args *taken = status == TYD_OK ? args : NULL;
    struct actor *slot = actor_at(shard, id_index(claimed));
    if (status == TYD_OK) status = bring_to_life(shard, slot, claimed, args);
    if (status == TYD_OK) {
        *id = claimed;
    } else {
        abandon(shard, claimed, taken, false);
    }
    return status;
}

static struct envelope *spawn_order(struct shard *shard, const struct spawn_args *args) {
    struct envelope *order = envelope_new(shard, KIND_SPAWN, 0);
    if (!order) return NULL;
    order->from = args->spawner;
    order->opcode = args->type->index;
    size_t name_size = args->name ? sizeof *args->name : 0;
    order->token = args->argument.size << NAME_SIZE_BITS | name_size;

    size_t layout_size = args->state.size > 0 ? sizeof args->layout : 0;
    size_t size = layout_size + args->state.size + args->argument.size + name_size;
    char *body = envelope_make_body(&shard->heap, order, size);
    if (!body) {
        envelope_free(shard, order);
        return NULL;
    }
    tyd_writer writer = tyd_writer_of(body, size);
    tyd_write_bytes(&writer, tyd_bytes_of(&args->layout, layout_size));
    tyd_write_bytes(&writer, args->state);
    tyd_write_bytes(&writer, args->argument);
    tyd_write_bytes(&writer, tyd_bytes_of(args->name, name_size));
    return order;
}

/* By way of an order, which a transaction can hold. */
static tyd_status spawn_there(tyd_ctx *ctx, uint32_t place, const struct spawn_args *args,
                              uint64_t *id) {
    struct shard *shard = ctx->shard;
    const uint64_t there = id_of(place, 1, 0);
    if (is_too_late(shard, args)) return TYD_STOPPED;
    TYD_TRY(delivery_check_way(shard, there, shard_is_stopping(shard)));
    if (place == shard->place) TYD_TRY(admit(shard));
    struct envelope *order = spawn_order(shard, args);
    if (!order) return TYD_NO_MEMORY;
    bool is_far = id_is_far(shard->shared, there);
    order->to = is_far ? shard->wiring->cluster.claim_id(shard, id_node(there), id_core(there))
                       : actor_table_lend(&shard->shared->shards[id_core(there)]->actors);
    if (!order->to) {
        envelope_free(shard, order);
        return is_far ? TYD_FULL : TYD_LIMIT;
    }
    /* If the name is refused the order still goes, with that status, to give the id back. */
    tyd_status status = take_name(shard, args, order->to);
    order->status = (uint16_t)status;
    if (status == TYD_OK) *id = order->to;
    output_dispatch(ctx, order);
    return status;
}

bool spawn_name(const struct envelope *order, actor_name *name) {
    tyd_bytes body = envelope_body(order);
    if (order->token % (1 << NAME_SIZE_BITS) == 0) return false;
    memcpy(name, (const char *)body.data + body.size - sizeof *name, sizeof *name);
    return true;
}

tyd_status spawn_check_far(const struct envelope *order, const struct actor_type *type) {
    tyd_reader reader = tyd_reader_of(envelope_body(order));
    size_t name_size = order->token % (1 << NAME_SIZE_BITS);
    size_t tail = name_size + (order->token >> NAME_SIZE_BITS);
    if (type->def.route == TYD_SERVICE || type->def.is_persistent || tail > reader.left ||
        (name_size > 0 && name_size != sizeof(actor_name)))
        return TYD_INVALID;
    if (tail == reader.left) return TYD_OK;
    state_layout given;
    if (reader.left - tail < sizeof given) return TYD_INVALID;
    memcpy(&given, reader.at, sizeof given);
    tyd_read_bytes(&reader, sizeof given);
    return state_is_readable(type, given) && reader.left - tail <= given.size ? TYD_OK
                                                                              : TYD_UNSUPPORTED;
}

void spawn_discard(struct shard *shard, struct envelope *order) {
    actor_name name;
    if (order->status == TYD_OK && spawn_name(order, &name))
        names_give_up(&shard->shared->names, &name, order->to);
    order->status = TYD_CANCELLED;
    dispatch(shard, order);
}

/* With an id that another thread has claimed, and a name that it has taken. */
static tyd_status spawn_on_loan(struct shard *shard, uint64_t id, const struct spawn_args *args) {
    struct actor *slot = actor_table_unborn(&shard->actors, id);
    tyd_status status = slot ? admit(shard) : TYD_NO_MEMORY;
    if (status == TYD_OK) status = bring_to_life(shard, slot, id, args);
    if (status == TYD_OK) {
        slot->flags |= ACTOR_ID_IS_LENT;
    } else {
        abandon(shard, id, args, true);
    }
    return status;
}

tyd_status spawn_receive(struct shard *shard, struct envelope *order) {
    if (order->status != TYD_OK) {
        abandon(shard, order->to, NULL, true);
        envelope_free(shard, order);
        return TYD_OK;
    }
    size_t name_size = order->token % (1 << NAME_SIZE_BITS);
    size_t argument_size = order->token >> NAME_SIZE_BITS;
    tyd_reader reader = tyd_reader_of(envelope_body(order));
    struct spawn_args args = {shard->catalog->types[order->opcode], .spawner = order->from};
    bool has_state = reader.left > argument_size + name_size;
    tyd_bytes layout = tyd_read_bytes(&reader, has_state ? sizeof args.layout : 0);
    if (layout.data) memcpy(&args.layout, layout.data, sizeof args.layout);
    args.state = tyd_read_bytes(&reader, reader.left - argument_size - name_size);
    args.argument = tyd_read_bytes(&reader, argument_size);
    actor_name name;
    if (name_size > 0) args.name = memcpy(&name, reader.at, sizeof name);

    TYD_TRY(spawn_on_loan(shard, order->to, &args));
    envelope_free(shard, order);
    return TYD_OK;
}

tyd_status actor_spawn_service(struct shard *shard, const struct actor_type *type, uint64_t id) {
    actor_name name;
    name_from_text(&name, type->name);
    return spawn_on_loan(shard, id, &(struct spawn_args){type, .name = &name});
}

tyd_status actor_spawn(struct shard *shard, const struct actor_type *type, const char *name,
                       uint64_t *id) {
    actor_name padded;
    struct spawn_args args = {.type = type, .name = name_from_text(&padded, name) ? &padded : NULL};
    return spawn_here(shard, &args, id);
}

tyd_status actor_reserve(struct shard *shard, const char *name, uint64_t *id) {
    actor_name padded;
    name_from_text(&padded, name);
    if (!(*id = actor_table_claim(&shard->actors))) return TYD_NO_MEMORY;
    actor_table_keep(&shard->actors, actor_at(shard, id_index(*id)), *id);
    return take_name(shard, &(struct spawn_args){.name = &padded}, *id);
}

static uint32_t core_for_key(const struct runtime_shared *shared, uint64_t key) {
    return (uint32_t)(hash_mix(key) % shared->core_count);
}

/* The core that a definition asks for, which may not exist. */
static uint32_t chosen_core(const struct shard *shard, const tyd_spawn_def *def) {
    bool has_stray_field =
        (def->beside.bits != 0) != (def->place == TYD_BESIDE) ||
        (def->by_load && def->place != TYD_ON_CORE && def->place != TYD_BY_KEY) ||
        (def->core && def->place != TYD_ON_CORE) || (def->key && def->place != TYD_BY_KEY);
    if (has_stray_field) return UINT32_MAX;
    switch (def->place) {
    case TYD_USUAL_PLACE:
    case TYD_HERE: return shard->core;
    case TYD_ON_CORE: return def->core;
    case TYD_BY_KEY: return core_for_key(shard->shared, def->key);
    case TYD_BESIDE:
        return id_is_far(shard->shared, def->beside.bits) ? 0 : id_core(def->beside.bits);
    }
    return UINT32_MAX;
}

static uint32_t chosen_place(struct shard *shard, const tyd_spawn_def *def, uint32_t core) {
    if (def->place == TYD_BESIDE) return id_place(def->beside.bits);
    bool may_go_far = def->by_load && shard->border;
    return place_of(may_go_far ? shard->wiring->cluster.lightest(shard) : shard->shared->node,
                    core);
}

/* Old code knows nothing of the state of a type that has come, or come back, since. */
static state_layout layout_known_to(const tyd_ctx *ctx, const struct actor_type *type) {
    const struct catalog *own = context_catalog(ctx);
    if (LIKELY(own == type->catalog)) return layout_of(type);
    bool is_known =
        type->index < own->type_count && part_is_in_both(own->types[type->index], type, 0);
    return is_known ? layout_of(own->types[type->index]) : (state_layout){0};
}

tyd_status tyd_spawn(tyd_ctx *ctx, const tyd_spawn_def *def, tyd_actor *actor) {
    tyd_actor unwanted;
    if (!actor) actor = &unwanted;
    actor->bits = 0;
    if (!def) return TYD_INVALID;

    struct shard *shard = ctx->shard;
    actor_name name;
    struct spawn_args args = {catalog_find_type(shard->catalog, def->type),
                              .name = def->name ? &name : NULL, .state = def->state,
                              .spawner = ctx->self, .argument = def->argument};
    if (!args.type) return def->type ? TYD_NOT_FOUND : TYD_INVALID;
    args.layout = layout_known_to(ctx, args.type);
    if (args.type->def.route == TYD_SERVICE || args.type->def.is_persistent) return TYD_INVALID;
    if (def->argument.size > 0 && args.type->def.route == TYD_PER_CLIENT) return TYD_INVALID;
    uint32_t core = chosen_core(shard, def);
    if (core >= shard->shared->core_count || (def->name && !name_from_text(&name, def->name)) ||
        !body_is_valid(def->state) || !body_is_valid(def->argument) ||
        def->state.size > args.layout.size)
        return TYD_INVALID;
    uint32_t place = chosen_place(shard, def, core);
    if (place == shard->place && !ctx->output) return spawn_here(shard, &args, &actor->bits);
    return spawn_there(ctx, place, &args, &actor->bits);
}
