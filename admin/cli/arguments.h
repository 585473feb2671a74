/* Sorts the words after a subcommand into its flags and operands. */
#pragma once

#include "command.h"
#include "number.h"
#include "support/report.h"

typedef struct {
    const char *flag; /* NULL for an operand */
    const char *value;
} given_value;

struct arguments {
    given_value *items; /* in the order given */
    size_t count;
    bool wants_help;
};

/* The flags of all a command's lists, from index 0, then NULL. */
const flag *command_flag_at(const command *self, size_t index);

bool is_help_flag(const char *word);

/* `words` ends with NULL. Free the result, problems or not. */
arguments arguments_parse(const command *target, char *const *words, problems *faults);
void arguments_free(arguments *self);

/* The values of a flag, or with NULL the operands: from index 0, then NULL. */
const char *arguments_at(const arguments *self, const char *flag_name, size_t index);
size_t arguments_count(const arguments *self, const char *flag_name);

/* A flag's last value, or the fallback. */
const char *arguments_text(const arguments *self, const char *flag_name, const char *fallback);
double arguments_number(const arguments *self, const char *flag_name, number_range range,
                        double fallback, problems *faults);

/* Whether --format is json, and not text. */
bool arguments_want_json(const arguments *self, bool by_default, problems *faults);
