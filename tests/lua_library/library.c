/* The library that scripts get. The cases are in the Lua files beside this. */
#include <criterion/criterion.h>

#include "script.h"

TestSuite(lua_library, .timeout = 300);

static const vm_def timed = {.timeout = TYD_SEC(10)};
static const vm_def replayed = {.timeout = TYD_SEC(10), .counts = true, .is_replayed = true};

static void run(const char *name, vm_def def) {
    free(run_script(name, def));
}

Test(lua_library, leaves_out_what_is_unsafe_and_keeps_the_rest) {
    run("basics", timed);
    run("basics", replayed);
}

Test(lua_library, says_why_a_global_is_absent) {
    cr_assert_str_eq(library_why_absent("io"), "files would block the core");
    cr_assert_not_null(library_why_absent("load"));
    cr_assert_null(library_why_absent("os"));
    cr_assert_null(library_why_absent("gold"));
}

Test(lua_library, matches_patterns_as_stock_lua_does) {
    run("patterns", timed);
}

Test(lua_library, handles_lists_and_dates_as_stock_lua_does) {
    run("lists", timed);
    run("dates", timed);
}

Test(lua_library, keeps_coroutines_apart_from_the_threads_of_handlers) {
    run("coroutines", timed);
    run("coroutines", replayed);
}

Test(lua_library, stops_endless_work_by_the_timer) {
    run("budget", (vm_def){.timeout = TYD_MS(4)});
}

Test(lua_library, stops_endless_work_by_counting) {
    run("budget", (vm_def){.timeout = TYD_MS(1), .counts = true, .is_replayed = true});
}

Test(lua_library, never_overflows_a_handlers_stack) {
    run("recursion", timed);
    run("recursion", replayed);
}

/* Lua seeds its hashes from addresses, one of which is on the stack. */
static NOINLINE char *replay_further_down(vm_def def) {
    volatile char room[4096] = "";
    char *text = run_script("replay", def);
    cr_assert_eq(room[0], 0);
    return text;
}

Test(lua_library, shows_a_replay_only_what_its_seed_decides) {
    vm_def def = replayed;
    char *first = run_script("replay", def), *second = replay_further_down(def);
    def.seed++;
    char *other = run_script("replay", def);
    cr_assert_str_eq(first, second);
    cr_assert_str_neq(first, other);
    free(first);
    free(second);
    free(other);
}
