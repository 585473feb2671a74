/* Only the unit that a client's frames are routed to hears its answers, so a view that has been
 * superseded stalls. */
#include "view/binding.h"

#include <stdlib.h>

#include "unit/orders.h"
#include "view/fields.h"
#include "view/replica.h"
#include "view/stream.h"

/* An heir's frames must be later than any that the old unit may still send. */
enum { HEIRS_LEAD = 1 << 16 };

static tyd_status start_view(tyd_ctx *ctx, tyd_unit *unit, struct view begun) {
    struct replica *replica = replica_need(ctx, unit);
    struct view *view = replica ? malloc(sizeof *view) : NULL;
    if (!view) return TYD_NO_MEMORY;
    replica_end_view(ctx, unit);
    *view = begun;
    view->unit = unit;
    view->is_fresh = true;
    list_init(&view->in_zone);
    replica->view = view;
    replica->is_stale = replica->has_stale_stats = true;
    stream_wake(ctx, view);
    return TYD_OK;
}

static void route_if(tyd_ctx *ctx, tyd_client client, tyd_actor from, tyd_actor to) {
    tyd_client_rebind(ctx, client, TYD_UNIT_TYPE, from, to);
}

/* Its client may have been bound to another unit since, which must stand. */
static void let_go(tyd_ctx *ctx, tyd_unit *unit) {
    const struct view *view = view_of(unit);
    if (!view) return;
    route_if(ctx, view->client, view->bound_as, (tyd_actor){0});
    if (view->earlier_as.bits) route_if(ctx, view->client, view->earlier_as, (tyd_actor){0});
    replica_end_view(ctx, unit);
}

/* The order's source is the id that the caller has bound the client to. */
static tyd_status bind(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    tyd_client client = {(uint64_t)given->amount};
    if (monster_of(unit->body) || unit->buffs.is_leaving) {
        route_if(ctx, client, given->source, (tyd_actor){0});
        return TYD_INVALID;
    }
    if (tyd_unit_client(unit).bits != client.bits) let_go(ctx, unit);
    route_if(ctx, client, (tyd_actor){0}, given->source); /* an earlier unbind may have come late */
    uint32_t stream = (uint32_t)tyd_random(ctx, 0);
    TYD_TRY(start_view(
        ctx, unit, (struct view){.client = client, .bound_as = given->source, .stream = stream}));
    /* If the client moves to another node before a zone sends it anything, it has this to answer.
     */
    if (!viewed_zone_of(unit)) stream_send_end(ctx, view_of(unit));
    return TYD_OK;
}

static tyd_status unbind(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    if (tyd_unit_client(unit).bits == (uint64_t)given->amount) let_go(ctx, unit);
    return TYD_OK;
}

tyd_status binding_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, msg->opcode == OP_BIND ? bind : unbind);
}

/* The route is set from here, so that of two binds the later stands, whichever unit is quicker. */
tyd_status tyd_unit_bind(tyd_ctx *ctx, tyd_actor unit, tyd_client client) {
    if (!client.bits || tyd_monster_row_of(tyd_unit_of(ctx, unit))) return TYD_INVALID;
    order made = {.source = unit, .amount = (int64_t)client.bits};
    TYD_TRY(order_give(ctx, unit, OP_BIND, bind, &made, sizeof made));
    tyd_status status = tyd_client_bind(ctx, client, TYD_UNIT_TYPE, unit);
    if (status != TYD_OK) tyd_unit_unbind(ctx, unit, client);
    return status;
}

tyd_status tyd_unit_unbind(tyd_ctx *ctx, tyd_actor unit, tyd_client client) {
    order made = {.amount = (int64_t)client.bits};
    return order_give(ctx, unit, OP_UNBIND, unbind, &made, sizeof made);
}

tyd_client tyd_unit_client(const tyd_unit *unit) {
    return unit && view_of(unit) ? view_of(unit)->client : (tyd_client){0};
}

void binding_write(const tyd_unit *unit, tyd_writer *out) {
    const struct view *view = view_of(unit);
    tyd_write_u64(out, view ? view->client.bits : 0);
    tyd_write_u64(out, view ? view->bound_as.bits : 0);
    tyd_write_u32(out, view ? view->stream : 0);
    tyd_write_u32(out, view ? view->sequence + HEIRS_LEAD : 0);
    fields_write(unit, out);
}

tyd_status binding_inherit(tyd_ctx *ctx, tyd_unit *unit, tyd_bytes written) {
    tyd_reader reader = tyd_reader_of(written);
    struct view begun = {.client = {tyd_read_u64(&reader)}};
    begun.bound_as.bits = tyd_read_u64(&reader);
    begun.stream = tyd_read_u32(&reader);
    begun.sequence = tyd_read_u32(&reader);
    if (reader.left > 0) TYD_TRY(fields_set(ctx, unit, tyd_read_bytes(&reader, reader.left)));
    return begun.client.bits ? start_view(ctx, unit, begun) : TYD_OK;
}

static void start_over(tyd_ctx *ctx, struct view *view) {
    tyd_metric_add(ctx, METRIC_VIEW_RESTARTS, 1);
    stream_rest(view);
    stream_restart(view);
    stream_wake(ctx, view);
}

void binding_reclaim(tyd_ctx *ctx, tyd_unit *unit) {
    struct view *view = view_of(unit);
    if (!view) return;
    view->sequence += 2 * HEIRS_LEAD;
    start_over(ctx, view);
}

tyd_status binding_on_answer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    struct view *view = view_of(unit);
    tyd_reader reader = tyd_reader_of(msg->body);
    uint32_t stream = tyd_read_u32(&reader), sequence = tyd_read_u32(&reader);
    bool has_taken = tyd_read_u8(&reader);
    if (!view || !msg->client.bits) return TYD_OK;
    if (stream != view->stream) {
        /* A unit that the client was bound to before has sent it a late fresh frame. */
        if (has_taken && msg->client.bits == view->client.bits) start_over(ctx, view);
        return TYD_OK;
    }
    if (is_later(sequence, view->sequence)) return TYD_OK;
    if (view->client.bits != msg->client.bits && view->earlier_as.bits)
        route_if(ctx, msg->client, view->earlier_as, view->bound_as);

    bool was_away = view->client.bits != msg->client.bits || pacing_has_given_up(&view->pacing);
    bool is_awaited = pacing_take_answer(&view->pacing, sequence, tyd_now(ctx));
    view->client = msg->client;
    if (was_away || (is_awaited && !has_taken)) start_over(ctx, view);
    return TYD_OK;
}
