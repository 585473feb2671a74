/* Makes and caches kinds. */
#include "buff/kinds.h"

#include <stdlib.h>

#include "buff/modifier.h"
#include "common/check.h"
#include "table/cell.h"
#include "table/library.h"

typedef struct {
    symbols *names;
    symbol *next_item;
    bool has_failed;
} translator;

static symbol translate(translator *self, span name) {
    symbol number = symbols_add(self->names, name);
    self->has_failed |= name.size > 0 && number == NO_SYMBOL;
    return number;
}

static symbol_list translate_list(translator *self, tyd_names names) {
    symbol_list list = {self->next_item, names.count};
    for (size_t i = 0; i < names.count; i++)
        *self->next_item++ = translate(self, span_of(names.items[i]));
    return list;
}

static void add_hook(const tyd_ctx *ctx, struct kind *self, const char *effect) {
    if (!export_index(ctx, EFFECT_EXPORT, effect, &self->hooks[self->hook_count])) return;
    self->hook_count++;
    self->traits |= TRAIT_HOOKS;
}

/* What a module's effect or an override does is unknown, so each counts. */
static bool may_harm(const struct kind *self) {
    for (size_t i = 0; i < self->modifier_count; i++) {
        const modifier *each = &self->modifiers[i];
        tyd_fixed neutral = each->operation == TYD_MODIFIER_MULTIPLY ? TYD_FIXED(1) : 0;
        if (each->operation == TYD_MODIFIER_OVERRIDE || each->amount < neutral) return true;
    }
    return self->effect == EFFECT_DAMAGE ||
           self->traits & (TRAIT_STUN | TRAIT_ROOT | TRAIT_HOOKS) || self->removes.count > 0;
}

static void add_behaviour(const tyd_ctx *ctx, struct kind *self, const buff_row *row) {
    int built_in = list_position(BUILT_IN_EFFECTS, span_of(row->effect));
    self->effect = built_in < 0 ? EFFECT_NONE : (effect_kind)built_in;
    if (built_in < 0) add_hook(ctx, self, row->effect);
    for (size_t i = 0; i < row->hooks.count; i++) add_hook(ctx, self, row->hooks.items[i]);
    if (self->effect == EFFECT_SHIELD) self->traits |= TRAIT_SHIELD;
    if (symbol_list_has(self->tags, SYMBOL_STUN)) self->traits |= TRAIT_STUN;
    if (symbol_list_has(self->tags, SYMBOL_ROOT)) self->traits |= TRAIT_ROOT;
    if (self->rules.ends_on_damage) self->traits |= TRAIT_FRAGILE;
    self->is_harmful = may_harm(self);
}

static struct kind *make_kind(const tyd_ctx *ctx, symbols *names, const buff_row *row) {
    size_t modifiers = 0, items = row->tags.count + row->blocked_by.count + row->removes.count;
    for (span rest = cell_list(row->modifiers), item; list_next(&rest, &item);) modifiers++;
    struct kind *self =
        calloc(1, sizeof *self + modifiers * sizeof(modifier) + items * sizeof(symbol));
    if (!self) return NULL;

    translator words = {names, (symbol *)&self->modifiers[modifiers], false};
    for (span rest = cell_list(row->modifiers), item; list_next(&rest, &item);) {
        written_modifier written;
        CHECK(modifier_parse(item, true, &written) == NULL);
        self->modifiers[self->modifier_count++] =
            (modifier){written.amount, translate(&words, written.stat), written.operation};
    }
    self->name = translate(&words, span_of(row->name));
    self->group = translate(&words, span_of(row->group));
    self->dispel = translate(&words, span_of(row->dispel));
    self->diminish = translate(&words, span_of(row->diminish));
    self->tags = translate_list(&words, row->tags);
    self->blocked_by = translate_list(&words, row->blocked_by);
    self->removes = translate_list(&words, row->removes);
    if (words.has_failed) {
        free(self);
        return NULL;
    }
    self->text = symbols_text(names, self->name);
    self->rules = row->rules;
    self->holders = 1;
    add_behaviour(ctx, self, row);
    return self;
}

void kind_release(struct kind *self) {
    if (self && --self->holders == 0) free(self);
}

void kinds_free(kind_cache *self) {
    for (size_t i = 0; i < self->count; i++) kind_release(self->by_row[i]);
    free(self->by_row);
    *self = (kind_cache){0};
}

tyd_status kinds_find(tyd_ctx *ctx, kind_cache *self, symbols *names, const char *name,
                      struct kind **kind) {
    const tyd_table *table = library_find(tyd_module_shared(ctx), BUFFS_TABLE);
    size_t row = table_index_of(table, name);
    if (row == SIZE_MAX) return TYD_NOT_FOUND;
    if (table->edition != self->edition) {
        kinds_free(self);
        if (!(self->by_row = calloc(table->count, sizeof(struct kind *)))) return TYD_NO_MEMORY;
        self->edition = table->edition;
        self->count = table->count;
    }
    if (!self->by_row[row]) self->by_row[row] = make_kind(ctx, names, tyd_table_row(table, row));
    *kind = self->by_row[row];
    return *kind ? TYD_OK : TYD_NO_MEMORY;
}
