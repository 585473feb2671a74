/* The tables of a running server. These are for the game module's descriptor. */
#pragma once

#include <tickyard/table.h>
#include <tickyard/work.h>

#define ENCODING_SETTING "encoding"
#define TABLES_SETTING "tables"
#define READ_TABLES_WORK "read_tables"

tyd_status tables_prepare(tyd_ctx *ctx);
tyd_status tables_review(tyd_ctx *ctx);

extern const tyd_actor_def tables_actor;
extern const tyd_work_def read_tables_work;
