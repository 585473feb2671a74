/* Runs the bank and the tallies on a few nodes from many seeds, through faults and through deploys.
 */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#include "bank/history.h"
#include "fleet.h"
#include "support/seed_log.h"
#include "tally.h"

enum { SEEDS = 60, PLACES = 4, OPERATIONS = 60, UNSURE_MAX = 10 };

extern const tyd_module_def tyd_module;

typedef enum {
    CRASH,
    PAUSE,
    CUT,
    ISOLATE,
    CUT_STORE,
    STOP_STORE,
    STOP_NETWORK,
    RESTART,
    FAULTS
} fault;

static struct {
    history history;
    uint32_t accounts;
    tyd_sim_client *clients[PLACES];
    uint8_t place_of[OPERATIONS_MAX];
    bool is_unsure[OPERATIONS_MAX]; /* it may take effect at any time, or never */
    size_t open, unsure;
    uint64_t failed_loads; /* on nodes that have ended */
    bool is_gentle;        /* so nothing may fail */
} run;

static struct {
    uint64_t faults[FAULTS], acknowledged, errors, expulsions, unsure_kept, unsure_dropped;
    uint64_t members_lost, moved, mail, firings, service_moves;
} seen;

static void leave_unsure(size_t index) {
    CHECK(!run.is_gentle);
    run.is_unsure[index] = true;
    run.unsure += run.history.operations[index].opcode != OP_BALANCE;
    run.open--;
}

static void take_answer(const tyd_frame *answer) {
    size_t index = answer->request - 1;
    CHECK(!run.is_unsure[index]);
    bool is_error = answer->status != TYD_OK && answer->status != TYD_REFUSED;
    ++*(is_error ? &seen.errors : &seen.acknowledged);
    if (is_error && run.is_gentle)
        fprintf(stderr, "a request has failed: %s\n", tyd_status_text(answer->status));
    CHECK(!is_error || !run.is_gentle);
    if (answer->status == TYD_TIMEOUT || answer->status == TYD_STOPPED) {
        leave_unsure(index);
    } else {
        history_answer(&run.history, index, answer->status, answer->body);
        run.open--;
    }
}

static void take_answers(void) {
    for (size_t place = 0; place < PLACES; place++) {
        for (tyd_frame answer;
             run.clients[place] && tyd_sim_receive(run.clients[place], &answer) == TYD_OK;)
            take_answer(&answer);
    }
}

static size_t open_at(size_t place, bool leaves_them) {
    size_t count = 0;
    for (size_t i = 0; i < run.history.count; i++) {
        if (run.place_of[i] != place || run.history.operations[i].is_answered || run.is_unsure[i])
            continue;
        count++;
        if (leaves_them) leave_unsure(i);
    }
    return count;
}

static void before_end(size_t place) {
    take_answers();
    open_at(place, true);
    run.clients[place] = NULL;
    run.failed_loads += fleet_metric(place, "actors_failed");
    seen.members_lost += fleet_metric(place, "far_members_lost");
    seen.moved += fleet_metric(place, "actors_moved");
}

static void start(size_t place) {
    if (fleet_try_start(place, NULL) == TYD_OK)
        CHECK(tyd_sim_connect(fleet.nodes[place], &run.clients[place]) == TYD_OK);
    CHECK(fleet.nodes[place] || !run.is_gentle);
}

static size_t count_nodes(void) {
    size_t count = 0;
    for (size_t place = 0; place < PLACES; place++) count += fleet.nodes[place] != NULL;
    return count;
}

static size_t draw_node(void) {
    for (;;) {
        size_t place = fleet_draw(PLACES);
        if (count_nodes() == 0) start(place);
        if (fleet.nodes[place]) return place;
    }
}

static void advance(tyd_duration duration) {
    fleet_advance(duration);
    take_answers();
    for (size_t place = 0; place < PLACES; place++) {
        if (!fleet.nodes[place] || !fleet_info(place).is_expelled) continue;
        seen.expulsions++;
        CHECK(fleet_stop(place) == TYD_UNAVAILABLE);
    }
}

static void send_operation(operation next) {
    size_t place = draw_node();
    char room[ORDER_SIZE];
    size_t index = history_send(&run.history, next);
    run.place_of[index] = (uint8_t)place;
    run.open++;
    tyd_frame frame = {next.opcode, 0, (uint32_t)index + 1, operation_body(&next, 0, room)};
    CHECK(tyd_sim_send(run.clients[place], frame) == TYD_OK);
}

/* Each move that may be left unsure doubles the checker's work. */
static void do_business(void) {
    uint32_t from = fleet_draw(run.accounts);
    operation next = {OP_BALANCE, .from = from};
    if (fleet_draw(4) > 0 && run.unsure + run.open < UNSURE_MAX)
        next = (operation){(uint16_t)(OP_TRANSFER + fleet_draw(3)), from,
                           (from + 1 + fleet_draw(run.accounts - 1)) % run.accounts,
                           .gold = 1 + fleet_draw(FIRST_GOLD / 2)};
    if (run.open < UNSURE_MAX) send_operation(next);
    tally_stir(fleet_runtime(draw_node()), fleet_draw(UINT32_MAX));
}

static void set_stores(tyd_sim_store_fault state) {
    for (size_t place = 0; place < PLACES; place++)
        tyd_sim_set_store(fleet.nodes[place], state, fleet.latency);
}

static void mend(void) {
    set_stores(TYD_SIM_STORE_SOUND);
    for (size_t from = 0; from < PLACES; from++) {
        tyd_sim_cut(NULL, fleet.nodes[from], false);
        for (size_t to = 0; to < PLACES; to++)
            tyd_sim_cut(fleet.nodes[from], fleet.nodes[to], false);
        tyd_sim_cut(fleet.nodes[from], NULL, false);
    }
}

/* Its own clients and stirrer get their answers between the drain and the stop. */
static void stop_gently(size_t place) {
    if (count_nodes() == 1) return;
    CHECK(tyd_cluster_drain(fleet_runtime(place), NULL) == TYD_OK);
    FLEET_AWAIT(
        (take_answers(), open_at(place, false) == 0 && fleet_metric(place, "requests") == 0));
    CHECK(fleet_stop(place) == TYD_OK);
}

static void restart_or_add(void) {
    size_t place = fleet_draw(PLACES);
    if (!fleet.nodes[place]) {
        start(place);
    } else if (run.is_gentle) {
        stop_gently(place);
    } else {
        fleet_stop(place);
    }
}

static void upset(fault kind) {
    size_t place = draw_node();
    tyd_sim *node = fleet.nodes[place];
    seen.faults[kind]++;
    switch (kind) {
    case CRASH: fleet_crash(place); break;
    case PAUSE: tyd_sim_pause(node, TYD_MS(1 + (int64_t)fleet_draw(12000))); break;
    case CUT: tyd_sim_cut(node, fleet.nodes[draw_node()], true); break;
    case ISOLATE:
        fleet_draw(2) ? tyd_sim_cut(node, NULL, true) : tyd_sim_cut(NULL, node, true);
        break;
    case CUT_STORE: tyd_sim_set_store(node, TYD_SIM_STORE_DOWN, fleet.latency); break;
    case STOP_STORE: set_stores(TYD_SIM_STORE_DOWN); break;
    case STOP_NETWORK:
        for (size_t each = 0; each < PLACES; each++) tyd_sim_cut(fleet.nodes[each], NULL, true);
        break;
    default: restart_or_add(); break;
    }
}

static void do_business_through_faults(void) {
    for (uint32_t i = 0, spell = 0; i < OPERATIONS; i++) {
        do_business();
        if (fleet_draw(2)) advance(fleet_draw(2 * (uint64_t)(fleet.latency + TYD_MS(1))));
        if (spell > 0) advance(TYD_MS(1) << fleet_draw(13));
        if (spell > 0 && --spell == 0) mend();
        if (fleet_draw(10) > 0) continue;
        upset(run.is_gentle || fleet_draw(4) == 0 ? RESTART : (fault)fleet_draw(RESTART));
        if (!run.is_gentle) spell = 1 + fleet_draw(8);
    }
    mend();
}

/* Every request ends, whatever has happened, and nothing is left in any queue. */
static void await_rest(void) {
    for (int looks = 0;; looks++) {
        CHECK(looks < 600);
        draw_node();
        advance(TYD_MS(500));
        if (run.open == 0 && count_nodes() > 0 && fleet_sum("buckets") == TYD_BUCKETS &&
            fleet_sum("requests") + fleet_sum("far_waiting_bytes") + fleet_sum("mailbox_depth") ==
                0)
            return;
    }
}

static void audit_tallies(void) {
    for (int looks = 0;
         looks == 0 || book.audited < TALLIES || book.received + book.firings < book.sent;
         looks++) {
        CHECK(looks < 100);
        tally_audit(fleet_runtime(draw_node()));
        await_rest();
    }
    CHECK(book.received + book.firings == book.sent);
    /* Mail may pass what is stuck, after its actor has failed to load. */
    CHECK(book.disorders == 0 || run.failed_loads + fleet_sum("actors_failed") > 0);
    CHECK(!run.is_gentle || (book.failures == 0 && book.numbers_handled == book.numbers_sent));
}

static void audit_bank(void) {
    balances last = balances_at_first();
    for (bool is_whole = false; !is_whole;) {
        const operation *reads = run.history.operations + run.history.count;
        for (uint32_t i = 0; i < run.accounts; i++)
            send_operation((operation){OP_BALANCE, .from = i});
        await_rest();
        is_whole = true;
        for (uint32_t i = 0; i < run.accounts; i++) {
            is_whole &= reads[i].is_answered && reads[i].status == TYD_OK;
            last.gold[i] = reads[i].gold;
        }
    }
    history_crash(&run.history, run.history.now);
    judgement found = history_require(&run.history, &last);
    seen.unsure_kept += found.unanswered_kept;
    seen.unsure_dropped += found.unanswered_dropped;
}

static uint64_t run_seed(uint64_t seed, bool is_gentle) {
    static const tyd_duration latencies[] = {0, TYD_US(100), TYD_MS(1), TYD_MS(8)};
    begin_log(seed);
    memset(&run, 0, sizeof run);
    memset(&book, 0, sizeof book);
    run.history.first = balances_at_first();
    run.accounts = 2 + seed % (ACCOUNTS_MAX - 1);
    run.is_gentle = is_gentle;
    fleet_open(seed, &tyd_module, &tally_module);
    fleet.log_level = TYD_LOG_INFO;
    fleet.before_end = before_end;
    fleet.latency = latencies[fleet_draw(COUNT_OF(latencies))];
    fleet.stalls = fleet_draw(2) ? TYD_MS(2) : 0;
    if (fleet_draw(3) == 0) fleet.limits.persistent_actors = 4;
    for (size_t place = 0, count = 2 + fleet_draw(PLACES - 1); place < count; place++) start(place);
    double loss = is_gentle || fleet_draw(2) ? 0 : 0.01 * (1 + fleet_draw(10));
    tyd_sim_set_network(fleet.cluster, loss, TYD_US(100) << fleet_draw(7));
    do_business_through_faults();
    tyd_sim_set_network(fleet.cluster, 0, TYD_US(300));
    if (!is_gentle) advance(TYD_SEC(15)); /* for the pauses and the leases to end */
    await_rest();
    audit_tallies();
    audit_bank();
    seen.mail += book.received;
    seen.firings += book.firings;
    seen.service_moves += book.service_starts - 1;
    uint64_t trace = tyd_sim_trace(fleet.nodes[draw_node()]);
    fleet_close();
    return trace;
}

/* TICKYARD_SEEDS says how many, and TICKYARD_SEED the first. */
static void run_seeds(bool is_gentle) {
    const char *wanted = getenv("TICKYARD_SEEDS"), *given = getenv("TICKYARD_SEED");
    uint64_t first = given ? strtoull(given, NULL, 10) : 0;
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : SEEDS;
    for (uint64_t seed = first; seed < first + count; seed++) run_seed(seed, is_gentle);
    printf("%10" PRIu64 " seeds\n", count);
}

static void require_reached(const char *what, uint64_t count) {
    printf("%10" PRIu64 " %s\n", count, what);
    cr_expect(count > 0, "there were no %s", what);
}

TestSuite(seeds, .init = keep_log, .fini = restore_log);

Test(seeds, keep_every_promise_through_faults) {
    static const char *const names[] = {"crashes",
                                        "pauses",
                                        "one-way cuts",
                                        "nodes cut off from the network",
                                        "nodes cut off from the database",
                                        "outages of the database",
                                        "outages of the network",
                                        "starts and stops"};
    run_seeds(false);
    for (fault kind = 0; kind < FAULTS; kind++) require_reached(names[kind], seen.faults[kind]);
    require_reached("answers", seen.acknowledged);
    require_reached("errors", seen.errors);
    require_reached("expulsions", seen.expulsions);
    require_reached("unanswered moves kept", seen.unsure_kept);
    require_reached("unanswered moves dropped", seen.unsure_dropped);
    require_reached("members that had no decision", seen.members_lost);
    require_reached("messages between tallies", seen.mail);
    require_reached("firings", seen.firings);
    require_reached("moves of the service", seen.service_moves);
}

Test(seeds, fail_no_request_as_nodes_come_and_go) {
    run_seeds(true);
    require_reached("starts and stops", seen.faults[RESTART]);
    require_reached("answers", seen.acknowledged);
    require_reached("actors moved", seen.moved);
    require_reached("moves of the service", seen.service_moves);
}

Test(seeds, give_one_trace_each) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        uint64_t trace = run_seed(seed, false);
        cr_assert_eq(run_seed(seed, false), trace);
        cr_assert_neq(run_seed(seed + 2, false), trace);
    }
}
