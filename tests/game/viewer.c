/* Carries frames to mirrors, and compares those with what the public readers give. */
#include "game/viewer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/check.h"

enum { VIEWERS_MAX = 160, TICK_MS = 10 };

static viewer *viewers[VIEWERS_MAX];
static size_t viewer_count;
static Looks *decoded;

static void keep(kept_part *into, tyd_reader *content) {
    cr_assert(content->left <= PART_ROOM);
    into->size = content->left;
    if (into->size > 0) memcpy(into->bytes, content->at, into->size);
}

static tyd_reader reader_of(const kept_part *part) {
    return tyd_reader_of(tyd_bytes_of(part->bytes, part->size));
}

static bool same_bytes(tyd_bytes a, tyd_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static size_t place_of_stat(const details *self, tyd_bytes name) {
    for (size_t i = 0;; i++) {
        tyd_reader kept = reader_of(&self->stats[i]);
        if (kept.left == 0 || same_bytes(read_sized(&kept), name)) return i;
    }
}

static void on_part(mirror *all, const mirrored *unit, part_kind kind, tyd_reader *content) {
    viewer *self = CONTAINER_OF(all, viewer, mirror);
    details *own = &self->details[unit - self->units];
    if (kind == PART_IDENTITY) *own = (details){0};
    if (kind <= PART_COOLDOWNS) keep(&own->parts[kind], content);
    own->records += kind == PART_MOTION;
    self->skills += kind == PART_SKILL;
    self->field_parts += kind == PART_FIELD;
    if (kind == PART_STAT) {
        tyd_reader name = *content;
        keep(&own->stats[place_of_stat(own, read_sized(&name))], content);
    } else if (kind == PART_FIELD && read_varint(content) == LOOKS_OPCODE) {
        kept_part *field = &own->fields[read_varint(content)];
        keep(field, content);
    } else if (kind == PART_BLOW) {
        read_varint(content);
        int64_t change = read_signed(content);
        own->hp_change += change;
        self->hp_change += change;
        read_varint(content);
        self->named_blows += read_sized(content).size > 0;
    }
}

viewer *viewer_connect(void) {
    viewer *self = viewers[viewer_count++] = calloc(1, sizeof *self);
    self->mirror = (mirror){self->units, MIRROR_ROOM, .on_part = on_part};
    self->random = (unsigned)viewer_count;
    OK(tyd_sim_connect(stage.sim, &self->client));
    OK(tyd_sim_send(self->client, (tyd_frame){OP_SESSION_ECHO, .body = NUMBER(0)}));
    advance_ms(0);
    self->id = stage.journal[stage.entries - 1].msg.client;
    return self;
}

void viewers_close(void) {
    for (; viewer_count > 0; free(viewers[viewer_count])) {
        viewer *each = viewers[--viewer_count];
        if (each->recording) fclose(each->recording);
        while (each->queued > 0) free((void *)each->queue[--each->queued].data);
    }
    looks__free_unpacked(decoded, NULL);
    decoded = NULL;
    close_world();
}

void bind_viewer(viewer *self, tyd_actor unit) {
    AS(stage.director) OK(tyd_unit_bind(ctx, unit, self->id));
}

static bool happens(viewer *self, unsigned percent) {
    return (unsigned)rand_r(&self->random) % 100 < percent;
}

static void enqueue(viewer *self, tyd_bytes frame) {
    self->bytes += frame.size;
    if (happens(self, self->loss)) return;
    cr_assert(self->queued < LINK_ROOM);
    size_t place = self->queued++;
    self->sent_at[place] = tyd_sim_now(stage.sim);
    if (place > 0 && happens(self, self->swaps)) {
        self->queue[place] = self->queue[place - 1];
        place--;
    }
    self->queue[place] =
        tyd_bytes_of(memcpy(malloc(frame.size), frame.data, frame.size), frame.size);
    self->queued_bytes += frame.size;
}

static void record(const viewer *self, tyd_bytes frame) {
    fprintf(self->recording, "time=%" PRId64 "\nframe=", tyd_sim_now(stage.sim) / TYD_MS(1));
    print_hex(frame, self->recording);
    if (self->mirror.must_answer) {
        fputs("\nanswer ", self->recording);
        print_hex(TYD_BODY(self->mirror.answer), self->recording);
    }
    fputs("\n", self->recording);
}

static void deliver(viewer *self) {
    tyd_bytes frame = self->queue[0];
    memmove(self->queue, self->queue + 1, --self->queued * sizeof frame);
    memmove(self->sent_at, self->sent_at + 1, self->queued * sizeof *self->sent_at);
    self->queued_bytes -= frame.size;
    self->credit -= self->bytes_a_second ? (int64_t)frame.size : 0;
    if (!mirror_take(&self->mirror, frame)) cr_assert_fail("a frame does not parse");
    if (self->mirror.zone && !mirror_by_handle(&self->mirror, self->mirror.own_handle))
        cr_assert_fail("a client in a zone lacks its own unit");
    if (self->recording) record(self, frame);
    free((void *)frame.data);
    if (self->mirror.must_answer && !happens(self, self->loss))
        OK(tyd_sim_send(self->client,
                        (tyd_frame){TYD_OP_VIEW_ANSWER, .body = TYD_BODY(self->mirror.answer)}));
}

static void run_link(viewer *self) {
    for (tyd_frame frame; tyd_sim_receive(self->client, &frame) == TYD_OK;) {
        if (frame.opcode == TYD_OP_VIEW) enqueue(self, frame.body);
    }
    self->credit = MIN(self->credit, 0) + self->bytes_a_second * TICK_MS / 1000;
    while (!self->is_down && self->queued > 0 && (self->credit > 0 || !self->bytes_a_second) &&
           tyd_sim_now(stage.sim) >= self->sent_at[0] + TYD_MS(self->delay_ms))
        deliver(self);
}

void watch_for_ms(int64_t ms) {
    for (; ms > 0; ms -= TICK_MS) {
        advance_ms(TICK_MS);
        for (size_t i = 0; i < viewer_count; i++) run_link(viewers[i]);
        world.event_count = world.event_count > 10000 ? 0 : world.event_count;
    }
}

const details *details_of(const viewer *self, tyd_actor unit) {
    const mirrored *found = mirror_by_id(&self->mirror, unit.bits);
    return found ? &self->details[found - self->units] : NULL;
}

const Looks *looks_of(const viewer *self, tyd_actor unit) {
    uint8_t room[FIELD_NUMBERS * PART_ROOM];
    tyd_writer whole = tyd_writer_of(room, sizeof room);
    const details *own = details_of(self, unit);
    if (!own) abort();
    const kept_part *fields = own->fields;
    for (size_t i = 0; i < FIELD_NUMBERS; i++)
        tyd_write_bytes(&whole, tyd_bytes_of(fields[i].bytes, fields[i].size));
    looks__free_unpacked(decoded, NULL);
    return decoded = looks__unpack(NULL, whole.size, room);
}

#define EXPECT_TEXT(reader, text) \
    EXPECT(same_bytes(read_sized(reader), tyd_text((text) ? (text) : "")), true)

typedef struct {
    tyd_ctx *ctx;
    const viewer *viewer;
    int64_t now; /* on the zone's clock */
} comparison;

static void expect_ends_in(const comparison *self, int64_t end, tyd_duration remaining) {
    EXPECT(remaining == TYD_FOREVER ? end == -1
                                    : llabs(end - self->now - remaining / TYD_MS(1)) <= 1,
           true);
}

static void expect_buffs(const comparison *self, const tyd_unit *unit, const details *own) {
    tyd_reader buffs = reader_of(&own->parts[PART_BUFFS]),
               health = reader_of(&own->parts[PART_HEALTH]);
    int64_t shield = 0;
    tyd_buff buff;
    for (size_t i = 0; tyd_unit_buff(self->ctx, unit, i, &buff) == TYD_OK; i++) {
        shield += buff.shield;
        if (strcmp(buff.name, "secret") == 0) continue;
        EXPECT_TEXT(&buffs, buff.name);
        EXPECT(read_varint(&buffs), buff.stacks);
        expect_ends_in(self, read_signed(&buffs), buff.remaining);
    }
    OK(tyd_reader_finish(&buffs));
    EXPECT(read_varint(&health), tyd_unit_hp(unit));
    EXPECT(read_varint(&health), tyd_unit_stat(unit, "max_hp") / 1000);
    EXPECT(read_varint(&health), shield);
}

static void expect_skills(const comparison *self, const tyd_unit *unit, const details *own,
                          bool is_own) {
    tyd_cast cast = {0};
    tyd_reader part = reader_of(&own->parts[PART_CAST]);
    tyd_unit_cast(unit, &cast);
    EXPECT_TEXT(&part, cast.name);
    size_t running = 0;
    for (tyd_cooldown each; is_own && tyd_unit_cooldown(self->ctx, unit, running, &each) == TYD_OK;)
        running++;
    for (part = reader_of(&own->parts[PART_COOLDOWNS]); part.left > 0;) {
        read_sized(&part);
        read_signed(&part);
        running -= read_signed(&part) > self->now;
    }
    EXPECT(running, 0);
}

static void expect_stats(const tyd_unit *unit, const details *own, bool is_own) {
    const char *name;
    for (size_t i = 0; (name = tyd_unit_stat_name(unit, i)); i++) {
        tyd_reader stat = reader_of(&own->stats[place_of_stat(own, tyd_text(name))]);
        read_sized(&stat);
        EXPECT(read_signed(&stat), is_own && name[0] != '_' ? tyd_unit_stat(unit, name) : 0);
    }
}

static void expect_looks(const Looks *got, Looks wanted, bool is_own) {
    uint8_t a[FIELD_NUMBERS * PART_ROOM], b[sizeof a];
    if (!is_own) wanted.gold = 0;
    EXPECT(
        same_bytes(tyd_bytes_of(a, looks__pack(got, a)), tyd_bytes_of(b, looks__pack(&wanted, b))),
        true);
}

static void expect_unit(const comparison *self, tyd_actor id, bool is_own) {
    const tyd_unit *unit = tyd_unit_of(self->ctx, id);
    const mirrored *shown = mirror_by_id(&self->viewer->mirror, id.bits);
    const details *own = details_of(self->viewer, id);
    EXPECT(own != NULL, true);
    EXPECT(shown->handle == self->viewer->mirror.own_handle, is_own);
    EXPECT(shown->is_monster, tyd_monster_row_of(unit) != NULL);
    EXPECT(tyd_distance(mirrored_position(shown, self->now), tyd_unit_position(self->ctx, unit)) <
               0.02,
           true);
    tyd_reader part = reader_of(&own->parts[PART_MIND]);
    EXPECT_TEXT(&part, tyd_monster_state(unit));
    EXPECT_TEXT(&part, tyd_monster_phase(unit));
    part = reader_of(&own->parts[PART_TARGET]);
    EXPECT(tyd_read_u64(&part), tyd_unit_target(unit).bits);
    expect_buffs(self, unit, own);
    expect_skills(self, unit, own, is_own);
    expect_stats(unit, own, is_own);
}

/* The tests make their zones at time 0. */
void expect_mirrored(tyd_ctx *ctx, const viewer *self, tyd_actor unit, looks_fn *looks) {
    comparison all = {ctx, self, tyd_now(ctx) / TYD_MS(1)};
    tyd_actor seen[MIRROR_ROOM] = {unit};
    size_t count = 1 + tyd_unit_seen(tyd_unit_of(ctx, unit), seen + 1, MIRROR_ROOM - 1), held = 0;
    EXPECT(self->mirror.zone, tyd_unit_zone(tyd_unit_of(ctx, unit)).bits);
    for (size_t i = 0; i < self->mirror.used; i++) held += self->units[i].handle != 0;
    EXPECT(held, count);
    for (size_t i = 0; i < count; i++) {
        expect_unit(&all, seen[i], i == 0);
        expect_looks(looks_of(self, seen[i]), looks ? looks(ctx, seen[i]) : (Looks)LOOKS__INIT,
                     i == 0);
    }
    if (!self->recording) return;
    fprintf(self->recording, "time=%" PRId64 "\nsight ", all.now);
    sight_print(ctx, unit, looks, self->recording);
}
