/* A zone's bodies that are in a party, in an array that is sorted by party. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct party_member {
    uint64_t party;
    struct body *body;
};

/* Zero it. */
struct parties {
    struct party_member *members;
    size_t count;
};

/* The index of the party's first member, or of where that would be. */
size_t parties_find(const struct parties *self, uint64_t party);

/* Each does nothing for the party 0. False if memory runs out. */
bool parties_add(struct parties *self, struct party_member member);
void parties_remove(struct parties *self, struct party_member member);
