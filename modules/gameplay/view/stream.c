/* A frame that is lost leaves a gap in the sequence, which the client's next answer reports. */
#include "view/stream.h"

#include <stdlib.h>

#include "view/describe.h"

enum { FAREWELLS_MAX = 16 << 10, HEAD_MAX = 64 };

void stream_stir(tyd_ctx *ctx, struct viewed_zone *zone) {
    zone->stirs++;
    zone->has_work = true;
    if (zone->view_count > 0 && zone->managed.zone.role == ROLE_ZONE)
        pulse_rouse(ctx, &zone->pulse, zone->managed.zone.id, OP_VIEW_ROUND);
}

void stream_wake(tyd_ctx *ctx, struct view *self) {
    struct viewed_zone *zone = viewed_zone_of(self->unit);
    self->awaits_zone = !zone;
    if (!zone) return;
    if (list_is_empty(&self->in_zone)) {
        list_append(&zone->views, &self->in_zone);
        zone->view_count++;
        pacing_restart(&self->pacing, (int64_t)zone->managed.zone.def.view_bytes);
    }
    stream_stir(ctx, zone);
}

void stream_rest(struct view *self) {
    if (!list_is_empty(&self->in_zone)) viewed_zone_of(self->unit)->view_count--;
    list_remove(&self->in_zone);
}

static void drop_farewells(struct view *self) {
    free(self->farewells);
    self->farewells = NULL;
    self->farewells_size = 0;
}

void stream_restart(struct view *self) {
    self->is_fresh = true;
    drop_farewells(self);
}

void stream_add_farewell(struct view *self, tyd_bytes last, uint32_t handle) {
    size_t room = self->farewells_size + last.size + VARINT_MAX;
    uint8_t *grown = room <= FAREWELLS_MAX ? realloc(self->farewells, room) : NULL;
    if (!grown) {
        stream_restart(self);
        return;
    }
    tyd_writer out = {grown, room, self->farewells_size};
    tyd_write_bytes(&out, last);
    write_varint(&out, handle);
    tyd_write_bytes(&out, tyd_bytes_of((const uint8_t[]){PART_GONE, 0, PART_END}, 3));
    self->farewells = grown;
    self->farewells_size = out.size;
}

void stream_renew_route(tyd_ctx *ctx, struct view *self) {
    tyd_actor own = self->unit->id;
    if (self->bound_as.bits == own.bits ||
        tyd_client_rebind(ctx, self->client, TYD_UNIT_TYPE, self->bound_as, own) != TYD_OK)
        return;
    self->earlier_as = self->bound_as;
    self->bound_as = own;
}

static void write_numbers(tyd_ctx *ctx, const struct view *self, uint8_t flags, tyd_writer *frame) {
    const struct viewed_zone *zone = viewed_zone_of(self->unit);
    tyd_write_u8(frame, flags);
    write_varint(frame, self->stream);
    write_varint(frame, self->sequence + 1);
    write_signed(frame, zone ? zone_time(zone, tyd_now(ctx)) : 0);
}

void stream_write_head(tyd_ctx *ctx, const struct view *self, bool asks, tyd_writer *frame) {
    write_numbers(ctx, self, (self->is_fresh ? VIEW_IS_FRESH : 0) | (asks ? VIEW_ASKS : 0), frame);
    if (self->is_fresh) {
        tyd_write_u64(frame, tyd_unit_zone(self->unit).bits);
        write_varint(frame, self->unit->body->arrival);
    }
    tyd_write_bytes(frame, tyd_bytes_of(self->farewells, self->farewells_size));
}

void stream_send(tyd_ctx *ctx, struct view *self, tyd_bytes frame, bool asks) {
    tyd_status status = tyd_client_push(ctx, self->client, TYD_OP_VIEW, frame);
    if (status == TYD_NO_MEMORY || status == TYD_FULL)
        buff_core_warn(ctx, self->unit->buffs.core,
                       "a view's frame is lost, so it will start over: %s",
                       tyd_status_text(status));
    tyd_metric_add(ctx, METRIC_VIEW_BYTES, (int64_t)frame.size);
    pacing_note_frame(&self->pacing, ++self->sequence, frame.size, asks, tyd_now(ctx));
    self->is_fresh = false;
    drop_farewells(self);
}

void stream_send_end(tyd_ctx *ctx, struct view *self) {
    uint8_t room[HEAD_MAX];
    tyd_writer frame = tyd_writer_of(room, sizeof room);
    write_numbers(ctx, self, VIEW_ENDS, &frame);
    stream_send(ctx, self, tyd_written(&frame), false);
    stream_restart(self);
}

void stream_end(tyd_ctx *ctx, struct view *self) {
    if (viewed_zone_of(self->unit)) stream_send_end(ctx, self);
    stream_rest(self);
    self->awaits_zone = true;
}
