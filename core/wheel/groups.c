/* A group is a ring of timers, linked through their plans and found by its key. */
#include "wheel/groups.h"

static timer_plan *plan_at(const timers *self, uint32_t index) {
    return wheel_timer(&self->wheel, index)->plan;
}

bool group_join(timers *self, timer_plan *plan, uint32_t index) {
    uint32_t first = map_get(&self->groups, plan->scope, plan->group);
    if (!first) {
        plan->group_previous = plan->group_next = index;
        return map_put(&self->groups, plan->scope, plan->group, index);
    }
    plan->group_next = first;
    plan->group_previous = plan_at(self, first)->group_previous;
    plan_at(self, plan->group_previous)->group_next = index;
    plan_at(self, first)->group_previous = index;
    return true;
}

void group_leave(timers *self, timer_plan *plan, uint32_t index) {
    if (plan->group_next == index) {
        map_remove(&self->groups, plan->scope, plan->group);
        return;
    }
    plan_at(self, plan->group_previous)->group_next = plan->group_next;
    plan_at(self, plan->group_next)->group_previous = plan->group_previous;
    if (map_get(&self->groups, plan->scope, plan->group) == index) {
        map_put(&self->groups, plan->scope, plan->group, plan->group_next);
    }
}

size_t timers_visit_group(timers *self, uint32_t scope, uint64_t group, timer_visitor *visit,
                          void *context) {
    timers_free_cancelled(self);
    uint32_t index = map_get(&self->groups, scope, group);
    if (!index) return 0;
    uint32_t last = plan_at(self, index)->group_previous;
    for (size_t count = 1;; count++) {
        uint32_t next = plan_at(self, index)->group_next;
        visit(context, wheel_timer(&self->wheel, index), index);
        if (index == last) return count;
        index = next;
    }
}
