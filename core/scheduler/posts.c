/* Messages from threads outside the runtime. */
#include "scheduler/posts.h"

#include "scheduler/delivery.h"

enum { POSTS_PER_STEP = 1024 };

tyd_status posts_add(struct shard *shard, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    struct envelope post = {.kind = KIND_POST, .to = to.bits, .opcode = opcode};
    if (!envelope_fill_off_core(&post, body)) return TYD_NO_MEMORY;
    if (!queue_push(&shard->posts, &post)) {
        if (post.size == BODY_IS_OUTSIDE) free(post.body.outside.data);
        atomic_fetch_add_explicit(&shard->metrics.limit_posts.value, 1, memory_order_relaxed);
        return TYD_FULL;
    }
    shard_wake(shard);
    return TYD_OK;
}

/* While as many are parked as the queue holds, the rest stay in it, and posters get TYD_FULL. */
bool posts_have_work(const struct shard *shard) {
    return shard->parked_posts < shard->posts.capacity && queue_peek(&shard->posts);
}

void posts_receive(struct shard *shard) {
    for (int i = 0; i < POSTS_PER_STEP && posts_have_work(shard); i++) {
        struct envelope *envelope = pool_take(&shard->envelopes);
        if (!envelope) return;
        *envelope = *(const struct envelope *)queue_peek(&shard->posts);
        queue_pop(&shard->posts);
        deliver_or_return(shard, envelope);
    }
}
