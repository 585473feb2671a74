/* Makes a swarm behave like players, who come and go, and have busy and quiet spells. */
#include "bots/crowd.h"

#include <math.h>

#include "base/clock.h"
#include "report.h"

enum { BEATS_A_SECOND = 25, REMINDER_MIN_MS = 500, REMINDER_SPREAD_MS = 3000 };

/* How the crowd acts just now. Rates are for each bot and second. */
typedef struct {
    double attendance; /* the share of bots that want to be online */
    double echo_rate;
    double remind_rate;
} mood;

#define JOIN_RATE 2.0
#define WANDER_OFF_RATE 0.02

/* Starts at `high`, and swings to `low` and back in each period. */
static double wave(double seconds, double period, double low, double high) {
    return low + (high - low) * (1 + cos(2 * M_PI * seconds / period)) / 2;
}

/* The periods share no factor, so that the charts do not look alike, or soon repeat. */
static mood mood_at(tyd_duration elapsed) {
    double seconds = (double)elapsed / (double)TYD_SEC(1);
    return (mood){
        .attendance = wave(seconds, 41, 0.4, 1),
        .echo_rate = wave(seconds, 13, 2, 10),
        .remind_rate = wave(seconds, 23, 0.2, 1.2),
    };
}

/* Whether something that happens `rate` times a second does so on this beat. */
static bool happens(bot *player, double rate) {
    double draw = (double)random_next(&player->shared->random) / 0x1p64;
    return draw < rate / BEATS_A_SECOND;
}

static void chat(bot *player, const mood *now) {
    if (happens(player, now->echo_rate)) bot_send_echo(player);
    if (happens(player, now->remind_rate)) {
        uint64_t extra_ms = random_below(&player->shared->random, REMINDER_SPREAD_MS);
        bot_send_remind(player, REMINDER_MIN_MS + (uint32_t)extra_ms);
    }
}

static void act(bot *player, bool attends, const mood *now) {
    if (player->state == BOT_OFFLINE) {
        if (attends && happens(player, JOIN_RATE)) bot_connect(player);
    } else if (!bot_is_waiting(player) && (!attends || happens(player, WANDER_OFF_RATE))) {
        bot_close(player);
    } else if (attends) {
        chat(player, now);
    }
}

void crowd_play(swarm *bots) {
    tyd_time start = clock_monotonic();
    bool has_reported = false;
    while (!bots->is_stopped) {
        mood now = mood_at(clock_monotonic() - start);
        for (size_t i = 0; i < bots->count; i++) {
            act(&bots->bots[i], (double)i < now.attendance * (double)bots->count, &now);
        }
        swarm_serve(bots, TYD_SEC(1) / BEATS_A_SECOND, NULL);
        if (bots->shared.errors > 0 && !has_reported) {
            report("a bot failed, and later failures are not shown: %s",
                   bots->shared.first_error.message);
            has_reported = true;
        }
    }
}
