/* A client's side of a view, as docs/replication.md lays it out. It keeps where units are and their
 * hp, and hands every part to its user. */
#pragma once

#include <tickyard/view.h>

#include "common/view_wire.h"

typedef struct {
    uint32_t handle; /* 0 marks a free place */
    bool is_monster;
    uint64_t id;
    int64_t hp;
    int64_t max_hp;
    int64_t began;    /* its motion, in milliseconds */
    int64_t duration; /* 0 if it stands */
    float from[3];    /* x, y and height */
    float change[3];
} mirrored;

typedef struct mirror mirror;

/* Zero it, and set the first three. */
struct mirror {
    mirrored *units; /* each keeps its place. Any that there is no room for are overlooked */
    size_t room;
    /* Optional. A fresh frame or an end brings no PART_GONE: go by PART_IDENTITY. */
    void (*on_part)(mirror *self, const mirrored *unit, part_kind kind, tyd_reader *content);

    size_t used; /* places from here on are free */
    bool is_following;
    uint32_t stream;
    uint32_t sequence;
    int64_t now; /* as of the last frame */
    uint64_t zone;
    uint32_t own_handle;

    bool must_answer; /* with this, for the last frame */
    uint8_t answer[VIEW_ANSWER_SIZE];
};

/* For the body of TYD_OP_VIEW. False if it does not parse. */
bool mirror_take(mirror *self, tyd_bytes frame);

/* Each gives NULL if there is none. */
const mirrored *mirror_by_handle(const mirror *self, uint32_t handle);
const mirrored *mirror_by_id(const mirror *self, uint64_t id);

tyd_point mirrored_position(const mirrored *self, int64_t time);
