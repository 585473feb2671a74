/* Shares the budget between searches that are new and the one at the head of the queue. */
#include "zone/searches.h"

#include <tickyard/message.h>

/* What a new search may take while others wait, from the first half of the budget alone. So short
 * walks are not held up by a long one, which they can't starve either. */
enum { FIRST_TRY_MAX = 256 };

/* For a head that takes no turns, as while one of its unit's handlers awaits. */
#define HEAD_PATIENCE TYD_MS(100)

void searches_start(struct searches *self, int64_t budget) {
    *self = (struct searches){.budget = budget, .left = budget, .missed_since = TYD_FOREVER};
    list_init(&self->queue);
}

void searches_stop(struct searches *self) {
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++) {
        if (self->first_try[kind]) self->first_try[kind]->free(self->first_try[kind]);
        if (self->at_head[kind]) self->at_head[kind]->free(self->at_head[kind]);
    }
}

static void refill(struct searches *self, tyd_time now) {
    int64_t passed = now / TYD_MS(1) - self->millisecond;
    self->millisecond += passed;
    self->left = MIN(self->left + MIN(passed, 1000) * self->budget, self->budget);
}

/* If the message is lost, the next one still looks at each step. */
void seeker_give_up(tyd_ctx *ctx, struct seeker *self) {
    bool was_first = seeker_is_first(self);
    list_remove(&self->in_queue);
    self->has_tried = self->has_begun = false;
    const struct seeker *next = LIST_FIRST(&self->searches->queue, struct seeker, in_queue);
    if (was_first) self->searches->missed_since = TYD_FOREVER;
    if (was_first && next) tyd_send(ctx, next->unit, OP_SEARCH, TYD_NO_BODY);
}

static bool try_at_once(struct seeker *self, spot from, spot goal, struct path *path) {
    struct searches *all = self->searches;
    const struct level_ops *ops = self->level->ops;
    struct search **search = &all->first_try[ops->kind];
    if (!ops->begin_search(self->level, search, from, goal)) return true;
    bool is_alone = list_is_empty(&all->queue);
    int64_t allowed = is_alone ? all->left : MIN(all->left - all->budget / 2, FIRST_TRY_MAX);
    int64_t left = allowed;
    bool is_done = ops->resume_search(*search, &left, path);
    all->left -= allowed - left;
    if (is_done) return true;

    self->has_tried = true;
    if (!seeker_waits(self)) list_append(&all->queue, &self->in_queue);
    if (is_alone) {
        struct search *spare = all->at_head[ops->kind];
        all->at_head[ops->kind] = *search;
        *search = spare;
        self->has_begun = true;
    }
    return false;
}

static bool take_turn(struct seeker *self, spot from, spot goal, struct path *path) {
    const struct level_ops *ops = self->level->ops;
    struct search **search = &self->searches->at_head[ops->kind];
    self->searches->missed_since = TYD_FOREVER;
    if (!self->has_begun && !ops->begin_search(self->level, search, from, goal)) return true;
    self->has_begun = true;
    return ops->resume_search(*search, &self->searches->left, path);
}

/* It goes to the back, and will begin again. */
static void pass_over_idle_head(tyd_ctx *ctx, struct searches *self) {
    self->missed_since = MIN(self->missed_since, tyd_now(ctx));
    if (tyd_now(ctx) - self->missed_since < HEAD_PATIENCE) return;
    struct seeker *head = CONTAINER_OF(self->queue.next, struct seeker, in_queue);
    seeker_give_up(ctx, head);
    head->has_tried = true;
    list_append(&self->queue, &head->in_queue);
}

bool seeker_search(tyd_ctx *ctx, struct seeker *self, spot from, spot goal, struct path *path) {
    refill(self->searches, tyd_now(ctx));
    if (seeker_waits(self) && !seeker_is_first(self)) pass_over_idle_head(ctx, self->searches);
    bool is_done = seeker_is_first(self) ? take_turn(self, from, goal, path)
                                         : !self->has_tried && try_at_once(self, from, goal, path);
    if (is_done) seeker_give_up(ctx, self);
    return is_done;
}
