/* Takes envelopes from the rings and the queue of posts. */
#include "scheduler/arrivals.h"

#include "message/core_rings.h"
#include "scheduler/delivery.h"

enum { POSTS_PER_STEP = 1024 };

void rings_receive(struct shard *shard) {
    FOR_EACH_LINK(&shard->rings) {
        uint64_t first = link->read;
        for (struct envelope *each; (each = link_take(&shard->rings, link));)
            deliver_or_return(shard, each);
        if (link->read == first) continue;
        link_finish_taking(&shard->rings, link);
        counter_add(&shard->metrics.crossings, link->read - first);
    }
}

static tyd_status refuse_post(struct shard *shard) {
    atomic_fetch_add_explicit(&shard->metrics.limit_posts.value, 1, memory_order_relaxed);
    return TYD_FULL;
}

tyd_status posts_check_room(struct shard *shard) {
    uint64_t claimed = atomic_load(&shard->posts.claimed);
    return claimed < atomic_load(&shard->posts.taken.value) + shard->posts.capacity
               ? TYD_OK
               : refuse_post(shard);
}

tyd_status posts_add(struct shard *shard, struct envelope post, tyd_bytes body) {
    if (!envelope_fill_off_core(&post, body)) return TYD_NO_MEMORY;
    if (!queue_push(&shard->posts, &post)) {
        if (post.size == BODY_IS_OUTSIDE) free(post.body.outside.data);
        return refuse_post(shard);
    }
    shard_wake(shard);
    return TYD_OK;
}

/* While as many are parked as the queue holds, the rest stay in it, and posters get TYD_FULL. */
bool posts_have_work(struct shard *shard) {
    return shard->parked_posts < shard->posts.capacity && queue_peek(&shard->posts);
}

void posts_receive(struct shard *shard) {
    for (int i = 0; i < POSTS_PER_STEP && posts_have_work(shard); i++) {
        struct envelope *envelope = pool_take(&shard->envelopes);
        if (!envelope) return;
        *envelope = *(const struct envelope *)queue_peek(&shard->posts);
        queue_pop(&shard->posts);
        tyd_status status = delivery_check_way(shard, envelope->to, false);
        if (status == TYD_OK) {
            dispatch(shard, envelope);
        } else {
            return_to_sender(shard, envelope, status);
        }
    }
}
