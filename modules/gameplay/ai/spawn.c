/* Spawns units. */
#include "ai/spawn.h"

#include <stdlib.h>
#include <tickyard/await.h>

#include "ai/row.h"
#include "unit/unit_init.h"
#include "zone/state.h"

static void write_argument(const tyd_unit_def *def, const tyd_monster_row *row, tyd_bytes binding,
                           tyd_writer *writer) {
    placement where = {def->zone,
                       spot_near(def->at, def->height),
                       def->sight,
                       def->party,
                       def->argument.size,
                       binding.size,
                       ""};
    name_copy(where.monster, def->monster);
    tyd_write_bytes(writer, TYD_BODY(where));
    tyd_write_bytes(writer, def->argument);
    tyd_write_bytes(writer, binding);
    tyd_stat stats[MONSTER_STATS];
    if (row) row_stats(row, stats);
    unit_init_write(def, stats, row ? MONSTER_STATS - (def->hp > 0) : 0, binding.size > 0, writer);
}

tyd_status unit_launch(tyd_ctx *ctx, const tyd_unit_def *def, const tyd_monster_row *row,
                       tyd_bytes binding, tyd_actor *unit) {
    tyd_writer writer = tyd_writer_of(NULL, 0);
    write_argument(def, row, binding, &writer);
    if (writer.size > TYD_BODY_MAX) return TYD_INVALID;
    writer = tyd_writer_of(malloc(writer.size), writer.size);
    if (!writer.data) return TYD_NO_MEMORY;
    write_argument(def, row, binding, &writer);
    tyd_spawn_def spawn = {.type = TYD_UNIT_TYPE,
                           .name = def->name,
                           .place = def->zone.bits ? TYD_BESIDE : TYD_HERE,
                           .beside = def->zone,
                           .argument = tyd_written(&writer)};
    tyd_status status = (binding.size > 0 ? tyd_hand_over : tyd_spawn)(ctx, &spawn, unit);
    free(writer.data);
    return status;
}

static bool is_placed_well(tyd_ctx *ctx, const tyd_unit_def *def) {
    const struct zone *near = zone_of(ctx, def->zone);
    return is_inside(def->at, near ? near->def.half_size : TYD_LENGTH_MAX) &&
           is_height(def->height) && def->sight >= 0 && def->sight <= TYD_LENGTH_MAX &&
           (def->zone.bits || !def->monster);
}

tyd_status tyd_unit_spawn(tyd_ctx *ctx, const tyd_unit_def *def, tyd_actor *unit) {
    if (unit) unit->bits = 0;
    TYD_TRY(def ? unit_init_check(ctx, def) : TYD_INVALID);
    if (!is_placed_well(ctx, def) || (def->argument.size > 0 && !def->argument.data))
        return TYD_INVALID;
    const tyd_monster_row *row =
        def->monster ? tyd_table_find(tyd_table_get(ctx, MONSTERS_TABLE), def->monster) : NULL;
    return def->monster && !row ? TYD_NOT_FOUND : unit_launch(ctx, def, row, TYD_NO_BODY, unit);
}

tyd_bytes tyd_unit_argument(const tyd_ctx *ctx) {
    tyd_reader reader = tyd_reader_of(tyd_start_argument(ctx));
    const placement *where = tyd_read_bytes(&reader, sizeof *where).data;
    return where ? tyd_read_bytes(&reader, where->argument_size) : TYD_NO_BODY;
}
