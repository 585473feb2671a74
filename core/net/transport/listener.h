/* A port that clients connect to, and what they must speak there. */
#pragma once

#include <tickyard/runtime.h>

#include "base/endpoint.h"
#include "base/origin.h"

struct listener {
    int fd; /* -1 until it is open, and once a core has it */
    bool expects_proxy;
    struct certificate *certificate; /* NULL if it is plain */
    origin given;                    /* what it was told to listen on */
    endpoint address;
    char address_text[ENDPOINT_TEXT_SIZE];
};

/* Once the runtime has started, only their certificates change. */
struct listeners {
    size_t count;
    struct listener items[TYD_LISTENERS_MAX];
};

/* Looks up their addresses, and reads their certificates. TYD_INVALID, TYD_NOT_FOUND,
 * TYD_NO_MEMORY. Free them either way. */
tyd_status listeners_configure(struct listeners *self, const tyd_runtime_def *def,
                               tyd_error *error);
void listeners_free(struct listeners *self);

/* Fills in each port that was 0. "[::]" takes IPv4 too. TYD_FAILED. */
tyd_status listeners_open(struct listeners *self, tyd_error *error);

/* The clients that the file limit leaves room for, with some files kept back for the rest. */
uint64_t listeners_capacity(const struct listeners *self, uint32_t cores, uint32_t spare_slots);

/* Grows the process's table of files now. Each doubling of it would otherwise hold the accepting
 * core for tens of milliseconds, as the kernel waits for the other threads. */
void listeners_reserve_files(const struct listeners *self, uint64_t clients);
