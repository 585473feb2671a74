/* Orders a type's parts, and lays out their state. */
#include "reload/part_slots.h"

#include <stdlib.h>

#include "common/error.h"

/* A module's first part takes the place of its first in `was`, and so on. */
static size_t place_of_part(const struct actor_type *type, size_t index,
                            const struct actor_type *was, size_t *count) {
    const struct module *module = type->parts[index].module;
    size_t before = 0;
    for (size_t i = 0; i < index; i++) before += type->parts[i].module == module;
    for (size_t i = 0; i < was->part_count; i++) {
        if (was->parts[i].module == module && before-- == 0) return i;
    }
    return (*count)++;
}

static tyd_status order_parts(struct actor_type *type, const struct actor_type *was,
                              uint8_t places[PARTS_MAX], tyd_error *error) {
    size_t count = was->part_count;
    for (size_t i = 0; i < type->part_count; i++)
        places[i] = (uint8_t)place_of_part(type, i, was, &count);
    if (count > PARTS_MAX)
        return FAIL(error, TYD_LIMIT,
                    "\"%s\" has had 254 extensions since the start, which is the limit",
                    type->name);
    struct actor_part *parts = calloc(MAX(count, 1), sizeof *parts);
    if (!parts) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < was->part_count; i++)
        parts[i] = (struct actor_part){was->parts[i].module, .is_retired = true};
    for (size_t i = 0; i < type->part_count; i++) {
        struct actor_part *part = &parts[places[i]];
        *part = type->parts[i];
        bool stays = places[i] < was->part_count && !was->parts[places[i]].is_retired;
        part->generation = stays ? was->parts[places[i]].generation : type->catalog->generation;
        if (stays) part->first_version = was->parts[places[i]].first_version;
    }
    free(type->parts);
    type->parts = parts;
    type->part_count = (uint8_t)count;
    return TYD_OK;
}

bool type_state_may_move(const struct actor_type *was, const struct actor_type *is) {
    for (size_t i = 1; i < is->part_count; i++) {
        if (part_is_in_both(was, is, i)) return false;
    }
    return true;
}

/* State moves only through its hook. So that of a new extension lies apart. */
static void inherit_layout(struct actor_type *type, const struct actor_type *was) {
    bool moves =
        type->def.state_version != was->def.state_version && type_state_may_move(was, type);
    type->state_size = moves ? type->parts[0].state_room : was->state_size;
    for (size_t i = moves; i < type->part_count; i++) {
        struct actor_part *part = &type->parts[i];
        if (part_is_in_both(was, type, i)) {
            part->state_offset = was->parts[i].state_offset;
            part->state_room = was->parts[i].state_room;
        } else {
            part->state_offset = part->state_room > 0 ? STATE_IS_APART : 0;
        }
        type->has_state_apart |= part->state_offset == STATE_IS_APART;
    }
}

static bool is_refitted(const struct actor_type *type, const struct actor_type *was) {
    for (size_t i = 1; i < type->part_count; i++) {
        bool is_in_either =
            !type->parts[i].is_retired || (i < was->part_count && !was->parts[i].is_retired);
        if (is_in_either && !part_is_in_both(was, type, i)) return true;
    }
    return false;
}

tyd_status part_slots_assign(struct actor_type *type, const struct actor_type *was,
                             uint8_t places[PARTS_MAX], tyd_error *error) {
    TYD_TRY(order_parts(type, was, places, error));
    if (!type_is_retired(was)) inherit_layout(type, was);
    type->refitted_in = is_refitted(type, was) ? type->catalog->generation : was->refitted_in;
    return TYD_OK;
}
