/* Each deed must either work, or leave an error for someone to see. No request may go unanswered,
 * and once there is memory again the server must serve, with all that it has acknowledged. */
#include "game.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <tickyard/metrics.h>
#include <unistd.h>

#include "../arena/guest.h"
#include "annex.h"
#include "common/check.h"
#include "scarcity.h"

enum { OP_PING = 1, OP_HELLO, FURY = 1, TO_TOWER = 0 };

#define MOMENT TYD_MS(100)
#define PATIENCE TYD_SEC(8) /* beyond every timeout and retry */

static struct game {
    const char *folder;
    tyd_sim *sim;
    tyd_runtime *runtime;
    tyd_error error; /* of the start */
    guest guests[5];
    bool has_had_error; /* from a call, or in a reply */
    bool has_sword;     /* so the server has said */
} game;

static guest *const ann = &game.guests[0], *const bob = &game.guests[1];
static guest *const ann_again = &game.guests[2], *const ann_at_last = &game.guests[3];
static guest *const browser = &game.guests[4];

static bool works(tyd_status status) {
    game.has_had_error |= status != TYD_OK;
    return status == TYD_OK;
}

static void read_frames(guest *self) {
    tyd_frame frame;
    tyd_status status;
    while ((status = tyd_sim_receive(self->client, &frame)) == TYD_OK || status == TYD_NO_MEMORY) {
        if (status == TYD_NO_MEMORY) {
            scarcity_relieve();
            continue;
        }
        if (frame.opcode == OP_HELLO) frame.body = TYD_NO_BODY;
        CHECK(guest_take(self, frame) == TYD_OK);
        game.has_sword |= frame.opcode == CHARACTER_PICK_UP_OPCODE && frame.status == TYD_OK;
        works(frame.status);
    }
    if (status == TYD_STOPPED && !self->parting) self->parting = TYD_PARTED_LOST;
    game.has_had_error |= self->parting && self->parting != TYD_PARTED_REPLACED;
}

static void pass(tyd_duration time) {
    tyd_sim_advance(game.sim, time);
    if (scarcity_relieve()) tyd_sim_advance(game.sim, time); /* for what has had to wait */
    for (guest *each = game.guests; each < browser; each++) {
        if (each->client) read_frames(each);
    }
}

static bool ask(guest *self, wish what) {
    if (!works(wish_send(self->client, self->asked + 1, what))) return false;
    self->asked++;
    for (tyd_duration waited = 0; self->answered < self->asked && !self->parting;
         waited += MOMENT) {
        CHECK(waited < PATIENCE);
        pass(MOMENT);
    }
    return self->answered == self->asked && self->status == TYD_OK;
}

#define BYTES(literal) tyd_bytes_of(literal, sizeof(literal) - 1)

/* Short of memory, a view may be a frame late. */
static bool comes_to_see(guest *self, const char *name) {
    if (!seen(self, name)) pass(MOMENT);
    return seen(self, name);
}

/* The last cannot know whether the first's registration has committed. */
static bool log_in_as(guest *self, const char *name) {
    if (self == ann || self == bob) return ask(self, to_register(name));
    return ask(self, to_log_in(name)) || (self == ann_at_last && ask(self, to_register(name)));
}

static bool join(guest *self, const char *name) {
    const wish hello = {OP_HELLO, 2, {0, 1}};
    return works(tyd_sim_connect(game.sim, &self->client)) && (self != bob || ask(self, hello)) &&
           log_in_as(self, name) && ask(self, to_enter(1)) && comes_to_see(self, name);
}

static bool load(tyd_load_def def) {
    return works(tyd_runtime_load(game.runtime, &def, &game.error));
}

/* In place of the real one, whose libraries leak or crash if their constructors can't allocate. */
static const tyd_actor_def no_listener = {.name = "http"};
static const tyd_module_def no_http =
    TYD_MODULE_DEF(.name = "http", .actors = TYD_ACTORS(&no_listener));

static bool load_services(void) {
    static const char *const others[] = {"presence", "chat", "party",
                                         "trade",    "mail", "leaderboard"};
    const tyd_setting cheap[] = {{.name = "hash_kib", .value = "8"},
                                 {.name = "hash_passes", .value = "1"}};
    bool has_loaded = load((tyd_load_def){.path = "accounts", .settings = TYD_LIST(cheap)});
    for (size_t i = 0; has_loaded && i < COUNT_OF(others); i++)
        has_loaded = load((tyd_load_def){.path = others[i]});
    return has_loaded && load((tyd_load_def){.module = &no_http});
}

static bool start(void) {
    const tyd_limits limits = {.save_interval = TYD_MS(500)};
    tyd_sim_def def = {
        .cores = 2, .log_level = TYD_LOG_WARNING, .limits = &limits, .data = game.folder};
    if (!works(tyd_sim_create(&def, &game.sim, &game.error))) return false;
    game.runtime = tyd_sim_runtime(game.sim);
    const tyd_setting tables[] = {{.name = "tables", .value = TABLES}};
    const tyd_setting dawn[] = {{.name = "time_zone", .value = "Broken_Hill"}};
    bool has_started =
        load_services() && load((tyd_load_def){.path = "game", .settings = TYD_LIST(tables)}) &&
        load((tyd_load_def){.path = "caster"}) &&
        load((tyd_load_def){.path = "character", .settings = TYD_LIST(dawn)}) &&
        load((tyd_load_def){.path = "combat"}) && load((tyd_load_def){.path = "social"}) &&
        works(tyd_runtime_start(game.runtime, &game.error));
    tyd_status status =
        tyd_metric_read(game.runtime, TYD_ALL_CORES, "module_arena_kills", &(int64_t){0});
    CHECK(status == TYD_OK || !has_started);
    return has_started;
}

static bool log_in(void) {
    return join(ann, "ann") && join(bob, "bob") && seen(ann, "bob") && seen(ann, "rat");
}

static bool fight(void) {
    uint64_t rat = seen(ann, "rat")->id;
    if (!ask(ann, to_cast(FURY, 0)) || !ask(ann, to_attack(rat))) return false;
    pass(10 * MOMENT);
    return ann->kills == 1 && ann->loot && strstr(seen(ann, "ann")->buffs, "fury");
}

static bool loot(void) {
    return ask(ann, to_pick_up(ann->loot)) && ask(ann, to_wear(0)) &&
           seen(ann, "ann")->max_hp == 130;
}

static bool chat(void) {
    return ask(ann, to_say(1, "hi")) && strcmp(bob->chat, "ann: hi\n") == 0;
}

static bool change_zone(void) {
    return ask(ann, to_travel(TO_TOWER)) && strcmp(ann->zone, "tower") == 0 && seen(ann, "ann") &&
           !seen(bob, "ann");
}

/* A ping in a WebSocket message whose mask is zero. Nothing reads the answer. */
static bool open_websocket(void) {
    tyd_bytes opening = BYTES("GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\n"
                              "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                              "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
                              "\x82\x8c\0\0\0\0\0\0\0\0\0\1\0\0\0\0\0\1");
    if (!works(tyd_sim_connect(game.sim, &browser->client)) ||
        !works(tyd_sim_write(browser->client, opening)))
        return false;
    pass(MOMENT);
    return works(tyd_sim_write(browser->client, TYD_NO_BODY));
}

static bool reload(void) {
    tyd_actor tables = tyd_runtime_find(game.runtime, TYD_TABLES_SERVICE);
    tyd_reload_def combat = {.name = "combat"};
    if (!works(tyd_runtime_reload(game.runtime, &combat, 1, NULL, NULL)) ||
        !works(tyd_post(game.runtime, tables, TYD_OP_RELOAD_TABLES, TYD_NO_BODY)))
        return false;
    pass(MOMENT);
    return ask(ann, to_move(0, 0));
}

static bool change(tyd_reload_def def) {
    return works(tyd_runtime_reload(game.runtime, &def, 1, NULL, NULL));
}

static bool grow(void) {
    const tyd_setting rooms[] = {{.name = "rooms", .value = "rooms.csv"}};
    return load((tyd_load_def){
               .module = &annex_module, .settings = TYD_LIST(rooms), .folder = "/"}) &&
           change((tyd_reload_def){.module = &bare_annex_module}) &&
           change((tyd_reload_def){"annex", .previous = true}) &&
           ask(ann, (wish){.opcode = OP_VISIT_ANNEX});
}

static bool come_back(void) {
    return join(ann_again, "ann") && strcmp(ann_again->zone, "tower") == 0 &&
           strcmp(ann_again->worn[SLOT__WEAPON], "sword") == 0 && ann_again->kills == 1 &&
           strstr(seen(ann_again, "ann")->buffs, "fury");
}

static uint64_t metric(const char *name) {
    int64_t value;
    CHECK(tyd_metric_read(game.runtime, TYD_ALL_CORES, name, &value) == TYD_OK);
    return (uint64_t)value;
}

static bool has_told_anyone(void) {
    struct stat log;
    CHECK(fstat(STDERR_FILENO, &log) == 0);
    return game.has_had_error || log.st_size > 0 || metric("undelivered_other") > 0;
}

static void check_recovery(void) {
    for (guest *each = game.guests; each <= browser; each++) {
        tyd_sim_disconnect(each->client);
        each->client = NULL;
    }
    pass(TYD_MINUTES(65)); /* bob may resume for a while, and a board stays loaded for an hour */
    CHECK(metric("clients") + metric("clients_away") + metric("memberships") == 0);
    CHECK(metric("persistent_actors") + metric("unsaved") + metric("awaits") == 0);
    CHECK(join(ann_at_last, "ann") && ask(ann_at_last, to_say(1, "hi")));
    CHECK(strcmp(ann_at_last->chat, "ann: hi\n") == 0);
    CHECK(!seen(ann_at_last, "bob"));
    CHECK(!game.has_sword || ann_at_last->bag[0][0] || ann_at_last->worn[SLOT__WEAPON][0]);
}

static tyd_status play(void) {
    static bool (*const deeds[])(void) = {log_in,         fight,  loot, chat,     change_zone,
                                          open_websocket, reload, grow, come_back};
    size_t done = 0;
    while (done < COUNT_OF(deeds) && deeds[done]()) done++;
    scarcity_relieve();
    if (done < COUNT_OF(deeds)) {
        dprintf(STDOUT_FILENO, "deed %zu has failed\n", done);
        pass(PATIENCE);
        CHECK(scarcity_has_struck() && has_told_anyone());
    }
    if (scarcity_has_struck()) check_recovery();
    tyd_status status = tyd_runtime_stop(game.runtime, NULL);
    CHECK(status == TYD_OK || scarcity_has_struck());
    return status;
}

/* The dynamic loader has its own words, and short of memory it cuts them short. */
static bool blames_memory(void) {
    dprintf(STDOUT_FILENO, "the start has failed: %s\n", game.error.message);
    return strstr(game.error.message, "memory") ||
           strstr(game.error.message, "can't load a module");
}

bool play_game(const char *folder) {
    game = (struct game){.folder = folder};
    bool has_started = start();
    CHECK(has_started || (scarcity_has_struck() && blames_memory()));
    bool has_stragglers = has_started && play() == TYD_TIMEOUT;
    tyd_sim_destroy(game.sim);
    return !has_stragglers;
}
