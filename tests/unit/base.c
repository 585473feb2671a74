/* The small parts that everything stands on. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/divisor.h"
#include "base/endpoint.h"
#include "base/histogram.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/queue.h"
#include "base/random.h"
#include "base/registry.h"
#include "common/spelling.h"
#include "host/cpus.h"
#include "scheduler/actor_table.h"

Test(divisor, divides_exactly_on_both_sides_of_a_multiple) {
    const uint64_t values[] = {1, 2, 3, 7, 1000000, 999999937, UINT64_C(1) << 40, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (unsigned shift = 0; shift < 64; shift++) {
            uint64_t multiple = (UINT64_MAX >> shift) / values[i] * values[i];
            for (uint64_t number = multiple - 1; number != multiple + 2; number++) {
                cr_assert_eq(divide(number, divisor_of(values[i])), number / values[i]);
            }
        }
    }
}

Test(registry, a_slot_retires_when_its_generations_run_out) {
    registry items;
    registry_init(&items, 16, 6);
    uint32_t indexes[4];
    for (int i = 0; i < 4; i++) {
        void *item = registry_add(&items, &indexes[i]);
        CHECK(item);
        registry_remove(&items, item, indexes[i]);
    }
    cr_assert_arr_eq(indexes, ((uint32_t[]){1, 1, 1, 2}), sizeof indexes);
    for (uint32_t generation = 0; generation < 8; generation++) {
        cr_assert_null(registry_find(&items, 1, generation));
    }
    registry_free(&items);
}

Test(actor_table, no_made_up_id_finds_a_vacant_slot) {
    static struct actor_table actors;
    cr_assert(actor_table_init(&actors, 0));
    uint64_t id = actor_table_claim(&actors);
    struct actor *slot = actor_table_unborn(&actors, id);
    actor_table_release(&actors, slot, id, false);
    cr_assert(!actor_table_find(&actors, slot->id));
    actor_table_free(&actors);
}

Test(actor_table, no_id_is_given_twice_though_its_slot_is_used_until_it_retires) {
    static struct actor_table actors;
    cr_assert(actor_table_init(&actors, 0));
    for (int lent = 0; lent < 2; lent++) {
        uint64_t previous = 0;
        for (uint32_t i = 1; i <= ID_GENERATIONS; i++) {
            uint64_t id = lent ? actor_table_lend(&actors) : actor_table_claim(&actors);
            bool is_same_slot = id_index(id) == id_index(previous);
            if (is_same_slot != (i > 1 && i < ID_GENERATIONS) || (is_same_slot && id <= previous) ||
                actor_table_unborn(&actors, previous) || actor_table_find(&actors, previous)) {
                cr_assert_fail("use %u", i);
            }
            actor_table_release(&actors, actor_table_unborn(&actors, id), id, lent);
            previous = id;
        }
    }
    actor_table_free(&actors);
}

Test(map, agrees_with_an_array_through_growth_and_removal) {
    enum { KEYS = 500 };
    uint32_t expected[2][KEYS] = {0};
    map cells = {0};
    random_source random = {1};
    for (uint32_t i = 1; i < 100000; i++) {
        uint32_t scope = random_below(&random, 2);
        uint64_t key = random_below(&random, KEYS);
        if (map_get(&cells, scope, key) != expected[scope][key]) cr_assert_fail("step %u", i);
        expected[scope][key] = random_below(&random, 2) ? i : 0;
        expected[scope][key] ? (void)map_put(&cells, scope, key, i)
                             : map_remove(&cells, scope, key);
    }
    map_free(&cells);
}

Test(names, agree_with_an_array_in_a_crowded_table) {
    enum { NAMES = 100, LIMIT = 32 };
    uint64_t expected[NAMES] = {0};
    size_t count = 0;
    struct names names;
    cr_assert(names_init(&names, LIMIT));
    random_source random = {1};
    for (uint64_t i = 1; i < 50000; i++) {
        size_t n = random_below(&random, NAMES);
        char text[64];
        actor_name name;
        snprintf(text, sizeof text, "%0*zu", (int)(n % TYD_NAME_MAX) + 1, n);
        name_from_text(&name, text);
        tyd_status wanted = expected[n] ? TYD_EXISTS : count == LIMIT ? TYD_LIMIT : TYD_OK;
        if (names_find(&names, text).bits != expected[n] || names_add(&names, &name, i) != wanted) {
            cr_assert_fail("step %lu", i);
        }
        if (wanted == TYD_EXISTS) names_remove(&names, &name);
        count += (wanted == TYD_OK) - (wanted == TYD_EXISTS);
        expected[n] = wanted == TYD_OK ? i : 0;
    }
    names_free(&names);
}

Test(queue, holds_exactly_its_capacity_in_order_lap_after_lap) {
    queue items;
    cr_assert(queue_init(&items, sizeof(int), 3));
    for (int first = 0; first < 30; first += 3) {
        for (int i = first; i < first + 3; i++) cr_assert(queue_push(&items, &i));
        cr_assert_not(queue_push(&items, &first));
        for (int i = first; i < first + 3; i++, queue_pop(&items)) {
            cr_assert_eq(*(int *)queue_peek(&items), i);
        }
        cr_assert_null(queue_peek(&items));
    }
    queue_free(&items);
}

Test(histogram, a_quantile_is_at_most_a_sixteenth_too_high) {
    for (uint64_t value = 0; value < UINT64_MAX / 2; value += value / 3 + 1) {
        uint64_t top = histogram_bucket_max(histogram_bucket(value));
        cr_assert(top >= value && top - value <= value / 16, "%lu", value);
    }
    cr_assert_eq(histogram_bucket(UINT64_MAX), HISTOGRAM_BUCKETS - 1);
    static histogram values;
    for (int i = 1; i <= 20; i++) histogram_record(&values, i);
    cr_assert_eq(histogram_quantile(&values, 0.5), 10);
    cr_assert_eq(histogram_quantile(&values, 1), 20);
}

static const char *nearest(const char *typed) {
    spelling guess = {.typed = typed};
    for (size_t i = 0; limit_at(i); i++) spelling_consider(&guess, limit_at(i)->key);
    return guess.nearest ? guess.nearest : "";
}

Test(spelling, suggests_only_what_is_close) {
    cr_assert_str_eq(nearest("mialbox"), "mailbox");
    cr_assert_str_eq(nearest("Actors"), "actors");
    cr_assert_str_eq(nearest("tick"), "tick_ms");
    cr_assert_str_eq(nearest("banana"), "");
}

Test(address, takes_ipv4_and_a_port_and_nothing_else) {
    endpoint address;
    char text[ENDPOINT_TEXT_SIZE];
    cr_assert_eq(endpoint_parse_ipv4("127.0.0.1:65535", &address, NULL), TYD_OK);
    endpoint_format(&address, text);
    cr_assert_str_eq(text, "127.0.0.1:65535");
    const char *bad[] = {
        "",         "7100",     ":7100",        "127.0.0.1:",          "127.0.0.1:65536",
        "127.1:80", "[::1]:80", "127.0.0.1:-1", "http://127.0.0.1:80", "127.0.0.1:80 "};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cr_assert_eq(endpoint_parse_ipv4(bad[i], &address, NULL), TYD_INVALID, "%s", bad[i]);
    }
}

Test(limits, the_default_output_holds_two_frames_and_a_bad_value_is_named) {
    tyd_limits limits = {.frame_bytes = TYD_BODY_MAX};
    cr_assert_eq(limits_resolve(&limits, NULL), TYD_OK);
    cr_assert_gt(limits.output_bytes, 2 * (int64_t)TYD_BODY_MAX);
    tyd_error error;
    cr_assert_eq(limits_resolve(&(tyd_limits){.tick = TYD_SEC(2)}, &error), TYD_INVALID);
    cr_assert_str_eq(error.message, "the limit tick_ms is 2000; it must be from 0.01 to 1000");
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

Test(cpus, the_tightest_quota_of_a_cgroup_and_its_ancestors_counts) {
    char folder[] = "/tmp/tickyard-cgroup-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    const char *folders[] = {"a", "a/b", "cpu,cpuacct"};
    const char *files[][2] = {
        {"v2", "0::/a/b\n"},
        {"a/b/cpu.max", "max 100000\n"},
        {"a/cpu.max", "250000 100000\n"},
        {"v1", "3:cpuset:/a\n2:cpu,cpuacct:/\n"},
        {"cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
        {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++) mkdir(folders[i], 0700);
    for (size_t i = 0; i < COUNT_OF(files); i++) write_file(files[i][0], files[i][1]);

    cr_expect_eq(cpus_quota("v2", "."), 3);
    cr_expect_eq(cpus_quota("v1", "."), 1);
    cr_expect_eq(cpus_quota("missing", "."), UINT32_MAX);

    for (size_t i = 0; i < COUNT_OF(files); i++) unlink(files[i][0]);
    for (size_t i = COUNT_OF(folders); i > 0; i--) rmdir(folders[i - 1]);
    rmdir(folder);
}
