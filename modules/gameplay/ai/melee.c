/* Idle, wander, chase, attack, return and dead. */
#include "ai/melee.h"

#include "ai/mind.h"

static void stand(tyd_ctx *ctx, void *mind) {
    tyd_mind_halt(mind);
}

static double draw_coordinate(tyd_ctx *ctx) {
    enum { STEPS = 1 << 20 };
    return (double)tyd_random(ctx, 2 * STEPS + 1) / STEPS - 1;
}

static void set_out(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    tyd_point offset;
    do {
        offset.x = draw_coordinate(ctx);
        offset.y = draw_coordinate(ctx);
    } while (squared_distance(offset, (tyd_point){0, 0}) > 1);
    double radius = mind->row->wander_radius;
    tyd_point to = {mind->home.x + offset.x * radius, mind->home.y + offset.y * radius};
    /* The way to a point behind an obstacle might lead far from home. */
    if (body_has_straight_way(ctx, mind->unit->body, to)) tyd_mind_walk(mind, to, 0);
}

static void chase(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    tyd_mind_walk(mind, mind->target_at, CHASE_SHARE * mind->row->attack_range);
}

static void attack(tyd_ctx *ctx, void *mind) {
    tyd_mind_hit(mind);
}

static void go_home(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    if (mind->time_in_state >= RETURN_PATIENCE) {
        mind_command(mind, DO_GO_HOME);
    } else {
        tyd_mind_walk(mind, mind->home, 0);
    }
    tyd_mind_think_in(mind, RETURN_PATIENCE - mind->time_in_state);
}

static bool has_target(tyd_ctx *ctx, void *subject) {
    return ((const tyd_mind *)subject)->target.bits != 0;
}

static bool must_give_up(tyd_ctx *ctx, void *mind) {
    return !has_target(ctx, mind) || melee_is_leashed(mind);
}

static bool is_in_range(tyd_ctx *ctx, void *subject) {
    return ((const tyd_mind *)subject)->is_in_range;
}

static bool is_out_of_range(tyd_ctx *ctx, void *mind) {
    return !is_in_range(ctx, mind);
}

static bool is_home(tyd_ctx *ctx, void *subject) {
    const tyd_mind *mind = subject;
    return is_within(mind->at, mind->home, 0);
}

static bool is_restless(tyd_ctx *ctx, void *subject) {
    const tyd_mind *mind = subject;
    return mind->is_rested && mind->row->wander_radius > 0 && mind->row->speed > 0;
}

static bool has_stopped(tyd_ctx *ctx, void *subject) {
    return !((const tyd_mind *)subject)->is_moving;
}

const tyd_machine_def melee_machine = {
    .states = TYD_STATES([TYD_STATE_IDLE] = {"idle", .enter = stand},
                         [TYD_STATE_WANDER] = {"wander", .enter = set_out},
                         [TYD_STATE_CHASE] = {"chase", .execute = chase},
                         [TYD_STATE_ATTACK] = {"attack", .enter = stand, .execute = attack},
                         [TYD_STATE_RETURN] = {"return", .execute = go_home},
                         [TYD_STATE_DEAD] = {.name = "dead"}),
    .transitions = TYD_TRANSITIONS(
        {TYD_FROM(TYD_STATE_IDLE) | TYD_FROM(TYD_STATE_WANDER), TYD_STATE_CHASE, has_target},
        {TYD_FROM(TYD_STATE_CHASE) | TYD_FROM(TYD_STATE_ATTACK), TYD_STATE_RETURN, must_give_up},
        {TYD_FROM(TYD_STATE_CHASE), TYD_STATE_ATTACK, is_in_range},
        {TYD_FROM(TYD_STATE_ATTACK), TYD_STATE_CHASE, is_out_of_range},
        {TYD_FROM(TYD_STATE_RETURN), TYD_STATE_IDLE, is_home},
        {TYD_FROM(TYD_STATE_IDLE), TYD_STATE_WANDER, is_restless},
        {TYD_FROM(TYD_STATE_WANDER), TYD_STATE_IDLE, has_stopped}),
};
