/* Reads, writes and changes views. */
#include "cluster/view.h"

#include "base/random.h"
#include "common/check.h"

/* Every release keeps this part as it is, so that it can tell when another's nodes have gone. */
static void read_members(struct view *self, tyd_reader *reader) {
    self->protocol = tyd_read_u32(reader);
    tyd_read_text(reader, self->release, sizeof self->release);
    self->world = tyd_read_u64(reader);
    self->founded_at = tyd_read_i64(reader);
    self->era = tyd_read_u64(reader);
    self->last_node = tyd_read_u16(reader) % NODES;
    for (uint32_t node; (node = tyd_read_u16(reader)) && tyd_reader_check(reader, node < NODES);) {
        struct member *member = &self->members[node];
        member->run = tyd_read_u64(reader);
        member->lease = tyd_read_i64(reader);
        member->state = tyd_read_u8(reader);
    }
}

bool view_read(struct view *self, uint64_t version, tyd_bytes bytes) {
    memset(self, 0, sizeof *self);
    self->version = version;
    if (bytes.size == 0) return true;
    tyd_reader reader = tyd_reader_of(bytes);
    read_members(self, &reader);
    if (self->protocol != CLUSTER_PROTOCOL) return reader.status == TYD_OK;
    self->service_count = tyd_read_u16(&reader);
    if (!tyd_reader_check(&reader, self->service_count <= SERVICES_MAX)) return false;
    for (uint32_t i = 0; i < self->service_count; i++)
        tyd_read_text(&reader, self->services[i].text, sizeof self->services[i].text);
    for (uint32_t bucket = 0; bucket < TYD_BUCKETS + self->service_count; bucket++) {
        self->owners[bucket] = tyd_read_u16(&reader) % NODES;
        self->epochs[bucket] = tyd_read_u64(&reader);
    }
    return tyd_reader_finish(&reader) == TYD_OK;
}

void view_write(const struct view *self, tyd_writer *writer) {
    tyd_write_u32(writer, self->protocol);
    tyd_write_text(writer, self->release);
    tyd_write_u64(writer, self->world);
    tyd_write_i64(writer, self->founded_at);
    tyd_write_u64(writer, self->era);
    tyd_write_u16(writer, (uint16_t)self->last_node);
    FOR_EACH_MEMBER (node, self) {
        tyd_write_u16(writer, (uint16_t)node);
        tyd_write_u64(writer, self->members[node].run);
        tyd_write_i64(writer, self->members[node].lease);
        tyd_write_u8(writer, (uint8_t)self->members[node].state);
    }
    tyd_write_u16(writer, 0);
    tyd_write_u16(writer, (uint16_t)self->service_count);
    for (uint32_t i = 0; i < self->service_count; i++)
        tyd_write_text(writer, self->services[i].text);
    for (uint32_t bucket = 0; bucket < TYD_BUCKETS + self->service_count; bucket++) {
        tyd_write_u16(writer, self->owners[bucket]);
        tyd_write_u64(writer, self->epochs[bucket]);
    }
}

void view_list_active(const struct view *self, candidates *active) {
    active->count = 0;
    FOR_EACH_MEMBER (node, self) {
        if (self->members[node].state != TYD_NODE_ACTIVE) continue;
        active->nodes[active->count] = (uint16_t)node;
        active->seeds[active->count++] = hash_mix(self->members[node].run);
    }
}

/* Rendezvous hashing. */
uint32_t candidates_choose(const candidates *active, uint32_t bucket) {
    uint32_t chosen = 0;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < active->count; i++) {
        uint64_t score = hash_mix(active->seeds[i] + bucket);
        if (score >= highest) chosen = active->nodes[i];
        highest = MAX(highest, score);
    }
    return chosen;
}

void view_assign(struct view *self, uint32_t bucket, uint32_t node) {
    self->owners[bucket] = (uint16_t)node;
    self->epochs[bucket] = self->version;
}

void view_remove(struct view *self, uint32_t node) {
    self->members[node] = (struct member){0};
    self->era = self->version;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        if (self->owners[bucket] == node) view_assign(self, bucket, 0);
    }
}

uint32_t view_admit(struct view *self, tyd_duration lease) {
    for (uint32_t tries = 1; tries < NODES; tries++) {
        self->last_node = self->last_node % (NODES - 1) + 1;
        if (self->members[self->last_node].run) continue;
        self->members[self->last_node] = (struct member){self->version, lease, TYD_NODE_STARTING};
        return self->last_node;
    }
    return 0;
}

uint32_t view_service(struct view *self, const char *name) {
    uint32_t index = 0;
    while (index < self->service_count && strcmp(self->services[index].text, name) != 0) index++;
    if (index == SERVICES_MAX) return NO_BUCKET;
    if (index == self->service_count) name_from_text(&self->services[self->service_count++], name);
    return TYD_BUCKETS + index;
}
