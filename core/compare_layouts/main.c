/* Compares the structs in two builds of a module, for a reload: see reload/layouts.c. It is a
 * program of its own, so that libdw and the libz that it needs stay out of the server, where they
 * would take the place of a module's own.
 *
 *   compare-layouts EARLIER LATER SCOPE [STATE_SIZE]...
 *
 * Beyond the structs that may be those states, SCOPE says which must be as they were: "all",
 * those that have kept their "size", or "none" as some other state migrates. It prints "same"; or
 * the place of a state in the list, or -1 for none, and then what has changed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compare_layouts/difference.h"

enum { FIRST_SIZE = 4, NO_STATE = -1 };

/* Several source files may each have a struct of one name. */
static bool has_changed(const named_struct *was, const struct_list *later, difference *found) {
    bool has_namesake = false;
    for (const named_struct *is = structs_find(later, was->name);
         is < later->items + later->count && strcmp(is->name, was->name) == 0; is++) {
        difference other = {.is_deep = found->is_deep};
        if (!structs_differ(was, is, &other)) return false;
        if (!has_namesake || strcmp(is->file, was->file) == 0) *found = other;
        has_namesake = true;
    }
    return has_namesake;
}

static bool has_namesake(const struct_list *list, const named_struct *wanted, bool of_its_size) {
    for (const named_struct *each = structs_find(list, wanted->name);
         each < list->items + list->count && strcmp(each->name, wanted->name) == 0; each++) {
        if (!of_its_size || each->size == wanted->size) return true;
    }
    return false;
}

/* A struct that has gone may have been renamed, to one that is new. */
static bool has_changed_if_renamed(const named_struct *was, const struct_list *earlier,
                                   const struct_list *later, difference *found) {
    bool has_heir = false;
    for (const named_struct *is = later->items; is < later->items + later->count; is++) {
        if (is->size != was->size || has_namesake(earlier, is, false)) continue;
        if (!structs_differ(was, is, found)) return false;
        has_heir = true;
    }
    return has_heir;
}

/* Only its size says which struct is a state. With none of that size, the state is an array or has
 * room to spare, and any smaller one may be in it. But where another state migrates, a smaller one
 * or one that has grown is taken to be that one's. */
static bool state_has_changed(size_t size, bool another_migrates, const struct_list *earlier,
                              const struct_list *later, difference *found) {
    const named_struct *end = earlier->items + earlier->count;
    size_t least = another_migrates ? size : 1;
    for (const named_struct *was = earlier->items; was < end; was++) {
        if (was->size == size) least = size;
    }
    *found = (difference){.is_deep = true};
    for (const named_struct *was = earlier->items; was < end; was++) {
        if (was->size < least || was->size > size) continue;
        bool is_still_there = has_namesake(later, was, false);
        if (another_migrates && is_still_there && !has_namesake(later, was, true)) continue;
        if (is_still_there ? has_changed(was, later, found)
                           : has_changed_if_renamed(was, earlier, later, found))
            return true;
    }
    return false;
}

static bool any_has_changed(bool of_any_size, const struct_list *earlier, const struct_list *later,
                            difference *found) {
    *found = (difference){0};
    for (const named_struct *was = earlier->items; was < earlier->items + earlier->count; was++) {
        if (has_namesake(later, was, !of_any_size) && has_changed(was, later, found)) return true;
    }
    return false;
}

static void judge(int count, char **arguments, const struct_list *earlier,
                  const struct_list *later) {
    if (!earlier->is_described || !later->is_described) {
        printf("blind %s", earlier->is_described ? "new" : "running");
        return;
    }
    const char *scope = arguments[FIRST_SIZE - 1];
    bool one_migrates = strcmp(scope, "none") == 0;
    difference found;
    for (int i = FIRST_SIZE; i < count; i++) {
        if (!state_has_changed(strtoull(arguments[i], NULL, 10), one_migrates, earlier, later,
                               &found))
            continue;
        printf("%d %s", i - FIRST_SIZE, found.text);
        return;
    }
    if (!one_migrates && any_has_changed(strcmp(scope, "all") == 0, earlier, later, &found)) {
        printf("%d %s", NO_STATE, found.text);
    } else {
        printf("same");
    }
}

int main(int count, char **arguments) {
    if (count < FIRST_SIZE) return EXIT_FAILURE;
    struct_list earlier = structs_read(arguments[1]), later = structs_read(arguments[2]);
    judge(count, arguments, &earlier, &later);
    structs_free(&earlier);
    structs_free(&later);
    return EXIT_SUCCESS;
}
