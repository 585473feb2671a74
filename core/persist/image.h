/* An image is the stored form of a persistent actor: its durable timers, and each module's part. */
#pragma once

#include <stdalign.h>
#include <tickyard/body.h>
#include <tickyard/timer.h>

#include "message/names.h"

/* When a timer repeats. It has no padding, so two compare as bytes. */
typedef struct {
    tyd_duration every;
    uint8_t repeat;
    uint8_t day, hour, minute, second;
    uint8_t unused[3];
    actor_name zone;
} recurrence;

#define DURABLE_PERIOD_MIN TYD_SEC(1)

typedef struct {
    actor_name name;
    actor_name handler; /* "" in one from format 1, which has only the opcode */
    uint16_t opcode;
    bool catches_up;
    uint8_t size;
    uint32_t failures; /* of its present firing */
    tyd_wall_time due;
    tyd_wall_time retry_at; /* or 0 */
    recurrence rule;
    alignas(max_align_t) char body[TYD_TIMER_BODY_MAX];
} durable_timer;

static inline tyd_wall_time durable_timer_next(const durable_timer *timer) {
    return timer->due > timer->retry_at ? timer->due : timer->retry_at;
}

typedef struct {
    actor_name name; /* as part_stored_name; of a struct, its module's */
    bool is_struct;  /* as format 1 saved it, and not a message yet */
    uint32_t version;
    uint32_t prompt_size; /* the lazy fields come after so many bytes */
    tyd_bytes bytes;
} image_part;

typedef struct {
    tyd_reader rest; /* its status says whether all so far was valid */
    uint8_t format;
    uint16_t timers_left;
} image_reader;

/* An empty image has no timers and no parts. */
image_reader image_reader_of(tyd_bytes image);

/* Each is false after the last, or at a fault. The second passes over any timers that are left. */
bool image_next_timer(image_reader *self, durable_timer *timer);
bool image_next_part(image_reader *self, image_part *part);

/* The message that is stored under a name. False if there is none. */
bool image_find_message(tyd_bytes image, const char *name, image_part *part);

void image_write_start(tyd_writer *writer, const durable_timer *timers, size_t count);

/* All of a part but its bytes, which are to follow. It is as long whatever they are. */
void image_write_part_head(tyd_writer *writer, const image_part *part);
