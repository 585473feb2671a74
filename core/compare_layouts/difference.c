/* Walks two types side by side. */
#include "compare_layouts/difference.h"

#include <dwarf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "common/check.h"

enum { PATH_SIZE = 160 };

typedef struct {
    difference *found;
    map met; /* the pairs of structs, as pointers may lead in a circle */
} walk;

static bool say(walk *self, const char *path, const char *what) {
    snprintf(self->found->text, sizeof self->found->text, "the field %s %s", path, what);
    return true;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static Dwarf_Word size_of(Dwarf_Die *type) {
    Dwarf_Word size = 0;
    dwarf_aggregate_size(type, &size);
    return size;
}

/* Older forms count a bit field's place from the high end of its word. */
static Dwarf_Word first_bit_of(Dwarf_Die *field) {
    Dwarf_Word bit = CHAR_BIT * number_of(field, DW_AT_data_member_location) +
                     number_of(field, DW_AT_data_bit_offset);
    if (!dwarf_hasattr(field, DW_AT_bit_offset)) return bit;
    return bit + CHAR_BIT * number_of(field, DW_AT_byte_size) - number_of(field, DW_AT_bit_offset) -
           number_of(field, DW_AT_bit_size);
}

/* A base class goes by its own name, and a member that has none by "". */
static const char *name_of(Dwarf_Die *field) {
    Dwarf_Die base;
    bool is_base = dwarf_tag(field) == DW_TAG_inheritance && type_of(field, &base);
    const char *name = dwarf_diename(is_base ? &base : field);
    return name ? name : "";
}

static bool is_field(Dwarf_Die *die) {
    return dwarf_tag(die) == DW_TAG_inheritance ||
           (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration));
}

static bool find_field(Dwarf_Die *within, Dwarf_Die *like, Dwarf_Die *field) {
    const char *name = name_of(like);
    for (int end = dwarf_child(within, field); !end; end = dwarf_siblingof(field, field)) {
        if (is_field(field) && strcmp(name_of(field), name) == 0 &&
            (name[0] || first_bit_of(field) == first_bit_of(like)))
            return true;
    }
    return false;
}

static const char *path_to(Dwarf_Die *field, const char *outer, char path[PATH_SIZE]) {
    const char *name = name_of(field);
    snprintf(path, PATH_SIZE, "%.100s%s%.55s", outer, name[0] ? "." : "", name);
    return path;
}

static bool types_differ(walk *self, Dwarf_Die *was_of, Dwarf_Die *is_of, const char *path);

static bool fields_differ(walk *self, Dwarf_Die *was, Dwarf_Die *is, const char *outer) {
    uint32_t scope = (uint32_t)(uintptr_t)is->addr;
    if (map_get(&self->met, scope, (uintptr_t)was->addr)) return false;
    CHECK(map_put(&self->met, scope, (uintptr_t)was->addr, 1));

    char path[PATH_SIZE];
    Dwarf_Die field, twin;
    for (int end = dwarf_child(is, &field); !end; end = dwarf_siblingof(&field, &field)) {
        if (is_field(&field) && !find_field(was, &field, &twin))
            return say(self, path_to(&field, outer, path), "is new");
    }
    for (int end = dwarf_child(was, &field); !end; end = dwarf_siblingof(&field, &field)) {
        if (!is_field(&field)) continue;
        path_to(&field, outer, path);
        if (!find_field(is, &field, &twin)) return say(self, path, "has gone");
        if (first_bit_of(&field) != first_bit_of(&twin)) return say(self, path, "has moved");
        if (number_of(&field, DW_AT_bit_size) != number_of(&twin, DW_AT_bit_size))
            return say(self, path, "has another width");
        if (types_differ(self, &field, &twin, path)) return true;
    }
    return false;
}

static Dwarf_Word length_of(Dwarf_Die *dimension) {
    return dwarf_hasattr(dimension, DW_AT_upper_bound) ? number_of(dimension, DW_AT_upper_bound) + 1
                                                       : number_of(dimension, DW_AT_count);
}

/* Two arrays of one size may still have rows of other lengths. */
static bool shapes_differ(Dwarf_Die *was, Dwarf_Die *is) {
    Dwarf_Die a, b;
    int a_ends = dwarf_child(was, &a), b_ends = dwarf_child(is, &b);
    for (; !a_ends && !b_ends; a_ends = dwarf_siblingof(&a, &a), b_ends = dwarf_siblingof(&b, &b)) {
        if (length_of(&a) != length_of(&b)) return true;
    }
    return !a_ends || !b_ends;
}

/* Compares the types that two fields, pointers or arrays have. */
static bool types_differ(walk *self, Dwarf_Die *was_of, Dwarf_Die *is_of, const char *path) {
    Dwarf_Die was, is;
    if (!type_of(was_of, &was) || !type_of(is_of, &is)) return false; /* void says nothing */
    if (dwarf_hasattr(&was, DW_AT_declaration) || dwarf_hasattr(&is, DW_AT_declaration))
        return false;
    int tag = dwarf_tag(&was);
    if (is_struct(&was) && is_struct(&is)) {
        if (fields_differ(self, &was, &is, path)) return true;
    } else if (tag != dwarf_tag(&is) ||
               (tag == DW_TAG_base_type &&
                number_of(&was, DW_AT_encoding) != number_of(&is, DW_AT_encoding))) {
        return say(self, path, "has another type");
    } else if (tag == DW_TAG_array_type) {
        if (types_differ(self, &was, &is, path)) return true;
        if (shapes_differ(&was, &is)) return say(self, path, "has another length");
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
        return self->found->is_deep && types_differ(self, &was, &is, path);
    }
    return size_of(&was) != size_of(&is) && say(self, path, "has another size");
}

bool structs_differ(const named_struct *was, const named_struct *is, difference *found) {
    walk self = {.found = found};
    Dwarf_Die before = was->die, after = is->die;
    bool differ = fields_differ(&self, &before, &after, was->name);
    map_free(&self.met);
    return differ;
}
