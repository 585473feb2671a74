/* Opens the arena, and speaks for its guests. */
#include "arena.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/metrics.h>
#include <tickyard/skill.h>

enum { GUESTS_MAX = 512, OP_SUMMON = 9000, OP_EDIT, OP_READ_PARTY };

tyd_sim *sim;
uint64_t expected_errors, expected_losses;
uint64_t units_running;
static guest *guests[GUESTS_MAX];
static size_t guest_count;

#define TABLE(name, csv)                                  \
    {                                                     \
        .table = (name), .text = { csv, sizeof(csv) - 1 } \
    }

/* So that a change to the game's balance breaks no test of its rules. */
static tyd_status load_tables(tyd_ctx *ctx) {
    static const tyd_table_source tables[] = {
        TABLE("buffs", "name,duration_ms,modifiers,tags,survives_death\n"
                       "vigour,,,,yes\ngrace,6000,,,\ndawn,600000,,,yes\n"
                       "fury,20000,damage+100%,,\nchill,4000,speed*0.5,,\ndaze,3000,,stun,\n"),
        TABLE(
            "monsters",
            "name,hp,damage,speed,wander_radius,sight_range,sight_threat,brain,skills,respawn_ms\n"
            "dummy,100,0,0,0,,,,,\nrat,10,0,0,0,,,,,5000\nmouse,10,0,0,0,,,,,\n"
            "brute,1000,500,0,0,2,10,,,\nhag,1000,0,0,0,2,10,caster,daze,\n"),
        TABLE(TYD_SKILLS_TABLE, "name,for_players,cooldown_ms,range,radius,power,buffs,cast_ms\n"
                                "jab,yes,1000,2,,100%,\nbolt,yes,5000,10,,200%,chill\nsmite,,,99,,"
                                "900%\nnova,yes,5000,,4,100%,\n"
                                "fury,yes,60000,,,,fury\nlance,yes,1000,30,,100%,,900\n"),
        TABLE("zones", "name,core\nyard,0\ntower,1\ncellar,0\n"),
        TABLE("walls", "name,zone,x0,y0,x1,y1\nrack,cellar,4,-3,5,5\n"),
        TABLE("portals", "name,zone,x,y,leads_to\n"
                         "up,yard,0,10,tower\ndown,yard,0,10,cellar\nback,tower,0,10,yard\n"),
        TABLE("camps", "name,zone,x,y,monster\na,yard,20,0,dummy\nb,yard,-20,0,rat\n"
                       "c,yard,-20,2,mouse\nd,yard,0,-20,brute\ne,yard,20,20,hag\n"
                       "f,cellar,1,1,rat\n"),
        TABLE("items", "name,slot,damage,max_hp,speed\nsword,weapon,8,30,2\nclub,weapon,1,,\n"),
        TABLE("drops", "monster,percent,items\nrat,100,sword\nmouse,100,club\n"),
    };
    return tyd_tables_load(ctx, tables, sizeof tables / sizeof *tables);
}

static profile_edit *next_edit;

static tyd_status on_edit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    next_edit(ctx, tyd_extended_saved(ctx));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def editor = {
    .extends = "player",
    .extends_saved = &profile__descriptor,
    .handlers =
        TYD_HANDLERS({.opcode = OP_EDIT, .fn = on_edit, .from_client = true, .awaits = true}),
};

static uint64_t party_read;

static tyd_status read_party(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    party_read = tyd_unit_party(tyd_unit_of(ctx, tyd_self(ctx)));
    return TYD_OK;
}

static tyd_status count_unit(tyd_ctx *ctx, void *state) {
    units_running++;
    return TYD_OK;
}

static void discount_unit(tyd_ctx *ctx, void *state) {
    units_running--;
}

static const tyd_actor_def informer = {
    .extends = TYD_UNIT_TYPE,
    .on_start = count_unit,
    .on_stop = discount_unit,
    .handlers = TYD_HANDLERS({.opcode = OP_READ_PARTY, .fn = read_party}),
};

static const tyd_module_def editor_module =
    TYD_MODULE_DEF(.name = "editor", .opcodes = TYD_OPCODES({OP_EDIT, OP_READ_PARTY}),
                   .actors = TYD_ACTORS(&editor, &informer));

uint64_t party_of_body(const guest *self) {
    party_read = UINT64_MAX;
    OK(tyd_post(tyd_sim_runtime(sim), (tyd_actor){self->body}, OP_READ_PARTY, TYD_NO_BODY));
    pass_ms(1);
    cr_assert(party_read != UINT64_MAX);
    return party_read;
}

wish to_edit(profile_edit *edit) {
    next_edit = edit;
    return (wish){.opcode = OP_EDIT};
}

void edit_profile(guest *self, profile_edit *edit) {
    OK(ask(self, to_edit(edit)));
}

static void load(tyd_load_def def) {
    tyd_error error;
    if (tyd_runtime_load(tyd_sim_runtime(sim), &def, &error) != TYD_OK)
        cr_assert_fail("%s", error.message);
}

static void open_with(tyd_sim_def def, const tyd_module_def *tables) {
    def.log_level = TYD_LOG_ERROR;
    def.limits = &(tyd_limits){.idle_timeout = TYD_FOREVER, .far_spawns = 64};
    OK(tyd_sim_create(&def, &sim, NULL));
    char folder[PATH_MAX];
    const tyd_setting place[] = {{.name = "tables", .value = "arena/tables"}};
    const tyd_setting dawn[] = {{.name = "time_zone", .value = "Asia/Shanghai"}};
    const tyd_setting cheap[] = {{.name = "hash_kib", .value = "8"},
                                 {.name = "hash_passes", .value = "1"}};
    load((tyd_load_def){.path = "accounts", .settings = TYD_LIST(cheap)});
    static const char *const services[] = {"presence", "chat",        "party", "trade",
                                           "mail",     "leaderboard", "http"};
    for (size_t i = 0; i < sizeof services / sizeof *services; i++)
        load((tyd_load_def){.path = services[i]});
    load((tyd_load_def){.path = "game",
                        .settings = TYD_LIST(place),
                        .folder = tyd_module_folder(folder, sizeof folder)});
    if (tables) load((tyd_load_def){.module = tables});
    load((tyd_load_def){.path = "caster"});
    load((tyd_load_def){.path = "ogre"});
    load((tyd_load_def){.path = "character", .settings = TYD_LIST(dawn)});
    load((tyd_load_def){.path = "combat"});
    load((tyd_load_def){.path = "social"});
    if (tables) load((tyd_load_def){.module = &editor_module});
    OK(tyd_runtime_start(tyd_sim_runtime(sim), NULL));
}

static tyd_status summon(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_actor_for(ctx, "player", msg->body, &(tyd_actor){0});
}

static const tyd_actor_def usher = {
    .name = "usher",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_SUMMON, .fn = summon, .max_size = TYD_NAME_MAX}),
};

void load_player(const char *name) {
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    OK(tyd_post(runtime, tyd_runtime_find(runtime, "usher"), OP_SUMMON, tyd_text(name)));
    pass_ms(100);
}

void open_arena(void) {
    open_arena_in(NULL);
}

static const tyd_module_def test_module =
    TYD_MODULE_DEF(.name = "test", .opcodes = TYD_OPCODES({OP_SUMMON, OP_SUMMON}),
                   .actors = TYD_ACTORS(&usher), .on_prepare = load_tables);

void open_arena_in(const char *data) {
    open_with((tyd_sim_def){.cores = 3, .data = data}, &test_module);
}

void open_arena_node(tyd_sim_def def) {
    open_with(def, &test_module);
}

void open_installed_arena(tyd_sim_def def) {
    open_with(def, NULL);
}

void close_arena(void) {
    EXPECT(metric("handler_errors"), expected_errors);
    EXPECT(metric("notices_unheard") + metric("undelivered_full"), expected_losses);
    tyd_sim_destroy(sim);
    while (guest_count > 0) free(guests[--guest_count]);
}

void crash_arena(void) {
    tyd_sim_set_store(sim, TYD_SIM_STORE_DOWN, 0);
    close_arena();
}

uint64_t metric(const char *name) {
    int64_t value;
    OK(tyd_metric_read(tyd_sim_runtime(sim), TYD_ALL_CORES, name, &value));
    return value;
}

static void pass_and_read(int64_t ms) {
    tyd_sim_advance(sim, TYD_MS(ms));
    tyd_frame frame;
    for (size_t i = 0; i < guest_count; i++) {
        guest_wait(guests[i], ms);
        while (tyd_sim_receive(guests[i]->client, &frame) == TYD_OK)
            OK(guest_take(guests[i], frame));
    }
}

/* Views go on only while guests answer, so of a long time, the end passes in steps. */
void pass_ms(int64_t ms) {
    enum { STEP = 100, STEPPED = 10000 };
    if (ms > STEPPED) pass_and_read(ms - STEPPED);
    for (ms = ms > STEPPED ? STEPPED : ms; ms > STEP; ms -= STEP) pass_and_read(STEP);
    pass_and_read(ms);
}

guest *connect_guest(void) {
    EXPECT(guest_count < GUESTS_MAX, true);
    guest *self = guests[guest_count++] = calloc(1, sizeof *self);
    OK(tyd_sim_connect(sim, &self->client));
    return self;
}

void tell(guest *self, wish what) {
    wish_send(self->client, ++self->asked, what);
}

tyd_status ask(guest *self, wish what) {
    tell(self, what);
    pass_ms(100);
    EXPECT(self->answered, self->asked);
    return self->status;
}

guest *log_in(guest *self, const char *name) {
    if (ask(self, to_register(name)) != TYD_OK) OK(ask(self, to_log_in(name)));
    return self;
}

guest *join_realm(const char *name, uint32_t realm) {
    guest *self = connect_guest();
    OK(guest_knock(self, name, realm));
    pass_ms(100);
    EXPECT(self->answered, self->asked);
    OK(self->status);
    return self;
}

guest *join(const char *name) {
    return join_realm(name, 1);
}

guest *join_as_guest(void) {
    guest *self = connect_guest();
    OK(ask(self, (wish){.opcode = ACCOUNTS_LOG_IN_AS_GUEST_OPCODE}));
    OK(ask(self, to_enter(1)));
    return self;
}

static const sighted *own(const guest *self) {
    for (size_t i = 0; i < self->unit_count; i++) {
        if (self->units[i].id == self->body) return &self->units[i];
    }
    cr_assert_fail("the guest does not see itself");
    abort();
}

#define PASS_UNTIL(condition)                    \
    for (int waits = 0; !(condition); waits++) { \
        EXPECT(waits < 300, true);               \
        pass_ms(100);                            \
    }

void walk(guest *self, float x, float y) {
    OK(ask(self, to_move(x, y)));
    PASS_UNTIL(tyd_distance(own(self)->at, (tyd_point){x, y}) < 0.01)
}

void go_through(guest *self, uint8_t portal) {
    walk(self, 0, 10);
    OK(ask(self, to_travel(portal)));
}

void slay(guest *self, const char *monster) {
    OK(ask(self, to_attack(seen(self, monster)->id)));
    PASS_UNTIL(seen(self, monster)->hp == 0)
}

void loot(guest *self, const char *monster) {
    slay(self, monster);
    walk(self, (float)seen(self, monster)->at.x, (float)seen(self, monster)->at.y);
    OK(ask(self, to_pick_up(self->loot)));
}

const char *make_store(void) {
    static char in_memory[sizeof "/dev/shm/tickyard-arena-XXXXXX"], on_disk[sizeof in_memory];
    snprintf(in_memory, sizeof in_memory, "/dev/shm/tickyard-arena-XXXXXX");
    snprintf(on_disk, sizeof on_disk, "/tmp/tickyard-arena-XXXXXX");
    return mkdtemp(in_memory) ? in_memory : mkdtemp(on_disk);
}

void remove_store(const char *data) {
    static const char *const files[] = {"store.db", "store.lock", ""};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", data, files[i]);
        OK(remove(path));
    }
}
