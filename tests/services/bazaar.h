/* Players who trade and mail the same goods at random, all at once, and note what they are told.
 * Each offer, letter and prize has its own amount of gold, by which the ledgers tell it apart. */
#pragma once

#include "bags.h"

enum { BAZAAR_PLAYERS = 4, BAZAAR_TAGS_MAX = 1024, BAZAAR_DEALS_MAX = 256 };

extern char *const bazaar_accounts[BAZAAR_PLAYERS];

typedef enum { UNSURE, DONE, NOT_DONE } verdict;

/* A letter or a prize, at the place of its gold. */
typedef struct {
    enum { NO_PARCEL, LETTER, PRIZE } kind;
    size_t from, to;
    verdict told;
    unsigned claims[BAZAAR_PLAYERS]; /* that were acknowledged */
} parcel;

/* A view that a player has confirmed, as its ledger would have the swap. */
typedef struct {
    size_t player;
    uint64_t trade;
    char entries[128];
    verdict told;
} deal;

extern struct bazaar {
    uint64_t chance;
    uint32_t last_tag;
    parcel parcels[BAZAAR_TAGS_MAX];
    deal deals[BAZAAR_DEALS_MAX];
    size_t deal_count;
} bazaar;

void bazaar_open(uint64_t seed);
uint64_t bazaar_draw(uint64_t bound);

/* Each player reads what has come, and perhaps acts. No time passes. */
void bazaar_step(void);

/* Totals over all seeds, by name, which show that the runs reach what they are meant to. */
void tally(const char *what);
uint64_t tally_of(const char *what);
void tallies_print(void);
