/* The buffs on one bearer. Each that has a duration or a period has one timer.
 *
 * Hooks may change them at any call that takes a context. So a buff that ends keeps its place until
 * the outermost buffs_close, and code holds an index across such calls, never a pointer. */
#pragma once

#include "buff/kinds.h"
#include "common/time_math.h"

enum { OP_BUFF_DUE = 315, OP_SOURCE_GONE };

struct buffs;

typedef enum { RECEIVED_IN_PEACE, RECEIVED_IN_FIGHT, EVADED } reception;

/* What buffs need of whatever bears them. */
struct bearer_ops {
    /* At each application, even one that is then resisted. It changes no buff. */
    reception (*receive)(tyd_ctx *ctx, struct buffs *self, const struct kind *kind,
                         tyd_actor source);
    /* Makes sure that `restat` can't fail for this kind. */
    bool (*make_room)(struct buffs *self, const struct kind *kind);
    void (*restat)(tyd_ctx *ctx, struct buffs *self, const struct kind *changed);
    void (*damage)(tyd_ctx *ctx, struct buffs *self, tyd_damage damage);
    void (*heal)(tyd_ctx *ctx, struct buffs *self, int64_t amount, tyd_actor source);
    void (*announce)(tyd_ctx *ctx, struct buffs *self, tyd_unit_event *event);
    bool (*is_dead)(const tyd_ctx *ctx, tyd_actor other); /* as far as this core knows */
};

/* What one core's bearers have in common. It is the start of the game module's state. */
struct buff_core {
    const struct bearer_ops *bearer;
    uint32_t depth;     /* of the hooks that have led to what is running */
    uint32_t triggered; /* orders from hooks, since the last message or tick */
    tyd_duration diminish_reset;
    tyd_time quiet_until; /* for warnings */
    symbols names;
    kind_cache kinds;
};

/* What few buffs need. */
struct buff_extras {
    int64_t shield;
    tyd_watch watch; /* on the source that it ends with */
    tyd_time ends[]; /* with EXPIRE_EACH: of each stack, the earliest first */
};

struct buff {
    tyd_time next_tick; /* each may be TYD_FOREVER */
    tyd_time end;       /* the earliest of its stacks' */
    struct kind *kind;
    tyd_actor source;
    int64_t amount;
    tyd_timer timer;
    struct buff_extras *extras;
    uint64_t id : 45;
    uint64_t is_from_fight : 1;
    uint64_t is_doomed : 1; /* by a death, unless it is applied again first */
    uint64_t has_own_amount : 1;
    uint16_t stacks; /* 0 once it has ended */
};

/* Diminishing returns, in one category. */
struct tolerance {
    symbol category;
    uint32_t level;
    tyd_time fades_at; /* if no buff of the category is live */
};

/* Zero it, and set `core`. */
struct buffs {
    struct buff_core *core;
    struct buff *items; /* the oldest first */
    uint16_t count;
    uint16_t room;
    uint8_t traits; /* of all that are live */
    uint8_t nesting;
    bool has_ended_ones;
    bool is_dead;
    bool is_leaving;
    bool has_passed; /* to another core, with copies of these */
    bool is_shown;   /* to clients, so its bearer hears every event */
    uint32_t tolerance_count;
    struct tolerance *tolerances;
    uint64_t last_id;
};

/* Every change goes between these two, which nest. */
static inline void buffs_open(struct buffs *self) {
    self->nesting++;
}

void buffs_close(struct buffs *self);

/* For OP_BUFF_DUE. */
void buffs_wake(tyd_ctx *ctx, struct buffs *self, const tyd_msg *firing);

/* TYD_REFUSED if it is resisted, TYD_NOT_FOUND, TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status buffs_apply(tyd_ctx *ctx, struct buffs *self, const tyd_buff_def *def);
void buffs_remove(tyd_ctx *ctx, struct buffs *self, const tyd_buff_filter *filter);

void buffs_lose_source(tyd_ctx *ctx, struct buffs *self, tyd_actor source);

/* Once `is_dead` is set. */
void buffs_mourn(tyd_ctx *ctx, struct buffs *self);

/* Ends them all, and frees them. Not between an open and a close. */
void buffs_leave(tyd_ctx *ctx, struct buffs *self);

/* Runs each `on_damage`. */
void buffs_hook_damage(tyd_ctx *ctx, struct buffs *self, tyd_damage *damage);

/* Takes what it can of some damage from the shields, the oldest first, and returns that. It runs no
 * hook: call the second afterwards. */
int64_t buffs_absorb(struct buffs *self, int64_t amount);
void buffs_end_spent(tyd_ctx *ctx, struct buffs *self);

/* Ends those that end on damage, but for the one named, whose own tick it was. */
void buffs_break(tyd_ctx *ctx, struct buffs *self, const char *ticking);

/* Logs at most once a second on each core. */
void buff_core_warn(tyd_ctx *ctx, struct buff_core *core, const char *format, ...) TYD_PRINTF(3, 4);

/* Whether one more order may be given, which is then counted. */
bool buff_core_allows_order(tyd_ctx *ctx, struct buff_core *core);

/* Does all that has fallen due, in order of time. */
void buffs_catch_up(tyd_ctx *ctx, struct buffs *self);
