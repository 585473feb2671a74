/* The tickyard command: finds the subcommand and runs it, or prints help. */
#include <stdio.h>
#include <string.h>
#include <tickyard/runtime.h>

#include "arguments.h"
#include "common/check.h"
#include "common/input/hint.h"
#include "process.h"

static const command *const commands[] = {
    &run_command, &demo_command, &new_command,  &gen_command, &check_command, &test_command,
    &sim_command, &talk_command, &bots_command, &ctl_command, &store_command};

static void print_overview(FILE *stream) {
    fputs("Usage: tickyard COMMAND [ARGUMENT]...\n\nCommands:\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nFlags:\n"
          "  --help     Show this; after a command, show that command's flags\n"
          "  --version  Show the version\n"
          "\nExit status: 0 success, 1 failure, 2 bad usage or bad input.\n",
          stream);
}

static void print_help(const command *target) {
    printf("Usage: tickyard %s%s%s [FLAG]...\n\n%s.\n\n", target->name, target->operands ? " " : "",
           target->operands ? target->operands : "", target->summary);
    if (target->describe_operands) target->describe_operands();
    puts("Flags:");
    const flag *each;
    for (size_t i = 0; (each = command_flag_at(target, i)); i++) {
        int used = printf("  %s %s", each->name, each->value ? each->value : "");
        printf("%*s%s\n", MAX(HELP_COLUMN - used, 1), "", each->help);
    }
    printf("%-*s%s\n", HELP_COLUMN, "  --help", "Show this");
}

static const command *find_command(const char *name) {
    hint advice = hint_for(name, NULL);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
        hint_offer(&advice, commands[i]->name);
    }
    hint_offer(&advice, "--help");
    hint_offer(&advice, "--version");
    report("unknown command \"%.80s\"; %s", name, hint_text(&advice));
    return NULL;
}

static int show_help(const char *name) {
    const command *target = name ? find_command(name) : NULL;
    if (name && !target) return EXIT_BAD_INPUT;
    target ? print_help(target) : print_overview(stdout);
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int show_version(void) {
    printf("tickyard %s\n", tyd_version());
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int invoke(const command *target, char *const *words) {
    problems faults = {0};
    arguments given = arguments_parse(target, words, &faults);
    int status = EXIT_BAD_INPUT;
    if (problems_finish(&faults))
        status = given.wants_help ? show_help(target->name) : target->run(&given);
    arguments_free(&given);
    return status;
}

int main(int count, char **words) {
    process_prepare(words);
    if (count < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (is_help_flag(words[1]) || strcmp(words[1], "help") == 0) return show_help(words[2]);
    if (strcmp(words[1], "--version") == 0) return show_version();

    const command *target = find_command(words[1]);
    return target ? invoke(target, words + 2) : EXIT_BAD_INPUT;
}
