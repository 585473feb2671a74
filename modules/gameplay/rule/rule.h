/* A monster's rule, as read from its row. It never changes, so all cores share it. */
#pragma once

#include <tickyard/monster.h>

#define MONSTERS_TABLE "monsters"

/* The shortest time between two followings of a rule, and the longest between two looks at it. */
#define RULE_PERIOD TYD_MS(100)

enum { CLAUSES_MAX = 8, ANY_PHASE = -1 };

typedef struct {
    tyd_fixed amount;
    bool is_percent; /* of max_hp */
} hp_amount;

typedef enum { OF_ITSELF, OF_TARGET, OF_FRIEND } condition_subject;

typedef enum {
    IF_BELOW,
    IF_AT_MOST,
    IF_ABOVE,
    IF_HAS,
    IF_LACKS,
    IF_CASTING,
    IF_WITHIN,
    IF_BEYOND,
    IF_CROWDED,
    IF_NO_ADDS,
    IF_ADDS_DEAD
} condition_kind;

typedef struct {
    condition_kind kind;
    condition_subject subject;
    bool is_moment; /* it was worded as something that happens, as "at 50% hp" is */
    hp_amount hp;
    double length;
    int foes;
    const char *buff;
} rule_condition;

typedef enum {
    THEN_GAIN,
    THEN_LOSE,
    THEN_USE,
    THEN_CALL,
    THEN_DISMISS,
    THEN_ENTER,
    THEN_HEAL,
    THEN_FORGET
} deed_kind;

typedef enum {
    ON_USUAL,
    ON_TARGET,
    ON_RANDOM,
    ON_NEAREST,
    ON_FURTHEST,
    ON_WEAKEST,
    ON_ITSELF, /* this and the next are friends */
    ON_FRIEND
} deed_aim;

typedef struct {
    deed_kind kind;
    deed_aim aim;
    const char *name; /* of a buff, a skill or a monster */
    hp_amount hp;
    int number; /* of adds, or of a phase */
    int most;   /* of its adds that may then live */
} deed;

typedef struct {
    const char *text;
    int phase;
    bool is_once;
    tyd_duration after;
    tyd_duration every[2]; /* the least and the most, or 0 */
    size_t condition_count;
    size_t deed_count;
    rule_condition conditions[CLAUSES_MAX];
    deed deeds[CLAUSES_MAX];
} rule;

/* Its deed of that kind, or NULL. */
static inline const deed *rule_deed(const rule *self, deed_kind kind) {
    for (size_t i = 0; i < self->deed_count; i++) {
        if (self->deeds[i].kind == kind) return &self->deeds[i];
    }
    return NULL;
}
