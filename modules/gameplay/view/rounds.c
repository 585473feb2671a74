/* A round goes in slices, so that a zone with thousands of clients holds up no other actor. */
#include "view/rounds.h"

#include <stdlib.h>

#include "view/frame.h"

enum { VIEWS_PER_SLICE = 128 };

void rounds_start(tyd_ctx *ctx, struct viewed_zone *self) {
    self->began = tyd_now(ctx);
    self->round = EARLIEST_ROUND + 1;
    list_init(&self->views);
}

tyd_status rounds_on_slice(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct viewed_zone *self = state;
    if (msg->opcode == OP_VIEW_SLICE) self->is_slicing = false;
    void *room = malloc(FRAME_ROOM);
    if (!room) return TYD_NO_MEMORY;
    for (int i = 0; i < VIEWS_PER_SLICE && self->views_due > 0 && self->view_count > 0; i++) {
        struct view *view = LIST_FIRST(&self->views, struct view, in_zone);
        list_remove(&view->in_zone);
        list_append(&self->views, &view->in_zone);
        self->has_work |= frame_serve(ctx, self, view, room);
        self->views_due--;
    }
    free(room);
    self->round++;
    if (self->view_count == 0) self->views_due = 0;
    if (self->views_due == 0 || self->is_slicing) return TYD_OK;
    /* If this fails, the timer goes on with the round. */
    self->is_slicing = tyd_send(ctx, tyd_self(ctx), OP_VIEW_SLICE, TYD_NO_BODY) == TYD_OK;
    return TYD_OK;
}

tyd_status rounds_on_round(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct viewed_zone *self = state;
    tyd_timer_def def = {.after = TYD_NEXT_TICK,
                         .every = self->managed.zone.def.view_period,
                         .opcode = OP_VIEW_ROUND,
                         .label = "views"};
    if (!self->pulse.timer.bits) return pulse_start(ctx, &self->pulse, &def);
    if (self->views_due > 0) return rounds_on_slice(ctx, state, msg);
    if (!self->has_work) {
        pulse_stop(ctx, &self->pulse);
        return TYD_OK;
    }
    self->has_work = false;
    self->whole_rounds++;
    self->views_due = self->view_count;
    return rounds_on_slice(ctx, state, msg);
}
