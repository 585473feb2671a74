/* Compares the names that each method and file would get. */
#include "gen/clashes.h"

#include <ctype.h>
#include <string.h>

#include "schema/protoc.h"

/* TypeScript has a second one for an rpc that can go with no reply, and for a unit's fields. */
static const char *code_name(schema *all, const schema_method *method, language which,
                             bool is_second) {
    if (which == LANGUAGE_C || which == LANGUAGE_LUA)
        return name_joined(all, method->title, "_", name_in_snake_case);
    return schema_format(
        all, "%s%s%s.%s%s%s", method->file->package, method->file->package[0] ? "." : "",
        method->service ? method->service : "", is_second && method->service ? "Send" : "",
        name_in_pascal_case(all, method->name), is_second && !method->service ? "Changed" : "");
}

static void check_method(schema *all, const schema_method *method, language which,
                         problems *faults) {
    place where = {method->file->name, method->line};
    const char *name = code_name(all, method, which, false);
    for (const schema_method *other = all->methods; other < all->methods + all->method_count;
         other++) {
        bool has_second =
            which == LANGUAGE_TYPESCRIPT &&
            (other->service ? !other->reply : other->is_unit_fields && !method->is_unit_fields);
        if ((other < method && strcmp(code_name(all, other, which, false), name) == 0) ||
            (has_second && strcmp(code_name(all, other, which, true), name) == 0))
            problems_add(faults, where,
                         "%s and %s, at %s:%d, would have one name in the code; rename one",
                         method->title, other->title, other->file->name, other->line);
    }
    if (which == LANGUAGE_C || which == LANGUAGE_LUA ||
        !(method->service || method->is_unit_fields))
        return;
    const char *member = name_in_pascal_case(all, method->name), *package = method->file->package;
    if (!isalpha((unsigned char)member[0]) ||
        (which == LANGUAGE_TYPESCRIPT && method->service && strcmp(member, "Constructor") == 0))
        problems_add(faults, where, "%s can't be the name of a client's method; rename it",
                     method->title);
    if (!method->service) return;
    const char *client =
        schema_format(all, "%s%s.%sClient", package[0] ? "." : "", package, method->service);
    bool is_first = method == all->methods || method[-1].service != method->service;
    if (which == LANGUAGE_CSHARP && is_first && schema_find_type(all, client))
        problems_add(faults, where,
                     "the client of %s would have the name of the message %sClient; rename one",
                     method->service, method->service);
}

static bool is_library(const char *name) {
    return file_is_googles(name) || strcmp(name, OPTIONS_FILE) == 0;
}

/* protoc puts all of C#'s files in one folder. */
static void check_files(const Pb__FileSet *set, problems *faults) {
    for (size_t i = 0; i < set->n_files; i++) {
        const char *name = set->files[i]->name;
        for (size_t other = 0; other < i && !is_library(name); other++) {
            const char *earlier = set->files[other]->name;
            if (!is_library(earlier) && strcmp(basename(earlier), basename(name)) == 0)
                problems_add(faults, (place){name, 0},
                             "its C# would have the same file as that of %s; rename one", earlier);
        }
    }
}

void clashes_find(schema *all, language which, problems *faults) {
    for (size_t i = 0; i < all->method_count; i++)
        check_method(all, &all->methods[i], which, faults);
    if (which == LANGUAGE_CSHARP) check_files(all->set, faults);
}
