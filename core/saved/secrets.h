/* Sets apart the fields of a saved message that no operator may see. */
#pragma once

#include <tickyard/actor.h>

/* Two encodings, which together have each field of a message. */
typedef struct {
    tyd_bytes shown;
    /* The secret fields, and those that the build lacks, since another may call them secret. */
    tyd_bytes hidden;
    bool has_unknown;
    void *memory; /* the caller frees it, whatever the status */
} sifted_message;

/* Any thread. TYD_INVALID if the bytes are no message, TYD_NO_MEMORY. */
tyd_status secrets_sift(const tyd_actor_def *def, tyd_bytes encoded, sifted_message *sifted);
