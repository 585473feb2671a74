/* tickyard store: works on a store that no server is using. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tickyard/runtime.h>

#include "arguments.h"

static void describe_requests(void) {
    printf("Requests:\n%-*s%s\n\n", HELP_COLUMN, "  copy FROM TO",
           "Copy a world to an empty store, and compare the two");
    puts("FROM and TO are each a data folder, or a postgresql:// URL.\n");
}

static int run(const arguments *given) {
    if (arguments_count(given, NULL) != 3 || strcmp(arguments_at(given, NULL, 0), "copy") != 0) {
        report("say what to do: tickyard store copy FROM TO");
        return EXIT_BAD_INPUT;
    }
    tyd_store_counts counts;
    tyd_error error;
    tyd_status status =
        tyd_store_copy(arguments_at(given, NULL, 1), arguments_at(given, NULL, 2), &counts, &error);
    if (status != TYD_OK) {
        report("%s", error.message);
        return status == TYD_INVALID ? EXIT_BAD_INPUT : EXIT_FAILURE;
    }
    printf("Copied, read back and compared.\n"
           "actors %" PRIu64 ", keys %" PRIu64 ", other entries %" PRIu64 ", bytes %" PRIu64 "\n",
           counts.actors, counts.keys, counts.entries - counts.actors - counts.keys, counts.bytes);
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command store_command = {
    .name = "store",
    .summary = "Move a world between a data folder and PostgreSQL",
    .operands = "REQUEST",
    .operands_max = 3,
    .describe_operands = describe_requests,
    .run = run,
};
