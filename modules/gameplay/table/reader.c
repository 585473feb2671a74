/* Tells a source's format and table, and builds that. */
#include "table/reader.h"

#include <stdlib.h>
#include <string.h>

#include "common/input/hint.h"
#include "common/input/json.h"
#include "common/input/text_file.h"
#include "table/formats.h"

typedef struct {
    const char *path;
    const char *text;
    const cJSON *root; /* NULL for CSV */
} document;

static bool is_named_for(const char *path, const struct schema *schema) {
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return span_is((span){file, strcspn(file, ".")}, schema->name);
}

/* A sheet that is too wide to show its headings suits any table, whose reader then says why. */
static int fit_of(const document *file, const struct schema *schema, problems *faults) {
    if (file->root) return json_fit(json_rows(file->root, schema), schema);
    csv_layout layout = csv_survey(file->text, schema, file->path, faults);
    return layout.fit + layout.is_too_wide;
}

/* By its columns, and between equals, by its file's name. */
static const struct schema *best_fit(const struct schemas *all, const document *file,
                                     problems *faults) {
    const struct schema *best = NULL;
    int best_score = 0;
    for (const struct schema *each = all->items; each < all->items + all->count; each++) {
        int fit = fit_of(file, each, faults);
        int score = 2 * fit + is_named_for(file->path, each);
        if (score > best_score) best = each, best_score = score;
    }
    return best;
}

static const struct schema *choose_schema(const struct schemas *all, const char *name,
                                          const document *file, problems *faults) {
    const struct schema *schema = name ? schemas_find(all, name) : best_fit(all, file, faults);
    if (schema) return schema;
    hint advice = hint_for(name ? name : "", faults);
    for (size_t i = 0; i < all->count; i++) hint_offer(&advice, all->items[i].name);
    if (name) {
        problems_add(faults, (place){file->path, 0}, "no loaded module has the table \"%.80s\"; %s",
                     name, hint_text(&advice));
    } else {
        problems_add(faults, (place){file->path, 0},
                     "no table's key, such as \"name\", is among its columns, so it is not clear "
                     "which table it is; %s",
                     hint_text(&advice));
    }
    return NULL;
}

static tyd_table *build(const struct schemas *all, const struct schema *schema,
                        const document *file, problems *faults) {
    const cJSON *rows = json_rows(file->root, schema);
    builder into;
    if (!builder_begin(&into, all, schema, file->path, faults)) {
        table_release(into.table);
        return NULL;
    }
    if (!file->root) {
        csv_read(&into, file->text, csv_survey(file->text, schema, file->path, faults));
    } else if (rows) {
        json_read_rows(&into, rows);
    } else {
        problems_add(faults, (place){file->path, json_line(file->root)},
                     "found %s; expected a list of rows, such as [{\"%s\": ...}]",
                     json_kind(file->root), schema->columns[0].name);
    }
    return builder_finish(&into);
}

static void note_source(tyd_table *table, tyd_bytes text, problems *faults) {
    table->is_from_file = !text.data;
    if (table->is_from_file) return;
    char *copy = bump_copy(&table->memory, text.data, text.size);
    if (problems_need(faults, (place){table->path, 0}, copy))
        table->text = tyd_bytes_of(copy, text.size);
}

tyd_table *source_read(const struct schemas *schemas, const tyd_table_source *source,
                       problems *faults) {
    const char *path = source->path ? source->path : source->table ? source->table : "table";
    char *text = text_read(
        (text_source){path, source->text, source->text.data ? NULL : schemas->encoding}, faults);
    if (!text) return NULL;
    bool is_json = json_is_likely(text, path);
    cJSON *root = is_json ? json_parse(text, path, faults) : NULL;
    document file = {path, text, root};
    const struct schema *schema =
        root || !is_json ? choose_schema(schemas, source->table, &file, faults) : NULL;
    tyd_table *table = schema ? build(schemas, schema, &file, faults) : NULL;
    if (table) note_source(table, source->text, faults);
    cJSON_Delete(root);
    free(text);
    return table;
}
