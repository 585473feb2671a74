/* Makes an account, or a full one of a guest, together with its entries in the directory. */
#pragma once

#include "account.h"

typedef struct {
    const char *guest;   /* to upgrade, or NULL for a new account */
    const char *name;    /* as typed, or NULL */
    const char *subject; /* or NULL. With one, a name that won't do is passed over */
    Proof proof;

    Accounts__Profile profile; /* the outcome */
    const Admission *admission;
} enrolment;

/* Awaits its commit. */
tyd_status enrolment_run(tyd_ctx *ctx, enrolment *self);
