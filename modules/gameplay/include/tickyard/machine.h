/* A state machine, for anything: a door, a quest, a monster. It needs no module, and keeps no
 * pointer. */
#ifndef TICKYARD_MACHINE_H
#define TICKYARD_MACHINE_H

#include <tickyard/context.h>

/* States are numbered from 0, by their place in the list. */
#define TYD_STATES_MAX 64

/* The most transitions that one step takes. */
#define TYD_TRANSITIONS_PER_STEP 8

/* `subject` is whatever the caller passed. A hook may not call the machine that runs it. */
typedef void tyd_state_hook(tyd_ctx *ctx, void *subject);
typedef bool tyd_condition(tyd_ctx *ctx, void *subject);

/* Each hook is optional. */
typedef struct tyd_state_def {
    const char *name; /* without one, the state is the base's of this number */
    tyd_state_hook *enter;
    tyd_state_hook *execute;
    tyd_state_hook *exit;
} tyd_state_def;

#define TYD_FROM(state) (UINT64_C(1) << (state))

typedef struct tyd_transition_def {
    uint64_t from; /* TYD_FROM(A) | TYD_FROM(B); default: any other state */
    size_t to;
    tyd_condition *when; /* default: always */
} tyd_transition_def;

#define TYD_STATES(...) TYD_ITEMS(tyd_state_def, __VA_ARGS__)
#define TYD_TRANSITIONS(...) TYD_ITEMS(tyd_transition_def, __VA_ARGS__)

typedef struct tyd_machine_def {
    TYD_LIST_OF(tyd_state_def) states;
    TYD_LIST_OF(tyd_transition_def) transitions; /* the first that holds is taken */
    /* Optional, up to 8 deep, and built with the same headers: its transitions come after these. */
    const struct tyd_machine_def *base;
    /* Optional: runs between the old state's `exit` and the new one's `enter`. */
    void (*on_change)(tyd_ctx *ctx, void *subject, const char *state);
} tyd_machine_def;

/* One machine's place. Zero has not started. Its size never changes. */
typedef struct tyd_machine {
    tyd_time since;
    uint32_t state;
    uint32_t is_running;
} tyd_machine;

/* Says what is wrong with a definition. TYD_INVALID. Any thread. */
TYD_API tyd_status tyd_machine_check(const tyd_machine_def *def, tyd_error *error);

/* Enters state 0 if it is not running, takes the transitions that hold, and executes the state that
 * they lead to. TYD_INVALID if a state that it needs does not exist. */
TYD_API tyd_status tyd_machine_step(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                                    void *subject);

/* For the next call: exits the present state, and enters none. */
#define TYD_NO_STATE SIZE_MAX

/* Exits the present state and enters this one, even if they are the same. TYD_INVALID. */
TYD_API tyd_status tyd_machine_go(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                                  void *subject, size_t state);

#endif
