/* A game whose players hold gold and swords, and shorthand for asking about goods. */
#pragma once

#include "bags.tyd.h"
#include "rig.h"
#include "tickyard/goods.tyd.h"

/* Ann begins with this gold, and the swords "ann1" and "ann2". */
enum { FIRST_GOLD = 1000, FIRST_SWORDS = 2 };

extern const tyd_module_def bags_module;
extern size_t sword_slots; /* 3 at first */

/* These kinds are odd: "cursed" is withheld, Take forgets to reply for "mute", and Give posts a
 * "crate" back to the mailbox, as gold. An item is a sword's place, whatever the kind. */
#define PICK(kind, count, item) \
    (&(Goods__Pick){PROTOBUF_C_MESSAGE_INIT(&goods__pick__descriptor), kind, count, item})
#define GOLD(count) PICK("gold", count, "")
#define SWORD(place) PICK("sword", 1, #place)

typedef struct {
    Goods__Pick **items;
    size_t count;
} picks;

#define PICKS(...)                           \
    ((picks){(Goods__Pick *[]){__VA_ARGS__}, \
             sizeof((Goods__Pick *[]){__VA_ARGS__}) / sizeof(void *)})
#define NO_PICKS ((picks){0})

/* Such as "1000 ann1 ann2", and "ann1 7" for a sword and gold. Each lasts until its next call. */
const char *bag_of(player *self);
const char *goods_spelt(Goods__Good *const *goods, size_t count);

/* The ledger's entry for a good, such as "T-gold:7>bob;". It returns the end. */
char *entry_spell(char *end, Goods__Way way, bool is_taken, const Goods__Good *good,
                  const char *other);
