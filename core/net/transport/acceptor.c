/* Accepts connections, and deals them to the cores. */
#include "net/transport/acceptor.h"

#include "scheduler/delivery.h"

#define PAUSE TYD_MS(100)

void acceptor_init(struct acceptor *acceptor, struct shard *shard, struct admission *admission) {
    *acceptor = (struct acceptor){shard, admission, .resume_at = TYD_FOREVER};
}

static void set_accepting(struct acceptor *acceptor, bool is_on) {
    struct reactor *reactor = acceptor->shard->reactor;
    acceptor->resume_at = TYD_FOREVER;
    for (size_t i = 0; i < acceptor->open_count; i++)
        reactor->ops->accept(reactor, &acceptor->sockets[i], is_on);
}

static void discard(struct acceptor *acceptor, int fd) {
    acceptor->shard->reactor->ops->discard(acceptor->shard->reactor, fd);
}

void acceptor_open(struct acceptor *acceptor) {
    struct listeners *listeners = &acceptor->admission->listeners;
    for (size_t i = 0; i < listeners->count; i++) {
        acceptor->sockets[i].fd = listeners->items[i].fd;
        listeners->items[i].fd = -1;
    }
    acceptor->open_count = listeners->count;
    set_accepting(acceptor, true);
}

void acceptor_close(struct acceptor *acceptor) {
    set_accepting(acceptor, false);
    while (acceptor->open_count > 0)
        discard(acceptor, acceptor->sockets[--acceptor->open_count].fd);
}

void acceptor_resume_if_due(struct acceptor *acceptor) {
    if (acceptor->resume_at <= shard_now(acceptor->shard)) set_accepting(acceptor, true);
}

/* False at the limit. */
static bool choose_core(const struct acceptor *acceptor, uint32_t *chosen) {
    const struct runtime_shared *shared = acceptor->shard->shared;
    uint64_t total = 0;
    uint64_t fewest = UINT64_MAX;
    for (uint32_t core = 0; core < shared->core_count; core++) {
        uint64_t clients =
            acceptor->dealt[core] - atomic_load(&acceptor->admission->slots_freed[core]);
        total += clients;
        if (clients < fewest) {
            fewest = clients;
            *chosen = core;
        }
    }
    return total < acceptor->admission->client_limit;
}

static bool deal(struct acceptor *acceptor, const struct socket *listener, int fd) {
    struct shard *shard = acceptor->shard;
    uint32_t core = 0;
    bool is_spare = !choose_core(acceptor, &core);
    if (is_spare && !admission_take_spare_slot(acceptor->admission)) {
        counter_add(&shard->metrics.limit_clients, 1);
        if (!shard_may_log(shard, &acceptor->refusals)) return false;
        shard_log(shard, TYD_LOG_WARNING, NULL,
                  "refused a connection: there are %llu clients, which is the limit",
                  (unsigned long long)acceptor->admission->client_limit);
        return false;
    }
    struct envelope *order = envelope_new(shard, KIND_ADOPT, core_id(shard, core));
    if (!order) {
        slot_free(acceptor->admission, &(struct client_slot){.is_spare = is_spare});
        return false;
    }
    order->opcode = (uint16_t)(listener - acceptor->sockets);
    order->handler = is_spare;
    order->token = (uint64_t)fd;
    acceptor->dealt[core] += !is_spare;
    dispatch(shard, order);
    return true;
}

void acceptor_take(struct acceptor *acceptor, const struct socket *listener, int fd) {
    struct shard *shard = acceptor->shard;
    if (fd >= 0) {
        if (acceptor->open_count == 0 || !deal(acceptor, listener, fd)) discard(acceptor, fd);
        return;
    }
    acceptor->resume_at = shard_now(shard) + PAUSE;
    counter_add(&shard->metrics.accept_pauses, 1);
    shard_warn(shard, NULL, "can't accept connections for now: %s", strerrordesc_np(-fd));
}
