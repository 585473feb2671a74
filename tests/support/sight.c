/* Goes by the public readers alone. tests/client/watcher.mjs writes the same of a mirror. */
#include "support/sight.h"

#include <inttypes.h>
#include <string.h>

enum { SEEN_MAX = 256, LOOKS_MAX = 256 };

static const char *text_of(const char *name) {
    return name ? name : "";
}

static int64_t ms_of(tyd_duration time) {
    return time == TYD_FOREVER ? -1 : time / TYD_MS(1);
}

void print_hex(tyd_bytes bytes, FILE *out) {
    for (size_t i = 0; i < bytes.size; i++) fprintf(out, "%02x", ((const uint8_t *)bytes.data)[i]);
}

static void print_buffs(tyd_ctx *ctx, const tyd_unit *unit, FILE *out) {
    int64_t shield = 0;
    tyd_buff each;
    fputs(",\"buffs\":[", out);
    for (size_t i = 0, shown = 0; tyd_unit_buff(ctx, unit, i, &each) == TYD_OK; i++) {
        shield += each.shield;
        if (strcmp(each.name, "secret") == 0) continue;
        fprintf(out, "%s{\"name\":\"%s\",\"stacks\":%u,\"leftMs\":%" PRId64 "}", shown++ ? "," : "",
                each.name, each.stacks, ms_of(each.remaining));
    }
    fprintf(out, "],\"shield\":%" PRId64, shield);
}

static void print_skills(tyd_ctx *ctx, const tyd_unit *unit, bool is_own, FILE *out) {
    tyd_cast cast;
    if (tyd_unit_cast(unit, &cast) == TYD_OK)
        fprintf(out,
                ",\"cast\":{\"name\":\"%s\",\"target\":\"%" PRIu64
                "\",\"x\":%f,\"y\":%f,\"leftMs\":%" PRId64 "}",
                cast.name, cast.target.bits, cast.at.x, cast.at.y, ms_of(cast.ends - tyd_now(ctx)));
    fputs(",\"cooldowns\":[", out);
    tyd_cooldown each;
    for (size_t i = 0; is_own && tyd_unit_cooldown(ctx, unit, i, &each) == TYD_OK; i++)
        fprintf(out, "%s{\"name\":\"%s\",\"leftMs\":%" PRId64 "}", i ? "," : "", each.name,
                ms_of(each.ends - tyd_now(ctx)));
    fputs("]", out);
}

static void print_stats(const tyd_unit *unit, bool is_own, FILE *out) {
    const char *name;
    fputs(",\"stats\":{", out);
    for (size_t i = 0, shown = 0; is_own && (name = tyd_unit_stat_name(unit, i)); i++) {
        if (name[0] == '_' || tyd_unit_stat(unit, name) == 0) continue;
        fprintf(out, "%s\"%s\":%.3f", shown++ ? "," : "", name,
                (double)tyd_unit_stat(unit, name) / 1000);
    }
    fputs("}", out);
}

static void print_unit(tyd_ctx *ctx, tyd_actor id, bool is_own, Looks looks, FILE *out) {
    const tyd_unit *unit = tyd_unit_of(ctx, id);
    const tyd_monster_row *row = tyd_monster_row_of(unit);
    tyd_point at = tyd_unit_position(ctx, unit);
    fprintf(out,
            "\"%" PRIu64 "\":{\"monster\":\"%s\",\"state\":\"%s\",\"phase\":\"%s\",\"hp\":%" PRId64
            ",\"maxHp\":%" PRId64 ",\"target\":\"%" PRIu64 "\",\"x\":%f,\"y\":%f,\"height\":%f",
            id.bits, row ? row->name : "", text_of(tyd_monster_state(unit)),
            text_of(tyd_monster_phase(unit)), tyd_unit_hp(unit),
            tyd_unit_stat(unit, "max_hp") / 1000, tyd_unit_target(unit).bits, at.x, at.y,
            tyd_unit_height(ctx, unit));
    print_buffs(ctx, unit, out);
    print_skills(ctx, unit, is_own, out);
    print_stats(unit, is_own, out);
    uint8_t packed[LOOKS_MAX];
    if (!is_own) looks.gold = 0;
    fputs(",\"looks\":\"", out);
    print_hex(tyd_bytes_of(packed, looks__pack(&looks, packed)), out);
    fputs("\"}", out);
}

void sight_print(tyd_ctx *ctx, tyd_actor unit, looks_fn *looks, FILE *out) {
    tyd_actor seen[1 + SEEN_MAX] = {unit};
    size_t count = 1 + tyd_unit_seen(tyd_unit_of(ctx, unit), seen + 1, SEEN_MAX);
    fprintf(out, "{\"zone\":\"%" PRIu64 "\",\"own\":\"%" PRIu64 "\",\"units\":{",
            tyd_unit_zone(tyd_unit_of(ctx, unit)).bits, unit.bits);
    for (size_t i = 0; i < count && i <= SEEN_MAX; i++) {
        if (i > 0) fputs(",", out);
        print_unit(ctx, seen[i], i == 0, looks(ctx, seen[i]), out);
    }
    fputs("}}", out);
}
