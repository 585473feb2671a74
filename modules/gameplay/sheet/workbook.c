/* Follows an archive's relationships to its list of sheets, and from there to their parts. */
#include "sheet/workbook.h"

#include <stdio.h>

#include "common/array.h"
#include "common/input/text_file.h"

enum { SHEETS_MAX = 1024, PART_NAME_SIZE = 512 };

#define ROOT_RELATIONSHIPS "_rels/.rels"
#define SAVE_AGAIN "save it as .xlsx, or save a sheet as CSV"

typedef struct {
    workbook *book;
    const char *main_part;
    word_index sheets_by_id; /* to an index, plus 1 */
} opening;

static const char *last_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The part that a relationship leads to, from the folder of the main one. */
static const char *target_of(part *from, opening *self) {
    const char *target = part_attribute(from, "Target");
    const char *base = self->main_part && target[0] != '/' ? self->main_part : "";
    size_t folder = (size_t)(last_name(base) - base);
    for (; strncmp(target, "../", 3) == 0; target += 3) {
        if (folder > 0) folder--;
        while (folder > 0 && base[folder - 1] != '/') folder--;
    }
    target += target[0] == '/' ? 1 : strncmp(target, "./", 2) == 0 ? 2 : 0;
    char name[PART_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s%s", (int)folder, base, target);
    return part_keep(from, &self->book->memory, name).at;
}

/* The strict and the transitional forms differ in all but the last word of a type. */
static bool has_type(const part *from, const char *type) {
    return strcmp(last_name(part_attribute(from, "Type")), type) == 0;
}

static void on_root_relationship(part *from, void *context, const char *element) {
    opening *self = context;
    if (!self->main_part && has_type(from, "officeDocument"))
        self->main_part = target_of(from, self);
}

static void on_relationship(part *from, void *context, const char *element) {
    opening *self = context;
    workbook *book = self->book;
    if (!part_attribute(from, "Id")[0]) return;
    if (!book->texts_part && has_type(from, "sharedStrings"))
        book->texts_part = target_of(from, self);
    if (!book->styles_part && has_type(from, "styles")) book->styles_part = target_of(from, self);
    uint32_t number = word_index_get(&self->sheets_by_id, part_attribute(from, "Id"));
    workbook_sheet *sheet = number ? &book->sheets[number - 1] : NULL;
    if (sheet && sheet->part && !sheet->part[0])
        sheet->part = has_type(from, "worksheet") ? target_of(from, self) : NULL;
}

static void add_sheet(part *from, opening *self) {
    workbook *book = self->book;
    if (book->sheet_count == SHEETS_MAX) {
        part_fail(from, "a workbook may have %d sheets at most", SHEETS_MAX);
        return;
    }
    if (!ARRAY_EXTEND(book->sheets, book->sheet_count) && !part_need(from, NULL)) return;
    const char *name = part_keep(from, &book->memory, part_attribute(from, "name")).at;
    const char *id = part_keep(from, &book->memory, part_attribute(from, "id")).at;
    bool is_hidden =
        list_position("hidden|veryHidden", span_of(part_attribute(from, "state"))) >= 0;
    book->sheets[book->sheet_count++] = (workbook_sheet){name, is_hidden, .part = ""};
    if (!word_index_get(&self->sheets_by_id, id) &&
        !word_index_add(&self->sheets_by_id, id, (uint32_t)book->sheet_count))
        part_need(from, NULL);
}

static bool is_set(const part *from, const char *attribute) {
    return list_position("1|true", span_of(part_attribute(from, attribute))) >= 0;
}

static void on_main_element(part *from, void *context, const char *element) {
    opening *self = context;
    worksheet_setting *setting = &self->book->setting;
    if (strcmp(element, "sheet") == 0 && part_is_in(from, "sheets")) add_sheet(from, self);
    if (!part_is_in(from, "workbook")) return;
    if (strcmp(element, "workbookPr") == 0) setting->is_from_1904 = is_set(from, "date1904");
    if (strcmp(element, "calcPr") == 0)
        setting->awaits_calculation = is_set(from, "fullCalcOnLoad");
}

static bool refuse_kind(const workbook *self) {
    problems_add(self->file.faults, (place){self->file.path, 0},
                 "this is an archive, but no .xlsx workbook; " SAVE_AGAIN);
    return false;
}

static bool find_sheets(opening *self) {
    archive *file = &self->book->file;
    if (archive_has(file, ROOT_RELATIONSHIPS) &&
        !archive_read(file, ROOT_RELATIONSHIPS,
                      (part_handlers){on_root_relationship, .context = self}))
        return false;
    if (!self->main_part) self->main_part = "xl/workbook.xml";
    const char *name = last_name(self->main_part);
    if (!archive_has(file, self->main_part) || strstr(name, ".bin")) return refuse_kind(self->book);
    if (!archive_read(file, self->main_part, (part_handlers){on_main_element, .context = self}))
        return false;
    if (self->book->sheet_count == 0) return refuse_kind(self->book);

    char relationships[PART_NAME_SIZE + sizeof "_rels/.rels"];
    snprintf(relationships, sizeof relationships, "%.*s_rels/%s.rels",
             (int)(name - self->main_part), self->main_part, name);
    return archive_read(file, relationships, (part_handlers){on_relationship, .context = self});
}

bool workbook_open(workbook *self, tyd_bytes bytes, const char *path, problems *faults) {
    *self = (workbook){0};
    bool is_archive = file_is_archive(bytes),
         is_zip = is_archive && memcmp(bytes.data, "PK", 2) == 0;
    if (!is_zip) {
        problems_add(faults, (place){path, 0}, "%s; " SAVE_AGAIN,
                     is_archive ? "this is a workbook in the old .xls form, or one with a password"
                     : bytes.size == 0 ? "the file is empty"
                                       : "this is no workbook, whatever its name says");
        return false;
    }
    opening finding = {.book = self};
    bool is_open = archive_open(&self->file, bytes, path, faults) && find_sheets(&finding);
    word_index_free(&finding.sheets_by_id);
    return is_open;
}

void workbook_close(workbook *self) {
    archive_close(&self->file);
    shared_texts_free(&self->setting.texts);
    styles_free(&self->setting.styles);
    free(self->sheets);
    bump_free(&self->memory);
}

static bool read_setting(workbook *self) {
    const char *texts = self->texts_part, *formats = self->styles_part;
    self->texts_part = self->styles_part = NULL;
    return (!texts || shared_texts_read(&self->setting.texts, &self->file, texts)) &&
           (!formats || styles_read(&self->setting.styles, &self->file, formats));
}

/* A few bytes can stand for a long shared text, or for a row of 16,384 cells. */
static bool weigh(workbook *self, workbook_sheet *sheet, const sheet_cells *cells) {
    self->weight -= sheet->weight;
    self->weight += sheet->weight = cells_weight(cells);
    if (self->weight <= UNPACKED_MAX) return true;
    place_complain(
        self->file.faults, (cell_place){self->file.path, .sheet = sheet->name}, NULL,
        "the workbook's cells unpack to more than the limit of %d MiB; look for some far "
        "to the right, or for a long text in very many",
        UNPACKED_MAX_MIB);
    return false;
}

static bool unpack(workbook *self, workbook_sheet *sheet, sheet_cells *into) {
    size_t before = self->file.unpacked -= sheet->unpacked;
    bool is_read = worksheet_read(into, &self->file, sheet->part, sheet->name, &self->setting);
    sheet->unpacked = self->file.unpacked - before;
    return is_read;
}

bool workbook_read(workbook *self, size_t index, sheet_cells *into) {
    workbook_sheet *sheet = &self->sheets[index];
    *into = (sheet_cells){0};
    if (!self->has_failed && sheet->part)
        self->has_failed =
            !read_setting(self) || !unpack(self, sheet, into) || !weigh(self, sheet, into);
    return !self->has_failed;
}
