/* A module "bank" to reload. Each of its builds says 1000 times its number. */
#pragma once

#include "stage.h"

enum { OP_TELL = 3000, OP_NAP, OP_FORK, OP_WORK, OP_RESULT, OP_PEEK, OP_CRASH, OP_NEW };

typedef struct {
    int32_t coins;
} purse_1;

typedef struct {
    char inscription[200];
    int64_t cents;
} purse_2;

typedef struct {
    tyd_handler_def handlers[OP_NEW - OP_TELL + 1];
    tyd_actor_def purse;
    const tyd_actor_def *actors[2];
    tyd_work_def work;
    tyd_export_def exports[3];
    tyd_module_def module;
} blueprint;

extern int migrations;
extern tyd_error reload_error;
extern tyd_reload_result outcome;

int64_t coins_1(const void *state);
blueprint *draw(int number);
void open_bank(const blueprint *first);
tyd_status reload(const blueprint *next);
tyd_actor purse_on(uint32_t core, int32_t coins);
tyd_module_info bank(void);
