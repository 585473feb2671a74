/* Updates modules' own metrics. */
#include "scheduler/context.h"

static counter *cells_of(const tyd_ctx *ctx, size_t index, tyd_metric_kind kind) {
    const struct build *build = context_build(ctx);
    if (index >= build->def.metrics.count || build->metrics[index].def.kind != kind) return NULL;
    return &ctx->shard->metric_cells[build->metrics[index].first_cell];
}

tyd_status tyd_metric_add(tyd_ctx *ctx, size_t metric, int64_t amount) {
    counter *cell = amount >= 0 ? cells_of(ctx, metric, TYD_COUNTER) : NULL;
    if (!cell && !(cell = cells_of(ctx, metric, TYD_GAUGE))) return TYD_INVALID;
    counter_add(cell, (uint64_t)amount);
    return TYD_OK;
}

tyd_status tyd_metric_set(tyd_ctx *ctx, size_t metric, int64_t value) {
    counter *cell = cells_of(ctx, metric, TYD_GAUGE);
    if (cell) counter_set(cell, (uint64_t)value);
    return cell ? TYD_OK : TYD_INVALID;
}

tyd_status tyd_metric_observe(tyd_ctx *ctx, size_t metric, int64_t value) {
    counter *cells = cells_of(ctx, metric, TYD_HISTOGRAM);
    if (!cells) return TYD_INVALID;
    const tyd_metric_def *def = &context_build(ctx)->metrics[metric].def;
    size_t bucket = 0;
    while (bucket < def->bounds.count && value > def->bounds.items[bucket]) bucket++;
    counter_add(&cells[0], (uint64_t)value);
    counter_add(&cells[1 + bucket], 1);
    return TYD_OK;
}
