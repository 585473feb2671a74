/* Gathers structs from debug information. */
#include "compare_layouts/structs.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"

bool is_struct(Dwarf_Die *type) {
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_of_a_library(const named_struct *found) {
    return starts_with(found->name, "tyd_") || strstr(found->file, "/include/c++/") ||
           starts_with(found->file, "/usr/include/") || starts_with(found->file, "/usr/lib/");
}

/* A saved message is decoded afresh for the new build. */
static bool is_protobuf_message(Dwarf_Die *type) {
    Dwarf_Die first, base;
    const char *name = dwarf_child(type, &first) == 0 && dwarf_tag(&first) == DW_TAG_member &&
                               type_of(&first, &base)
                           ? dwarf_diename(&base)
                           : NULL;
    return name && strcmp(name, "ProtobufCMessage") == 0;
}

static void consider(struct_list *self, Dwarf_Die *die) {
    named_struct found = {dwarf_diename(die), dwarf_decl_file(die), .die = *die};
    if (dwarf_tag(die) == DW_TAG_typedef &&
        (!type_of(die, &found.die) || dwarf_diename(&found.die)))
        return;
    if (!found.name || !is_struct(&found.die) || dwarf_bytesize(&found.die) <= 0) return;
    self->is_described |= strcmp(found.name, "tyd_module_def") == 0;
    if (!found.file) found.file = "";
    if (is_of_a_library(&found) || is_protobuf_message(&found.die)) return;
    found.size = (size_t)dwarf_bytesize(&found.die);
    dwarf_decl_line(die, &found.line);
    CHECK(ARRAY_EXTEND(self->items, self->count));
    self->items[self->count++] = found;
}

static void gather(struct_list *self, Dwarf_Die *parent) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (is_struct(&child) || dwarf_tag(&child) == DW_TAG_typedef) consider(self, &child);
        gather(self, &child);
    }
}

static int by_name(const void *left, const void *right) {
    const named_struct *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order == 0) order = strcmp(a->file, b->file);
    if (order == 0) order = a->line - b->line;
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

/* Each source file describes again what it has from a header. */
static void sort_and_thin(struct_list *self) {
    qsort(self->items, self->count, sizeof *self->items, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (kept == 0 || by_name(&self->items[kept - 1], &self->items[i]) != 0)
            self->items[kept++] = self->items[i];
    }
    self->count = kept;
}

struct_list structs_read(const char *path) {
    struct_list self = {.items = malloc(sizeof *self.items), .fd = open(path, O_RDONLY)};
    CHECK(self.items);
    self.dwarf = dwarf_begin(self.fd, DWARF_C_READ);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(self.dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        gather(&self, &unit);
    sort_and_thin(&self);
    return self;
}

void structs_free(struct_list *self) {
    free(self->items);
    dwarf_end(self->dwarf);
    if (self->fd >= 0) close(self->fd);
}

const named_struct *structs_find(const struct_list *self, const char *name) {
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(self->items[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return self->items + low;
}
