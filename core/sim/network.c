/* Delays and loses packets. */
#include "sim/network.h"

static tyd_sim *sim_of(struct carrier *carrier) {
    return CONTAINER_OF(carrier, tyd_sim, node.carrier);
}

static uint32_t number_of(const tyd_sim *sim) {
    return sim->runtime->shared.node;
}

static void enqueue(tyd_sim *to, tyd_bytes bytes) {
    tyd_sim_cluster *cluster = to->node.cluster;
    struct packet *packet = malloc(sizeof *packet + bytes.size);
    if (!packet) return;
    packet->due =
        cluster->now + (tyd_duration)random_below(&cluster->random, (uint64_t)cluster->delay + 1);
    packet->size = bytes.size;
    memcpy(packet->bytes, bytes.data, bytes.size);
    struct packet **place = &to->node.arriving;
    while (*place && (*place)->due <= packet->due) place = &(*place)->next;
    packet->next = *place;
    *place = packet;
}

static void send_packet(struct carrier *carrier, uint64_t run, tyd_bytes bytes) {
    const tyd_sim *from = sim_of(carrier);
    if (from->node.is_mute || sim_draws_loss(from->node.cluster)) return;
    FOR_EACH_NODE(to, from->node.cluster) {
        if (to->node.is_connected && to->runtime->shared.cluster->run == run && !to->node.is_deaf &&
            !(to->node.cut_from[number_of(from) / 64] >> number_of(from) % 64 & 1))
            enqueue(to, bytes);
    }
}

static bool try_send(struct carrier *carrier, uint64_t run, tyd_bytes bytes) {
    bool is_free = random_below(&sim_of(carrier)->node.cluster->random, 4) > 0;
    if (is_free) send_packet(carrier, run, bytes);
    return is_free;
}

static tyd_error fault_of(struct carrier *carrier) {
    return (tyd_error){""};
}

static struct packet *take_first(tyd_sim *sim) {
    struct packet *first = sim->node.arriving;
    if (first) sim->node.arriving = first->next;
    return first;
}

static void disconnect(struct carrier *carrier) {
    tyd_sim *sim = sim_of(carrier);
    sim->node.is_connected = false;
    while (sim->node.arriving) free(take_first(sim));
}

struct carrier *network_connect(struct cluster *cluster, tyd_error *error) {
    static const struct carrier_ops ops = {send_packet, try_send, fault_of, disconnect};
    tyd_sim *sim = cluster->surroundings.context;
    sim->node.carrier.ops = &ops;
    sim->node.is_connected = true;
    return &sim->node.carrier;
}

void network_deliver(tyd_sim *sim) {
    const carrier_def *way = &sim->runtime->shared.cluster->way;
    struct packet *first = take_first(sim);
    way->receive(way->context, tyd_bytes_of(first->bytes, first->size));
    free(first);
}

void tyd_sim_set_network(tyd_sim_cluster *cluster, double loss, tyd_duration delay) {
    if (!cluster) return;
    cluster->loss = loss;
    cluster->delay = MIN(MAX(delay, 0), TYD_DAYS(1));
}

tyd_status tyd_sim_cut(tyd_sim *from, tyd_sim *to, bool is_cut) {
    if ((!from && !to) || (from && !from->node.cluster) || (to && !to->node.cluster))
        return TYD_INVALID;
    if (!to) from->node.is_mute = is_cut;
    if (!from) to->node.is_deaf = is_cut;
    if (!from || !to) return TYD_OK;
    uint64_t *word = &to->node.cut_from[number_of(from) / 64], bit = UINT64_C(1)
                                                                     << number_of(from) % 64;
    *word = is_cut ? *word | bit : *word & ~bit;
    return TYD_OK;
}
