/* The actor workloads in the C++ Actor Framework. */
#include <atomic>
#include <caf/all.hpp>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

#include "actors/plan.h"

namespace {

using caf::actor;
using caf::behavior;
using self_pointer = caf::event_based_actor *;

using start_atom = caf::atom_constant<caf::atom("start")>;
using item_atom = caf::atom_constant<caf::atom("item")>;
using report_atom = caf::atom_constant<caf::atom("report")>;

/* Taking a million actors down would only make the run longer. */
[[noreturn]] void finish(double figure) {
    bench_report(figure);
    _exit(0);
}

struct member_state {
    actor next;
    uint64_t sum = 0;
};

behavior member(caf::stateful_actor<member_state> *self, const actor &director, actor next) {
    self->state.next = std::move(next);
    return {
        [=](start_atom, uint64_t hops_left) {
            self->state.sum += hops_left;
            if (hops_left > 0)
                return self->send(self->state.next, start_atom::value, hops_left - 1);
            self->send(director, report_atom::value, std::exchange(self->state.sum, 0));
        },
        [=](caf::link_atom, actor last) { self->state.next = std::move(last); },
    };
}

behavior sender(self_pointer self, const actor &to) {
    return {[=](start_atom, uint64_t each) {
        for (uint64_t value = 1; value <= each; value++) self->send(to, item_atom::value, value);
    }};
}

behavior sink(self_pointer self, const actor &director, uint64_t expected) {
    return {[=, received = uint64_t{0}, sum = uint64_t{0}](item_atom, uint64_t value) mutable {
        sum += value;
        if (++received < expected) return;
        received = 0;
        self->send(director, report_atom::value, std::exchange(sum, 0));
    }};
}

/* Runs rounds, each begun by sending `value` to every starter. */
behavior direct(self_pointer self, round_plan plan, const std::vector<actor> &starters,
                uint64_t value) {
    auto launch = [=] {
        for (const actor &starter : starters) self->send(starter, start_atom::value, value);
    };
    round_tally tally{};
    tally.plan = plan;
    tally.milliseconds = bench_number("ms");
    launch();
    return {[=](report_atom, uint64_t sum) mutable {
        round_outcome outcome = tally_report(&tally, sum);
        if (outcome == RUN_OVER) finish(stopwatch_mean(&tally.watch));
        if (outcome == ROUND_OVER) launch();
    }};
}

behavior rings(self_pointer self) {
    uint64_t members = bench_number("members"), laps = bench_number("laps");
    std::vector<actor> heads(bench_number("rings"));
    for (actor &head : heads) {
        actor last = head = self->spawn(member, actor{self}, actor{});
        for (uint64_t i = 1; i < members; i++) last = self->spawn(member, actor{self}, last);
        self->send(head, caf::link_atom::value, last);
    }
    return direct(self, plan_rings(heads.size(), members, laps), heads, members * laps);
}

behavior fanin(self_pointer self) {
    uint64_t each = bench_number("each");
    std::vector<actor> senders(bench_number("senders"));
    actor to = self->spawn(sink, actor{self}, senders.size() * each);
    for (actor &one : senders) one = self->spawn(sender, to);
    return direct(self, plan_fanin(senders.size(), each), senders, each);
}

struct {
    actor spawner;
    std::vector<actor> idlers; /* an actor that nothing refers to is destroyed */
    std::atomic<uint64_t> started, checksum;
    int64_t resident_before;
    stopwatch watch;
} census;

/* A class is smaller and quicker to spawn than a function with bound arguments. */
class idler : public caf::event_based_actor {
  public:
    idler(caf::actor_config &config, uint64_t number) : event_based_actor(config), number(number) {}

    behavior make_behavior() override {
        census.checksum += number;
        if (++census.started == census.idlers.size()) send(census.spawner, report_atom::value);
        return {[](start_atom) {}};
    }

  private:
    uint64_t number;
};

void finish_spawning(self_pointer self) {
    uint64_t wanted = census.idlers.size();
    stopwatch_stop(&census.watch, wanted);
    REQUIRE(self->system().registry().running() > wanted);
    REQUIRE(census.checksum == wanted * (wanted + 1) / 2);
    if (std::string{bench_text("measure")} == "bytes") {
        finish(double(bench_resident_bytes() - census.resident_before) / double(wanted));
    }
    finish(stopwatch_mean(&census.watch));
}

behavior spawn(self_pointer self) {
    census.spawner = self;
    census.idlers.resize(bench_number("actors"));
    census.resident_before = bench_resident_bytes();
    stopwatch_start(&census.watch);
    self->send(self, start_atom::value, uint64_t{census.idlers.size()});
    return {
        [=](start_atom, uint64_t left) {
            for (int i = 0; i < SPAWN_BATCH && left > 0; i++, left--) {
                census.idlers[left - 1] = self->spawn<idler>(left);
            }
            if (left > 0) self->send(self, start_atom::value, left);
        },
        [=](report_atom) { finish_spawning(self); },
    };
}

auto director_of(const std::string &workload) {
    if (workload == "rings") return rings;
    if (workload == "fanin") return fanin;
    if (workload == "spawn") return spawn;
    bench_fail("there is no workload called %s", workload.c_str());
}

} // namespace

int main(int argc, char **argv) {
    auto director = director_of(bench_begin(argc, argv));
    caf::actor_system_config config;
    config.set("scheduler.max-threads", bench_number("cores"));
    config.set("work-stealing.aggressive-poll-attempts", 1000000); /* an idle worker stays awake */
    /* A spawner that never gave way would make every actor before the first had started. */
    if (director == spawn) config.set("scheduler.max-throughput", 1);
    caf::actor_system system{config};
    [[maybe_unused]] actor running = system.spawn(director);
    system.await_all_actors_done();
    bench_fail("every actor ended before the workload did");
}
