/* Adds, finds and removes the members of parties. */
#include "zone/parties.h"

#include "common/array.h"

size_t parties_find(const struct parties *self, uint64_t party) {
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->members[middle].party < party) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool parties_add(struct parties *self, struct party_member member) {
    if (member.party == 0) return true;
    if (!ARRAY_EXTEND(self->members, self->count)) return false;
    size_t at = parties_find(self, member.party);
    memmove(self->members + at + 1, self->members + at, (self->count++ - at) * sizeof member);
    self->members[at] = member;
    return true;
}

void parties_remove(struct parties *self, struct party_member member) {
    if (member.party == 0) return;
    size_t at = parties_find(self, member.party);
    while (self->members[at].body != member.body) at++;
    memmove(self->members + at, self->members + at + 1, (--self->count - at) * sizeof member);
}
