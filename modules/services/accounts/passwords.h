/* Argon2id, on the workers. Each node runs so many at once as the setting `hashes` says. */
#pragma once

#include <tickyard/tickyard.h>

/* Both await, and may give LOGINS_BUSY. Their texts last until the handler returns. */

/* BAD_PASSWORD. */
tyd_status password_hash(tyd_ctx *ctx, const char *typed, char **hash);

/* WRONG_CREDENTIALS. If the hash has other costs than the settings, `new_hash` gets a fresh one. */
tyd_status password_check(tyd_ctx *ctx, const char *typed, const char *hash, char **new_hash);

#define PASSWORD_WORK "accounts.password"
tyd_work_fn password_work;

extern const tyd_actor_def hasher_actor;
