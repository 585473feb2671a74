/* Counts the events that wait in outboxes, and those that could not. */
#include "message/ring_backlog.h"

#include "base/id.h"

/* Past this many on one link, every topic counts as having lost events. */
enum { LOST_TOPICS_MAX = 1 << 20 };

static void note_loss(struct link *link, const struct envelope *published) {
    uint32_t count = map_get(&link->losses, published->opcode, published->token);
    link->has_lost_track |=
        link->losses.count >= LOST_TOPICS_MAX ||
        !map_put(&link->losses, published->opcode, published->token, count + (count < UINT32_MAX));
}

/* Once one is lost so are all, until the link has caught up: then the gap has an end to tell of. */
bool ring_backlog_send(struct core_rings *rings, struct envelope *published) {
    uint32_t core = id_core(published->to);
    struct link *link = &rings->links[core];
    bool is_losing = link->losses.count > 0 || link->has_lost_track;
    if (UNLIKELY(is_losing || link_is_crowded(rings, link))) {
        size_t bytes = envelope_bytes(published);
        if (is_losing ||
            (link->event_bytes > 0 && !event_bytes_fit(rings, link->event_bytes + bytes))) {
            note_loss(link, published);
            return false;
        }
        published->is_in_backlog = true;
        link->event_bytes += bytes;
        counter_add(&rings->metrics->event_bytes, bytes);
    }
    link_send(rings, core, published);
    return true;
}

static bool send_loss(struct core_rings *rings, uint32_t core, map_cell lost) {
    struct envelope *loss = pool_take(rings->envelopes);
    if (!loss) return false;
    *loss = (struct envelope){.kind = KIND_LOSS,
                              .to = id_of(place_of(rings->node, core), 0, 0),
                              .opcode = (uint16_t)lost.scope,
                              .token = lost.key,
                              .from = lost.value};
    link_send(rings, core, loss);
    return true;
}

void ring_backlog_remove(struct core_rings *rings, struct link *link,
                         const struct envelope *published) {
    link->event_bytes -= envelope_bytes(published);
    counter_subtract(&rings->metrics->event_bytes, envelope_bytes(published));
    if (link->event_bytes > 0) return;
    uint32_t core = (uint32_t)(link - rings->links);
    for (size_t i = 0; i < link->losses.capacity && !link->has_lost_track; i++) {
        map_cell each = link->losses.cells[i];
        link->has_lost_track = each.value > 0 && !send_loss(rings, core, each);
    }
    if (link->has_lost_track) send_loss(rings, core, (map_cell){.scope = EVERY_TOPIC});
    link->has_lost_track = false;
    map_free(&link->losses);
}
