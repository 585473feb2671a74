/* Carries out one request on a back end. */
#pragma once

#include "job/workers.h"
#include "store/store.h"

/* Tells a back end that can `expect` which keys the request will get. */
void request_announce(struct backend *backend, const tyd_job *job);

/* Inside a transaction. False if the back end has failed, and otherwise the job has its outcome. */
bool request_carry_out(struct store *store, tyd_job *job);
