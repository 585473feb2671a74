/* A player's kills: in all, today, and on the leaderboard. */
#include "character.h"
#include "tickyard/leaderboard.tyd.h"

#define TALLY_TIMER "tally"
#define BOARD "kills"

/* The timer is durable, so the tally ends at dawn. For a player who is away then, it catches up. */
static tyd_status await_dawn(tyd_ctx *ctx) {
    tyd_calendar_def dawn = dawn_rule(ctx);
    tyd_durable_def reset = {.name = TALLY_TIMER,
                             .repeat = dawn.repeat,
                             .hour = dawn.hour,
                             .time_zone = dawn.time_zone,
                             .handler = "new day",
                             .catches_up = true};
    return tyd_durable_start(ctx, &reset);
}

/* The send commits with the profile, so the board counts each kill once. With no kills, it only
 * learns the player's name. */
tyd_status tally_add(tyd_ctx *ctx, const player *self, uint32_t kills, uint32_t kills_today) {
    Profile *own = tyd_saved(ctx);
    own->kills += kills;
    own->kills_today += kills_today;
    if (kills_today > 0) TYD_TRY(await_dawn(ctx));
    if (own->kills == 0) return TYD_OK;

    Leaderboard__Score score = LEADERBOARD__SCORE__INIT;
    score.account = (char *)self->account;
    score.name = own->name;
    score.score = kills;
    score.mode = LEADERBOARD__SCORE__MODE__ADD;
    return leaderboard_admin_submit_send_to(ctx, "leaderboard", tyd_text(BOARD), &score);
}

/* Until the next kill there is nothing to reset. */
void tally_end_day(tyd_ctx *ctx) {
    Profile *own = tyd_saved(ctx);
    own->kills_today = 0;
    tyd_durable_cancel(ctx, TALLY_TIMER);
}
