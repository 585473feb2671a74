/* Cuts a stream into parcels, and finds each one's place. */
#include "cluster/sorting.h"

#include "cluster/audiences.h"
#include "cluster/expulsion.h"
#include "cluster/far_names.h"
#include "cluster/inbox.h"
#include "cluster/inquiries.h"
#include "cluster/receipts.h"
#include "cluster/spawn_ids.h"

void cluster_hear_of_view(struct cluster *self, uint64_t version) {
    if (version <= atomic_load(&self->version)) return;
    atomic_store(&self->has_old_view, true);
    errand_rouse(&self->membership);
}

/* Each core gets its own copy, to keep its order with the sender's other messages. */
static void copy_for_audience(struct cluster *self, parcel *one) {
    struct envelope model = {.kind = (uint8_t)one->head.kind,
                             .opcode = one->head.opcode,
                             .handler = one->head.handler,
                             .token = one->head.token};
    const struct shard *any = self->shared->shards[0];
    const _Atomic uint32_t *counts = fanout_counts_at(any, fanout_hash(&model));
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        one->head.to = core_id(any, core);
        /* A join may still be in the core's inbox. */
        if (model.kind != KIND_PUBLISH || atomic_load(&counts[core]) > 0)
            inbox_put(self, core, one);
    }
}

static bool is_expected(struct cluster *self, struct peer *peer, parcel *one) {
    bool is_about_receipt =
        one->head.way == WAY_BACK || is_answer(&(struct envelope){.kind = (uint8_t)one->head.kind});
    if (!is_about_receipt && one->head.kind != KIND_SPAWN) return true;
    pthread_mutex_lock(&peer->lock);
    bool is_wanted = is_about_receipt ? receipts_note_arrived(peer, one)
                                      : spawn_ids_use(self, peer, one->head.to);
    pthread_mutex_unlock(&peer->lock);
    return is_wanted;
}

static void sort_envelope(struct cluster *self, struct peer *peer, parcel *one) {
    uint32_t kind = one->head.kind;
    if (kind == KIND_PUBLISH || kind == KIND_BROADCAST || kind == KIND_LOSS) {
        copy_for_audience(self, one);
    } else if (is_expected(self, peer, one)) {
        inbox_route(self, one);
    }
}

static void sort(struct cluster *self, struct peer *peer, parcel *one) {
    one->head.node = (uint16_t)peer->node;
    switch (one->head.type) {
    case PARCEL_ENVELOPE: sort_envelope(self, peer, one); break;
    case PARCEL_MARKER:
    case PARCEL_MOVE:
    case PARCEL_MOVED: inbox_route(self, one); break;
    case PARCEL_GREETING:
        atomic_store(&peer->has_greeted, true);
        errand_rouse(&self->membership);
        break;
    case PARCEL_NEW_VIEW: cluster_hear_of_view(self, one->head.token); break;
    case PARCEL_NAME: far_names_hear(self, one); break;
    case PARCEL_AUDIENCE: audiences_hear(self, peer, &one->head); break;
    case PARCEL_IDS:
        pthread_mutex_lock(&peer->lock);
        spawn_ids_hear(self, peer, one);
        pthread_mutex_unlock(&peer->lock);
        break;
    case PARCEL_INQUIRY: inquiries_hear(self, peer, one); break;
    default: break;
    }
}

void sorting_take(struct cluster *self, struct peer *peer, tyd_bytes bytes) {
    heap *memory = &self->receiving_memory;
    bool is_continued = buffer_size(&peer->unsorted) > 0;
    if (is_continued) cluster_need(self, buffer_append(&peer->unsorted, memory, bytes));
    tyd_bytes rest = is_continued ? buffer_bytes(&peer->unsorted) : bytes;
    tyd_status status;
    for (parcel each; (status = parcel_next(&rest, &each)) == TYD_OK;) sort(self, peer, &each);
    if (status == TYD_INVALID) cluster_expel(self, "another node has sent what it can't read");
    if (is_continued) {
        buffer_consume(&peer->unsorted, memory, buffer_size(&peer->unsorted) - rest.size);
    } else {
        cluster_need(self, buffer_append(&peer->unsorted, memory, rest));
    }
    inboxes_announce(self);
}
