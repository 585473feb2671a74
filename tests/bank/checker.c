/* Decides whether a history is strictly serialisable. It chooses which unanswered operations have
 * happened, so that the last balances are right, and then searches for an order. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "common/check.h"
#include "history.h"

enum { SUM_WORDS = 32 };

typedef enum { ABSENT, WAITING, CREDIT_OWED, DONE } progress;

/* The hashes of the states that the search has been in. Zero is a free slot. */
typedef struct {
    uint64_t *slots;
    size_t room;
    size_t count;
} state_set;

typedef struct {
    const operation *operations;
    size_t count;
    balances first;
    progress progress[OPERATIONS_MAX];
    uint64_t hash; /* of `progress`, which decides `now` */
    balances now;
    state_set seen;
    judgement found;
} search;

/* False if it was there already. */
static bool add_state(state_set *self, uint64_t hash) {
    if (2 * self->count >= self->room) {
        state_set larger = {.room = MAX(256, 4 * self->room)};
        CHECK((larger.slots = calloc(larger.room, sizeof *larger.slots)));
        for (size_t i = 0; i < self->room; i++)
            if (self->slots[i]) add_state(&larger, self->slots[i]);
        free(self->slots);
        *self = larger;
    }
    size_t at = hash % self->room;
    for (; self->slots[at]; at = (at + 1) % self->room)
        if (self->slots[at] == hash) return false;
    self->slots[at] = hash;
    self->count++;
    return true;
}

static bool moves_gold(const operation *self) {
    return self->opcode != OP_BALANCE && self->status == TYD_OK;
}

static void move(balances *all, const operation *order, int64_t times) {
    all->gold[order->from] -= times * order->gold;
    all->gold[order->to] += times * order->gold;
}

/* Whether it would get its answer if it ran now. */
static bool fits(const search *self, const operation *next) {
    int64_t gold = self->now.gold[next->from];
    if (next->opcode == OP_BALANCE) return gold == next->gold;
    return (gold >= next->gold) == (next->status == TYD_OK);
}

static bool find_order(search *self);

static bool find_order_after(search *self, size_t index) {
    const operation *next = &self->operations[index];
    progress was = self->progress[index];
    balances before = self->now;
    bool is_debit = moves_gold(next) && was == WAITING;
    bool is_credit = moves_gold(next) && (was == CREDIT_OWED || next->opcode != OP_GIVE);
    if (is_debit) self->now.gold[next->from] -= next->gold;
    if (is_credit) self->now.gold[next->to] += next->gold;
    self->progress[index] = is_debit && !is_credit ? CREDIT_OWED : DONE;
    uint64_t step = hash_mix(4 * index + was);
    self->hash += step;
    bool is_found = add_state(&self->seen, self->hash | 1) && find_order(self);
    self->hash -= step;
    self->progress[index] = was;
    self->now = before;
    return is_found;
}

/* Of gifts that are alike, it does not matter which arrives first. */
static bool is_first_such_credit(const search *self, size_t index) {
    const operation *all = self->operations;
    for (size_t i = 0; i < index; i++) {
        if (self->progress[i] == CREDIT_OWED && all[i].to == all[index].to &&
            all[i].gold == all[index].gold)
            return false;
    }
    return true;
}

/* A gift has no deadline, so it is credited only when an operation lacks gold without it. */
static bool find_order_by_credit(search *self, const operation *next) {
    if (next->status != TYD_OK || self->now.gold[next->from] >= next->gold) return false;
    for (size_t i = 0; i < self->count; i++) {
        if (self->progress[i] == CREDIT_OWED && self->operations[i].to == next->from &&
            is_first_such_credit(self, i) && find_order_after(self, i))
            return true;
    }
    return false;
}

/* Bit n of `sums` says that some choice of amounts adds up to n. */
static void add_to_sums(uint64_t sums[SUM_WORDS], int64_t amount) {
    uint64_t before[SUM_WORDS], words = (uint64_t)amount / 64, bits = (uint64_t)amount % 64;
    memcpy(before, sums, sizeof before);
    for (size_t i = 0; i < SUM_WORDS; i++) {
        sums[(i + words) % SUM_WORDS] |= before[i] << bits;
        if (bits) sums[(i + words + 1) % SUM_WORDS] |= before[i] >> (64 - bits);
    }
}

/* False if no choice among what may come before a read would give its balance. This only cuts the
 * search short. The sums are kept modulo 2048, which can only let more through. */
static bool may_yet_fit(const search *self, const operation *read) {
    uint64_t sums[SUM_WORDS] = {1};
    for (size_t i = 0; i < self->count && self->operations[i].sent_at < read->ended_at; i++) {
        const operation *each = &self->operations[i];
        if (self->progress[i] == ABSENT || self->progress[i] == DONE || !moves_gold(each)) continue;
        if (each->to == read->from) add_to_sums(sums, each->gold);
        if (each->from == read->from && self->progress[i] == WAITING)
            add_to_sums(sums, -each->gold);
    }
    uint64_t needed = (uint64_t)(read->gold - self->now.gold[read->from]);
    return sums[needed / 64 % SUM_WORDS] >> needed % 64 & 1;
}

/* The next is one that was sent before any of the others had ended. */
static bool find_order(search *self) {
    const operation *all = self->operations;
    size_t first = 0;
    while (first < self->count && self->progress[first] != WAITING) first++;
    if (first == self->count) return true;
    size_t end = first, most_urgent = first;
    for (; end < self->count && all[end].sent_at < all[most_urgent].ended_at; end++) {
        if (self->progress[end] != WAITING) continue;
        /* What changes nothing can't spoil an order by coming early. */
        if (!moves_gold(&all[end]) && fits(self, &all[end])) return find_order_after(self, end);
        if (all[end].opcode == OP_BALANCE && !may_yet_fit(self, &all[end])) return false;
        if (all[end].ended_at < all[most_urgent].ended_at) most_urgent = end;
    }
    for (size_t turn = 0; turn <= end - first; turn++) {
        size_t i = turn == 0 ? most_urgent : first + turn - 1;
        if (self->progress[i] == WAITING &&
            (fits(self, &all[i]) ? find_order_after(self, i) : find_order_by_credit(self, &all[i])))
            return true;
    }
    return false;
}

/* Whether the unanswered operations from `index` on are enough to move so much. */
static bool is_within_reach(const search *self, size_t index, const balances *missing) {
    balances least = {0}, most = {0};
    for (const operation *each = self->operations + index; each < self->operations + self->count;
         each++) {
        if (each->is_answered || !moves_gold(each)) continue;
        least.gold[each->from] -= each->gold;
        most.gold[each->to] += each->gold;
    }
    for (size_t i = 0; i < ACCOUNTS_MAX; i++)
        if (missing->gold[i] < least.gold[i] || missing->gold[i] > most.gold[i]) return false;
    return true;
}

static bool choose_unanswered(search *self, size_t index, balances missing) {
    const operation *all = self->operations;
    while (index < self->count && (all[index].is_answered || !moves_gold(&all[index]))) index++;
    if (!is_within_reach(self, index, &missing)) return false;
    if (index == self->count) {
        self->now = self->first;
        bool is_found = find_order(self);
        self->found.verdict = is_found ? SERIALISABLE : NO_ORDER;
        free(self->seen.slots);
        self->seen = (state_set){0};
        return is_found;
    }
    self->progress[index] = ABSENT;
    if (choose_unanswered(self, index + 1, missing)) {
        self->found.unanswered_dropped++;
        return true;
    }
    self->progress[index] = WAITING;
    move(&missing, &all[index], -1);
    if (!choose_unanswered(self, index + 1, missing)) return false;
    self->found.unanswered_kept++;
    return true;
}

judgement history_judge(const history *self, const balances *last) {
    if (balances_total(last) != balances_total(&self->first))
        return (judgement){.verdict = TOTAL_CHANGED};
    search state = {self->operations, self->count, self->first, .found.verdict = CHANGES_DIFFER};
    balances missing;
    for (size_t i = 0; i < ACCOUNTS_MAX; i++) missing.gold[i] = last->gold[i] - self->first.gold[i];
    for (size_t i = 0; i < self->count; i++) {
        const operation *each = &self->operations[i];
        if (!each->is_answered) continue;
        if (moves_gold(each)) move(&missing, each, -1);
        if (each->status == TYD_OK || (each->status == TYD_REFUSED && each->opcode != OP_BALANCE))
            state.progress[i] = WAITING;
    }
    choose_unanswered(&state, 0, missing);
    return state.found;
}
