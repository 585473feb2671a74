/* The structs, classes and unions that a module's own source declares. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct {
    const char *name; /* its tag, or its typedef's */
    const char *file;
    int line;
    size_t size;
    Dwarf_Die die;
} named_struct;

typedef struct {
    bool is_described;   /* the file has debug information with types */
    named_struct *items; /* by name */
    size_t count;
    Dwarf *dwarf;
    int fd;
} struct_list;

struct_list structs_read(const char *path);
void structs_free(struct_list *self);

/* The first with this name or a later one, which may be the end. */
const named_struct *structs_find(const struct_list *self, const char *name);

bool is_struct(Dwarf_Die *type);

/* What `die` has as its type, without typedefs and qualifiers. False for void. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);
