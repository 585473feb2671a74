/* Finds each table's file or sheet. */
#include "table/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/input/text_file.h"
#include "table/book.h"
#include "table/naming.h"
#include "table/sources.h"

/* What has become of a table, as a folder is searched. */
typedef enum { UNWANTED, WANTED, IN_TEXT, IN_WORKBOOK } finding;

typedef struct {
    shelf into;
    const char *folder;
    struct dirent **entries;
    int entry_count;
    finding *findings; /* for each schema */
    bool wants_all;
    char path[PATH_MAX + NAME_MAX + 2];
} search;

static finding *finding_of(const search *self, const struct schema *schema) {
    return &self->findings[schema - self->into.schemas->items];
}

/* Excel keeps a lock file, ~$NAME.xlsx, beside a workbook that is open, and macOS adds ._NAME. */
static int is_shown(const struct dirent *entry) {
    return !strchr("~.", entry->d_name[0]);
}

/* Not by the locale, so that every machine reports the same. */
static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* The path of an entry, if it has one of these endings. It lasts until the next is asked for. */
static const char *path_of(search *self, int index, const char *endings) {
    if (!file_ends_in(self->entries[index]->d_name, endings)) return NULL;
    snprintf(self->path, sizeof self->path, "%s/%s", self->folder, self->entries[index]->d_name);
    return self->path;
}

static bool lacks_any(const search *self) {
    FOR_EACH_SCHEMA (&self->into) {
        if (*finding_of(self, each) == WANTED || *finding_of(self, each) == IN_WORKBOOK)
            return true;
    }
    return false;
}

static void search_text(search *self, const char *path) {
    const struct schema *schema = file_namesake(self->into.schemas, path);
    if (!schema || *finding_of(self, schema) == UNWANTED) return;
    *finding_of(self, schema) = IN_TEXT;
    shelf_read(&self->into, (tyd_table_source){schema->name, .path = path}, true);
}

/* Text comes first, as many keep a workbook beside what they have saved from it. */
static void take_sheets(search *self, book *open) {
    FOR_EACH_SCHEMA (&self->into) {
        finding *found = finding_of(self, each);
        if (*found == UNWANTED || !book_has(open, each)) continue;
        if (*found == IN_TEXT) {
            problems_warn(self->into.faults, (place){open->path, 0},
                          "the table \"%s\" is read from its text file, and not from this "
                          "workbook; keep one of them",
                          each->name);
        } else {
            *found = IN_WORKBOOK;
            shelf_put(&self->into, book_read(open, each), TYD_NO_BODY);
        }
    }
    if (self->wants_all && !open->file.has_failed) book_warn_of_rest(open);
}

static void search_workbook(search *self, const char *path) {
    bool is_notes = basename(path)[0] == '_' && !file_namesake(self->into.schemas, path);
    if (is_notes || (!self->wants_all && !lacks_any(self))) return;
    tyd_bytes bytes = file_read((text_source){.path = path}, self->into.faults);
    book open = {0};
    if (bytes.data && book_open(&open, self->into.schemas, bytes, path, self->into.faults)) {
        take_sheets(self, &open);
    } else {
        self->into.draft->lacks_a_file = true;
    }
    book_close(&open);
    free((void *)bytes.data);
}

static void refuse_other(search *self, const char *path) {
    const struct schema *schema = file_namesake(self->into.schemas, path);
    bool is_needed = schema && *finding_of(self, schema) == WANTED;
    self->into.draft->lacks_a_file |= is_needed;
    if (!is_needed && (!self->wants_all || basename(path)[0] == '_')) return;
    (is_needed ? problems_add : problems_warn)(
        self->into.faults, (place){path, 0},
        "this kind of workbook is not read; save it as .xlsx, or save each sheet as CSV");
}

static void take_missing(search *self, const struct schema *schema) {
    const tyd_table *last = self->into.draft->tables[schema - self->into.schemas->items];
    if (last->is_from_file) {
        shelf_read(&self->into, (tyd_table_source){schema->name, .path = last->path},
                   last->is_found_by_name);
    } else if (self->folder[0] && !schema->def.is_optional && !last->path) {
        self->into.draft->lacks_a_file = true;
        problems_add(self->into.faults, (place){self->folder, 0},
                     "the table \"%s\" needs a file here: %s.csv, %s.json, %s.xlsx, or a sheet of "
                     "that name in any workbook",
                     schema->name, schema->name, schema->name, schema->name);
    }
}

static void visit(search *self, const char *endings, void (*take)(search *, const char *path)) {
    for (int i = 0; i < self->entry_count; i++) {
        const char *path = path_of(self, i, endings);
        if (path) take(self, path);
    }
}

/* A workbook that could not be read may have held any table. */
static void search_entries(search *self) {
    struct library *draft = self->into.draft;
    visit(self, TEXT_ENDINGS, search_text);
    bool lacked_text = draft->lacks_a_file, has_any = false;
    draft->lacks_a_file = false;
    visit(self, WORKBOOK_ENDINGS, search_workbook);
    visit(self, OTHER_ENDINGS, refuse_other);
    bool lacks_workbook = draft->lacks_a_file;
    draft->lacks_a_file |= lacked_text;
    FOR_EACH_SCHEMA (&self->into) {
        has_any |= *finding_of(self, each) > WANTED;
        if (*finding_of(self, each) == WANTED && !lacks_workbook) take_missing(self, each);
    }
    if (!has_any && !lacks_workbook && self->wants_all && self->folder[0]) {
        problems_warn(self->into.faults, (place){self->folder, 0},
                      "no file here is named after a table, as %s.csv would be",
                      self->into.schemas->items[0].name);
    }
}

static void search_folder(search *self) {
    place where = {self->folder, 0};
    if (self->folder[0])
        self->entry_count = scandir(self->folder, &self->entries, is_shown, compare_entries);
    if (self->entry_count >= 0) {
        search_entries(self);
    } else if (errno == ENOMEM) {
        problems_lack_memory(self->into.faults, where);
    } else {
        problems_add(self->into.faults, where, "can't open the tables' folder: %s",
                     strerrordesc_np(errno));
    }
    for (int i = 0; i < self->entry_count; i++) free(self->entries[i]);
    free(self->entries);
}

static bool search_begin(search *self, shelf into, const char *folder) {
    *self = (search){into, folder, .findings = calloc(into.schemas->count + 1, sizeof(finding))};
    return problems_need(into.faults, COMMAND_LINE, self->findings);
}

void library_read_files(struct library *draft, const struct schemas *schemas, const char *folder,
                        const char *only, problems *faults) {
    search self;
    if (!search_begin(&self, (shelf){draft, schemas, faults}, folder)) return;
    self.wants_all = !only;
    for (size_t i = 0; i < schemas->count; i++)
        self.findings[i] = !only || words_match(only, schemas->items[i].name) ? WANTED : UNWANTED;
    search_folder(&self);
    free(self.findings);
}

bool library_read_changed(struct library *draft, const struct library *base,
                          const struct schemas *schemas, const char *folder, problems *faults) {
    bool drops = !base || draft->count > schemas->count, wants_any = false;
    while (draft->count > schemas->count) table_release(draft->tables[--draft->count]);
    search self;
    if (!search_begin(&self, (shelf){draft, schemas, faults}, folder)) return true;
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->tables[i] == library_find(base, schemas->items[i].name)) continue;
        self.findings[i] = WANTED;
        wants_any = true;
    }
    if (wants_any) search_folder(&self);
    for (size_t i = 0; i < draft->count; i++) {
        const tyd_table *earlier = library_find(base, schemas->items[i].name);
        if (self.findings[i] == WANTED && earlier && earlier->text.data)
            library_read(draft, schemas,
                         &(tyd_table_source){earlier->name, earlier->path, earlier->text}, faults);
    }
    free(self.findings);
    return drops || wants_any;
}
