/* A group is a ring of timers, linked through their plans and found by its key. */
#include "wheel/groups.h"

static timer_plan *plan_at(const wheel *self, uint32_t index) {
    return wheel_timer(self, index)->plan;
}

bool group_join(map *groups, const wheel *self, timer_plan *plan, uint32_t index) {
    uint32_t first = map_get(groups, plan->scope, plan->group);
    if (!first) {
        plan->group_previous = plan->group_next = index;
        return map_put(groups, plan->scope, plan->group, index);
    }
    plan->group_next = first;
    plan->group_previous = plan_at(self, first)->group_previous;
    plan_at(self, plan->group_previous)->group_next = index;
    plan_at(self, first)->group_previous = index;
    return true;
}

void group_leave(map *groups, const wheel *self, timer_plan *plan, uint32_t index) {
    if (plan->group_next == index) {
        map_remove(groups, plan->scope, plan->group);
        return;
    }
    plan_at(self, plan->group_previous)->group_next = plan->group_next;
    plan_at(self, plan->group_next)->group_previous = plan->group_previous;
    if (map_get(groups, plan->scope, plan->group) == index)
        map_put(groups, plan->scope, plan->group, plan->group_next);
}
