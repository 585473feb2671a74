/* A subcommand: what it takes, and the function that does it. */
#pragma once

#include <stdlib.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE: a bad flag, file or module. */
enum { EXIT_BAD_INPUT = 2 };

/* A list of flags ends with one that has no name. */
typedef struct {
    const char *name;  /* with its dashes */
    const char *value; /* what help calls the value, or NULL if it takes none */
    const char *help;
} flag;

typedef struct arguments arguments;

enum { FLAG_LISTS_MAX = 2, HELP_COLUMN = 27 };

typedef struct {
    const char *name;
    const char *summary;
    const char *operands; /* as help shows them */
    size_t operands_max;
    const flag *flags[FLAG_LISTS_MAX];
    void (*describe_operands)(void);    /* prints more help; may be NULL */
    int (*run)(const arguments *given); /* returns the exit status */
} command;

extern const command run_command, demo_command, check_command, sim_command, bots_command,
    ctl_command, new_command, gen_command, talk_command, store_command, test_command;
