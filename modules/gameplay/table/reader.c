/* Tells a source's format and table, and builds that. */
#include "table/reader.h"

#include <stdlib.h>
#include <string.h>

#include "common/input/json.h"
#include "common/input/text_file.h"
#include "table/json_rows.h"
#include "table/naming.h"
#include "table/sheet_rows.h"

typedef struct {
    const char *path;
    const char *text;
    const cJSON *root; /* NULL for CSV */
} document;

static survey survey_of(const document *file, const struct schema *schema, problems *faults) {
    return survey_sheet((sheet){.text = file->text}, schema, file->path, faults);
}

/* A sheet that is too wide to show its headings suits any table, whose reader then says why. */
static int fit_of(const document *file, const struct schema *schema, problems *faults) {
    if (file->root) return json_fit(json_rows(file->root, schema), schema);
    survey found = survey_of(file, schema, faults);
    return found.fit + found.is_too_wide;
}

/* By its columns, and between equals, by its file's name. */
static const struct schema *best_fit(const struct schemas *all, const document *file,
                                     problems *faults) {
    const struct schema *best = NULL;
    int best_score = 0;
    for (const struct schema *each = all->items; each < all->items + all->count; each++) {
        int fit = fit_of(file, each, faults);
        int score = 2 * fit + (file_namesake(all, file->path) == each);
        if (score > best_score) best = each, best_score = score;
    }
    if (!best) refuse_unnamed(all, file->path, faults);
    return best;
}

static tyd_table *build(const struct schemas *all, const struct schema *schema,
                        const document *file, problems *faults) {
    const cJSON *rows = json_rows(file->root, schema);
    builder into;
    if (!builder_begin(&into, all, schema, file->path, faults)) return NULL;
    if (!file->root) {
        sheet_read_rows(&into, survey_of(file, schema, faults));
    } else if (rows) {
        json_read_rows(&into, rows);
    } else {
        problems_add(faults, (place){file->path, json_line(file->root)},
                     "found %s; expected a list of rows, such as [{\"%s\": ...}]",
                     json_kind(file->root), schema->columns[0].name);
    }
    return builder_finish(&into);
}

tyd_table *text_source_read(const struct schemas *schemas, const tyd_table_source *source,
                            tyd_bytes bytes, problems *faults) {
    const char *path = source->path;
    char *text =
        text_read((text_source){path, bytes, source->text.data ? NULL : schemas->encoding}, faults);
    if (!text) return NULL;
    bool is_json = json_is_likely(text, path);
    cJSON *root = is_json ? json_parse(text, path, faults) : NULL;
    document file = {path, text, root};
    const struct schema *schema = is_json && !root ? NULL
                                  : source->table
                                      ? table_named(schemas, source->table, path, faults)
                                      : best_fit(schemas, &file, faults);
    tyd_table *table = schema ? build(schemas, schema, &file, faults) : NULL;
    cJSON_Delete(root);
    free(text);
    return table;
}
