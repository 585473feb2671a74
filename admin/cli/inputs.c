/* Reads each file far enough to tell what it is. */
#include "inputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/input/json.h"
#include "common/input/text_file.h"
#include "common/input/words.h"
#include "support/must.h"

/* As {"items": [...]} is, in items.json. */
static bool is_wrapped_table(const cJSON *root, const char *path) {
    const cJSON *only =
        root && cJSON_GetArraySize(root) == 1 && cJSON_IsObject(root) ? root->child : NULL;
    const char *name = basename(path);
    return only && cJSON_IsArray(only) && strcmp(only->string, "modules") != 0 &&
           span_is((span){name, strcspn(name, ".")}, only->string);
}

/* Returns whether it is a configuration or a scenario, if perhaps a broken one. */
static bool read_document(input *file, problems *faults) {
    if (!json_is_likely(file->text, file->path) || json_is_list(file->text)) return false;
    size_t earlier_faults = faults->count;
    file->root = json_parse(file->text, file->path, faults);
    file->repeats_a_key = file->root && faults->count > earlier_faults;
    if (!is_wrapped_table(file->root, file->path)) return true;
    cJSON_Delete(file->root);
    file->root = NULL;
    return false;
}

/* It can be read only once, so its table gets what was read: a workbook, or text. */
static tyd_bytes read_pipe(input *file, const arguments *given, problems *faults) {
    tyd_bytes bytes = file_read((text_source){.path = file->path}, faults);
    file->text = (char *)bytes.data;
    if (!bytes.data || file_is_archive(bytes)) return bytes;
    const char *encoding = arguments_text(given, "--encoding", DEFAULT_ENCODING);
    file->text = text_read((text_source){file->path, bytes, encoding}, faults);
    free((void *)bytes.data);
    return file->text ? tyd_text(file->text) : (tyd_bytes){0};
}

/* Only the module "game" knows its tables' encoding, so it reads them again, and reports on a file
 * that this can't read. */
void inputs_add(inputs *self, const char *path, const arguments *given, problems *faults) {
    self->files = must_resize(self->files, (self->count + 1) * sizeof *self->files);
    self->tables = must_resize(self->tables, (self->count + 1) * sizeof *self->tables);
    input *file = &self->files[self->count++];
    *file = (input){.path = path};
    if (strncmp(basename(path), "~$", 2) == 0) { /* as *.xlsx gives while a workbook is open */
        problems_warn(faults, (place){path, 0}, "this is Excel's lock file, and is passed over");
        return;
    }
    tyd_table_source table = {.path = path};
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        if (!(table.text = read_pipe(file, given, faults)).data) return;
    } else {
        file->text = text_read((text_source){.path = path}, &(problems){.sink = problems_ignore});
    }
    if (!file->text || !read_document(file, faults)) self->tables[self->table_count++] = table;
}

void inputs_free(inputs *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->files[i].text);
        cJSON_Delete(self->files[i].root);
    }
    free(self->files);
    free(self->tables);
}
