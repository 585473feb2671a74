/* An actor's name for people, and its links. */
#pragma once

#include <tickyard/actor.h>
#include <tickyard/client.h>

enum { DISPLAY_NAME_SIZE = TYD_LOGIN_NAME_MAX + 1 };

typedef struct {
    char name[TYD_NAME_MAX + 1];
    uint64_t actor;
} described_link;

struct tyd_description {
    char name[DISPLAY_NAME_SIZE]; /* or "" */
    uint64_t client;              /* or 0 */
    size_t link_count;
    described_link links[TYD_LINKS_MAX];
};
