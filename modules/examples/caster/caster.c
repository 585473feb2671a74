/* An example brain. A caster patrols its row's `route`, and fights with its `skills`: it casts the
 * first that its target lacks, and when the target has them all, it hits.
 *
 * Any monster can also be given the state "flee", for when it is badly hurt. */
#include <tickyard/game.h>

enum { FLEE_BELOW_PERCENT = 25, FLEE_LENGTH = 5 };

typedef struct {
    size_t next_point;
} memory;

static bool is_due_on_patrol(tyd_ctx *ctx, void *subject) {
    const tyd_mind *mind = subject;
    tyd_point unused;
    return mind->is_rested && !mind->target.bits && tyd_mind_route_point(mind, 0, &unused);
}

/* It replaces wandering, so at each point the monster rests, and a fight breaks it off. */
static void patrol(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    memory *own = mind->memory;
    tyd_point point;
    if (tyd_mind_route_point(mind, own->next_point++, &point)) tyd_mind_walk(mind, point, 0);
}

static void stand(tyd_ctx *ctx, void *mind) {
    tyd_mind_halt(mind);
}

static void fight(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    const tyd_names *skills = &mind->row->skills;
    for (size_t i = 0; i < skills->count && mind->is_ready; i++) {
        if (tyd_unit_stacks(mind->target_unit, skills->items[i]) == 0)
            tyd_mind_cast(mind, skills->items[i], mind->target);
    }
    tyd_mind_hit(mind);
}

static bool is_losing(tyd_ctx *ctx, void *subject) {
    const tyd_mind *mind = subject;
    int64_t max_hp = tyd_unit_stat(mind->unit, "max_hp") / TYD_FIXED(1);
    return mind->target.bits && 100 * tyd_unit_hp(mind->unit) < FLEE_BELOW_PERCENT * max_hp;
}

static void flee(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    if (mind->is_moving && mind->time_in_state > 0) return;
    double gap = tyd_distance(mind->at, mind->target_at);
    tyd_point away = {1, 0};
    if (gap > 0)
        away = (tyd_point){(mind->at.x - mind->target_at.x) / gap,
                           (mind->at.y - mind->target_at.y) / gap};
    tyd_mind_walk(
        mind, (tyd_point){mind->at.x + FLEE_LENGTH * away.x, mind->at.y + FLEE_LENGTH * away.y}, 0);
}

TYD_MODULE(.name = "caster", .version = TYD_VERSION,
           .exports = TYD_EXPORTS(
               TYD_BRAIN("caster", .memory_size = sizeof(memory),
                         .states = TYD_STATES([TYD_STATE_WANDER] = {"patrol", .enter = patrol},
                                              [TYD_STATE_ATTACK] = {"cast", .enter = stand,
                                                                    .execute = fight}),
                         .transitions = TYD_TRANSITIONS({TYD_FROM(TYD_STATE_IDLE), TYD_STATE_WANDER,
                                                         is_due_on_patrol})),
               TYD_EXTRA_STATE("flee", .when = is_losing, .execute = flee)));
