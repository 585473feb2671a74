/* Sends inquiries, queues those that come, and answers them. */
#include "cluster/inquiries.h"

#include "base/thread.h"
#include "cluster/link.h"

/* How often an asker looks whether its peer is still there. */
#define LOOK_DELAY TYD_MS(50)

/* On its asker's stack. */
struct awaited {
    list in_awaited;
    uint64_t token;
    sem_t done;
    tyd_status status;
    owned_bytes answer;
};

/* With no data if memory runs out. */
static owned_bytes copy_of(tyd_bytes bytes) {
    owned_bytes copy = {malloc(bytes.size + 1), bytes.size};
    if (copy.data && bytes.size > 0) memcpy(copy.data, bytes.data, bytes.size);
    return copy;
}

static tyd_status check_room(const struct cluster *self, const struct peer *peer, size_t size) {
    if (size > TYD_BODY_MAX) return TYD_LIMIT;
    return atomic_load(&peer->backlog) < (uint64_t)self->shared->limits.link_bytes ? TYD_OK
                                                                                   : TYD_FULL;
}

/* The peer may be another run by now, which has tokens of its own. */
static void send_answer(struct cluster *self, const struct inquiry *asked, tyd_status status,
                        tyd_bytes answer) {
    if (status == TYD_OK) status = check_room(self, asked->peer, answer.size);
    parcel one = parcel_of(PARCEL_INQUIRY, asked->token, status == TYD_OK ? answer : TYD_NO_BODY);
    one.head.way = WAY_BACK;
    one.head.status = (uint16_t)status;
    pthread_mutex_lock(&asked->peer->lock);
    if (atomic_load(&asked->peer->run) == asked->run) link_put_locked(self, asked->peer, &one);
    pthread_mutex_unlock(&asked->peer->lock);
}

/* False once they are closed, and none is left. */
static bool take_next(struct inquiries *self, struct inquiry *next) {
    semaphore_wait(&self->bell);
    pthread_mutex_lock(&self->lock);
    bool has_one = self->count > 0;
    if (has_one) {
        *next = self->queue[0];
        memmove(self->queue, self->queue + 1, --self->count * sizeof *self->queue);
    }
    pthread_mutex_unlock(&self->lock);
    return has_one;
}

static void *answer_all(void *cluster) {
    struct cluster *self = cluster;
    for (struct inquiry each; take_next(&self->inquiries, &each);) {
        owned_bytes answer =
            self->inquiries.answer(self->inquiries.context, bytes_in(each.question));
        send_answer(self, &each, answer.data ? TYD_OK : TYD_NO_MEMORY, bytes_in(answer));
        free(answer.data);
        free(each.question.data);
    }
    return NULL;
}

void inquiries_init(struct inquiries *self) {
    pthread_mutex_init(&self->lock, NULL);
    sem_init(&self->bell, 0, 0);
    list_init(&self->awaited);
}

bool inquiries_open(struct cluster *self, inquiry_answerer *answer, void *context) {
    struct inquiries *all = &self->inquiries;
    pthread_mutex_lock(&all->lock);
    if (!all->context) {
        all->answer = answer;
        all->context = context;
        while (all->thread_count < COUNT_OF(all->threads) &&
               thread_start(&all->threads[all->thread_count], "tyd-inquiries", answer_all, self) ==
                   0)
            all->thread_count++;
        all->is_open = all->thread_count > 0;
    }
    bool has_failed = all->context == context && !all->is_open;
    pthread_mutex_unlock(&all->lock);
    return !has_failed;
}

void inquiries_close(struct cluster *self, const void *context) {
    struct inquiries *all = &self->inquiries;
    pthread_mutex_lock(&all->lock);
    bool is_own = all->context == context;
    if (is_own) all->is_open = false;
    pthread_mutex_unlock(&all->lock);
    if (!is_own) return;
    for (size_t i = 0; i < all->thread_count; i++) sem_post(&all->bell);
    for (size_t i = 0; i < all->thread_count; i++) pthread_join(all->threads[i], NULL);
    pthread_mutex_lock(&all->lock);
    all->thread_count = 0;
    all->context = NULL;
    pthread_mutex_unlock(&all->lock);
}

static bool is_within_reach(const struct cluster *self, const struct peer *peer, uint64_t run) {
    return atomic_load(&peer->run) == run && !atomic_load(&peer->is_unreachable) &&
           !atomic_load(&self->is_expelled);
}

tyd_status inquiries_ask(struct cluster *self, uint32_t node, tyd_bytes question, tyd_time deadline,
                         owned_bytes *answer) {
    *answer = (owned_bytes){0};
    struct peer *peer = node < NODES ? cluster_peer(self, node) : NULL;
    if (!peer) return TYD_NOT_FOUND;
    const uint64_t run = atomic_load(&peer->run);
    if (!is_within_reach(self, peer, run)) return TYD_UNAVAILABLE;
    TYD_TRY(check_room(self, peer, question.size));

    struct inquiries *all = &self->inquiries;
    struct awaited own = {.status = TYD_TIMEOUT};
    sem_init(&own.done, 0, 0);
    pthread_mutex_lock(&all->lock);
    own.token = ++all->last_token;
    list_append(&all->awaited, &own.in_awaited);
    pthread_mutex_unlock(&all->lock);
    parcel one = parcel_of(PARCEL_INQUIRY, own.token, question);
    link_put(self, peer, &one);
    while (!semaphore_wait_until(&own.done, clock_monotonic() + LOOK_DELAY) &&
           is_within_reach(self, peer, run) && clock_monotonic() < deadline)
        continue;
    pthread_mutex_lock(&all->lock);
    list_remove(&own.in_awaited);
    pthread_mutex_unlock(&all->lock);
    sem_destroy(&own.done);
    *answer = own.answer;
    return own.status == TYD_TIMEOUT && !is_within_reach(self, peer, run) ? TYD_UNAVAILABLE
                                                                          : own.status;
}

/* Its asker may have given up. */
static void take_answer(struct inquiries *self, const parcel *one) {
    LIST_FOR_EACH (asker, &self->awaited, struct awaited, in_awaited) {
        if (asker->token != one->head.token) continue;
        asker->token = 0;
        asker->answer = copy_of(one->body);
        asker->status = asker->answer.data ? (tyd_status)one->head.status : TYD_NO_MEMORY;
        sem_post(&asker->done);
        return;
    }
}

static tyd_status take_question(struct inquiries *self, struct inquiry asked, tyd_bytes question) {
    if (!self->is_open) return TYD_UNSUPPORTED;
    if (self->count == COUNT_OF(self->queue)) return TYD_FULL;
    asked.question = copy_of(question);
    if (!asked.question.data) return TYD_NO_MEMORY;
    self->queue[self->count++] = asked;
    sem_post(&self->bell);
    return TYD_OK;
}

void inquiries_hear(struct cluster *self, struct peer *peer, const parcel *one) {
    struct inquiry asked = {peer, atomic_load(&peer->run), .token = one->head.token};
    tyd_status status = TYD_OK;
    pthread_mutex_lock(&self->inquiries.lock);
    if (one->head.way == WAY_BACK) {
        take_answer(&self->inquiries, one);
    } else {
        status = take_question(&self->inquiries, asked, one->body);
    }
    pthread_mutex_unlock(&self->inquiries.lock);
    if (status != TYD_OK) send_answer(self, &asked, status, TYD_NO_BODY);
}
