/* The bazaar through every kind of fault, and then an audit of the players' ledgers. */
#include <stdlib.h>
#include <tickyard/cluster.h>

#include "../support/seed_log.h"
#include "bazaar.h"
#include "tickyard/mail.tyd.h"

enum { SEEDS = 40, STEPS = 120 };
#define REQUIRE(condition, ...) \
    if (!(condition)) cr_assert_fail(__VA_ARGS__)

static tyd_duration store_latency;
static size_t places;

static void set_stores(tyd_sim_store_fault fault) {
    for (size_t i = 0; i < places; i++) tyd_sim_set_store(rig.nodes[i], fault, store_latency);
}

static void mend(void) {
    set_stores(TYD_SIM_STORE_SOUND);
    for (size_t i = 0; i < places * places; i++)
        tyd_sim_cut(rig.nodes[i / places], rig.nodes[i % places], false);
}

/* Another starts at once. A lone server's clock then goes back, or on past every expiry. */
static void replace_node(size_t node, bool crashes) {
    tally(crashes ? "crashes" : "restarts");
    if (!crashes) mend();
    crashes ? rig_crash(node) : rig_stop(node);
    rig.def.seed += RIG_NODES_MAX;
    rig_start(node);
    if (!rig.cluster && bazaar_draw(2))
        tyd_sim_set_wall_time(rig.nodes[node], TYD_SIM_FIRST_WALL_TIME + TYD_HOURS(1));
    mend();
}

static void replace_the_expelled(void) {
    for (size_t i = 0; i < places; i++) {
        tyd_cluster_info info;
        if (tyd_cluster_read(tyd_sim_runtime(rig.nodes[i]), &info) == TYD_OK && info.is_expelled)
            replace_node(i, false);
    }
}

static void upset(void) {
    size_t node = bazaar_draw(places), other = bazaar_draw(places);
    switch (bazaar_draw(rig.cluster ? 7 : 5)) {
    case 0:
    case 1: replace_node(node, true); break;
    case 2: replace_node(node, false); break;
    case 3:
        tally("full stores");
        set_stores(TYD_SIM_STORE_FULL);
        break;
    case 4:
        tally("store outages");
        tyd_sim_set_store(rig.nodes[node], TYD_SIM_STORE_DOWN, store_latency);
        break;
    case 5:
        tally("pauses");
        tyd_sim_pause(rig.nodes[node], TYD_MS(1 + (int64_t)bazaar_draw(8000)));
        break;
    default:
        if (node != other) tally("partitions");
        if (node != other) tyd_sim_cut(rig.nodes[node], rig.nodes[other], true);
    }
}

/* A fault strikes just after the players have asked, so that it finds transactions half made. */
static void do_business(bool has_faults) {
    for (uint64_t step = 0, spell = 0; step < STEPS; step++) {
        bazaar_step();
        pass(TYD_US(bazaar_draw(4000)));
        if (has_faults && spell == 0 && bazaar_draw(30) == 0) {
            upset();
            spell = 2 + bazaar_draw(6);
        }
        pass(TYD_MS(1) << bazaar_draw(spell > 0 ? 13 : 8));
        if (spell > 0 && --spell == 0) mend();
        if (spell == 0) replace_the_expelled();
    }
    mend();
}

static bool claim_all(player *self) {
    bool is_empty = true;
    Mail__LetterQuery query = MAIL__LETTER_QUERY__INIT;
    for (const Mail__Letters *page = NULL; !page || page->has_more;) {
        if (ask(self, MAIL_LIST_OPCODE, &query) != TYD_OK) return false;
        page = reply_as(self, &mail__letters__descriptor);
        for (size_t i = 0; i < page->n_letters; i++) {
            Mail__LetterId id = MAIL__LETTER_ID__INIT;
            query.before = id.id = page->letters[i]->id;
            if (page->letters[i]->n_goods == 0) continue;
            is_empty = false;
            ask(self, MAIL_CLAIM_OPCODE, &id);
        }
    }
    return is_empty;
}

/* Until every mailbox is empty, with nothing on its way to one. */
static void gather(const Bags__Bag *bags[BAZAAR_PLAYERS]) {
    player *links[BAZAAR_PLAYERS];
    sword_slots = SIZE_MAX;
    for (size_t i = 0; i < BAZAAR_PLAYERS; i++) links[i] = JOIN(bazaar_accounts[i]);
    for (int round = 0, quiet = 0; quiet < 2; round++) {
        REQUIRE(round < 50, "the mail does not come to rest");
        bool is_empty = rig_metric("mail_stuck") == 0;
        for (size_t i = 0; i < BAZAAR_PLAYERS; i++) is_empty &= claim_all(links[i]);
        quiet = is_empty ? quiet + 1 : 0;
        if (quiet < 2) pass(TYD_SEC(1));
    }
    for (size_t i = 0; i < BAZAAR_PLAYERS; i++) {
        OK(ask(links[i], BAGS_LOOK_OPCODE, NULL));
        bags[i] = reply_as(links[i], &bags__bag__descriptor);
    }
}

TYD_PRINTF(2, 3) static unsigned times(const Bags__Bag *bag, const char *format, ...) {
    char entries[128];
    va_list rest;
    va_start(rest, format);
    vsnprintf(entries, sizeof entries, format, rest);
    va_end(rest);
    unsigned count = 0;
    for (const char *at = bag->ledger; (at = strstr(at, entries)); at++) count++;
    return count;
}

static bool fits(verdict told, unsigned happened) {
    if (told == UNSURE) tally(happened ? "unanswered, and done" : "unanswered, and not done");
    return happened <= 1 && (told == UNSURE || happened == (told == DONE));
}

/* Gives the gold that it has brought into the world. */
static int64_t audit_parcel(const Bags__Bag *const *bags, unsigned tag) {
    const parcel *self = &bazaar.parcels[tag];
    const char *from = bazaar_accounts[self->from], *to = bazaar_accounts[self->to];
    bool is_prize = self->kind == PRIZE;
    unsigned sent = is_prize ? times(bags[self->from], "*%u;", tag)
                             : times(bags[self->from], "M-gold:%u>%s;", tag, to);
    unsigned came[BAZAAR_PLAYERS] = {0};
    came[self->from] = times(bags[self->from], "M+gold:%u<%s;", tag, to);
    came[self->to] = times(bags[self->to], "M+gold:%u<%s;", tag, is_prize ? "" : from);
    REQUIRE(fits(self->told, sent), "parcel %u was sent %u times", tag, sent);
    unsigned arrivals = 0;
    for (size_t i = 0; i < BAZAAR_PLAYERS; i++) {
        REQUIRE(self->claims[i] <= came[i], "a claim of parcel %u has brought nothing", tag);
        arrivals += came[i];
    }
    REQUIRE(arrivals == sent, "parcel %u was sent %u times, and came %u", tag, sent, arrivals);
    if (sent) tally(is_prize ? "prizes" : came[self->to] ? "letters claimed" : "letters returned");
    return is_prize ? (int64_t)sent * tag : 0;
}

/* Every entry of a trade belongs to a view that the player has confirmed. */
static void audit_trades(const Bags__Bag *bag, size_t number) {
    unsigned agreed = 0;
    for (const deal *each = bazaar.deals; each < bazaar.deals + bazaar.deal_count; each++) {
        if (each->player != number) continue;
        unsigned made = times(bag, "%s", each->entries);
        REQUIRE(fits(each->told, made), "%s was made %u times", each->entries, made);
        for (const char *at = each->entries; *at; at++) agreed += made * (*at == ';');
    }
    REQUIRE(agreed == times(bag, "T"), "not all of this was agreed: %s", bag->ledger);
}

static void audit(const Bags__Bag *const *bags) {
    int64_t gold = (int64_t)BAZAAR_PLAYERS * FIRST_GOLD;
    for (unsigned tag = 1; tag <= bazaar.last_tag; tag++) {
        if (bazaar.parcels[tag].kind != NO_PARCEL) gold += audit_parcel(bags, tag);
    }
    const char *swords[BAZAAR_PLAYERS * FIRST_SWORDS];
    size_t count = 0;
    for (size_t i = 0; i < BAZAAR_PLAYERS; i++) {
        audit_trades(bags[i], i);
        gold -= bags[i]->gold;
        for (size_t k = 0; k < bags[i]->n_swords; k++) {
            for (size_t seen = 0; seen < count; seen++)
                REQUIRE(strcmp(swords[seen], bags[i]->swords[k]), "%s is copied", swords[seen]);
            REQUIRE(count < sizeof swords / sizeof *swords, "a sword is made up");
            swords[count++] = bags[i]->swords[k];
        }
    }
    EXPECT(gold, 0);
    EXPECT(count, sizeof swords / sizeof *swords);
    EXPECT(rig_metric("module_trades_open"), 0);
}

static void remove_store(const char *folder) {
    static const char *const files[] = {"store.db", "store.db-wal", "store.db-shm", "store.lock",
                                        ""};
    char path[64];
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        sprintf(path, "%s/%s", folder, files[i]);
        remove(path);
    }
}

/* One in four is a lone server, and one in eight has no fault, and so must have no error. */
static void run_seed(uint64_t seed) {
    char folder[] = "/dev/shm/tickyard-goods-XXXXXX";
    size_t nodes = seed % 4;
    bool has_faults = seed / 4 % 8 != 7;
    REQUIRE(nodes || mkdtemp(folder), "%s can't be made", folder);
    bazaar_open(seed);
    sword_slots = 3;
    places = nodes ? nodes : 1;
    store_latency = TYD_US(bazaar_draw(3000));
    tyd_load_def mail = {
        "mail", .settings = SETTINGS({"keep_seconds", "2"}, {"letters_per_minute", "100"})};
    tyd_load_def trade = {"trade",
                          .settings = SETTINGS({"invitation_seconds", "1"}, {"idle_seconds", "3"})};
    rig_open((rig_def){.seed = seed * 1000,
                       .nodes = nodes,
                       .modules = {trade, mail, {.module = &bags_module}},
                       .stalls = bazaar_draw(2) ? TYD_MS(2) : 0,
                       .data = nodes ? NULL : folder});
    mend();
    double loss = has_faults && bazaar_draw(2) ? 0.01 * (double)(1 + bazaar_draw(5)) : 0;
    if (nodes) tyd_sim_set_network(rig.cluster, loss, TYD_US(100) << bazaar_draw(5));
    do_business(has_faults);
    if (nodes) tyd_sim_set_network(rig.cluster, 0, TYD_US(100));
    pass(has_faults ? TYD_SEC(16) : TYD_SEC(1)); /* for the pauses and the leases to end */
    replace_the_expelled();

    const Bags__Bag *bags[BAZAAR_PLAYERS];
    gather(bags);
    audit(bags);
    if (has_faults) rig.expected_errors = rig_metric("handler_errors");
    rig_close();
    if (!nodes) remove_store(folder);
}

static uint64_t number_from(const char *variable, uint64_t fallback) {
    const char *given = getenv(variable);
    return given ? strtoull(given, NULL, 10) : fallback;
}

static uint64_t running = UINT64_MAX;

static void name_the_seed(void) {
    if (running == UINT64_MAX) return;
    restore_log();
    fprintf(stderr, "TICKYARD_SEED=%llu runs this seed, with its log\n",
            (unsigned long long)running);
}

/* TICKYARD_SEEDS says how many, and TICKYARD_SEED the first. That alone runs one, with its log. */
Test(goods_seeds, nothing_is_copied_or_lost_and_what_was_acknowledged_happened_once,
     .fini = name_the_seed) {
    uint64_t first = number_from("TICKYARD_SEED", 0);
    if (getenv("TICKYARD_SEED") && !getenv("TICKYARD_SEEDS")) {
        run_seed(first);
        return;
    }
    keep_log();
    for (running = first; running < first + number_from("TICKYARD_SEEDS", SEEDS); running++) {
        begin_log(running);
        run_seed(running);
    }
    running = UINT64_MAX;
    restore_log();
    static const char *const needed[] = {"crashes",
                                         "store outages",
                                         "SWAPPED",
                                         "letters claimed",
                                         "letters returned",
                                         "prizes",
                                         "lookalikes stopped",
                                         "repeats acknowledged",
                                         "unanswered, and done"};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        cr_expect(tally_of(needed[i]) > 0, "there were no %s", needed[i]);
    tallies_print();
}
