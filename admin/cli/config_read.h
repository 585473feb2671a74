/* Reads a configuration: the defaults, then a file, the environment and flags. */
#pragma once

#include "arguments.h"
#include "config_options.h"

/* Reads the file that the operand names, if there is one, and config_flags. Free the result,
 * problems or not. */
config config_read(const arguments *given, problems *faults);

/* For one that has problems. A supervisor tries again after EXIT_FAILURE, as a name may yet
 * resolve. */
int config_exit_status(const config *self, const problems *faults);

/* As config_read, from this file or with NULL from none, and with no default for the data folder.
 * `path` must last as long as the result. */
config config_read_from(const char *path, const arguments *given, problems *faults);

/* Adds only what the file has. */
void config_read_file(config *self, const char *path, problems *faults);

/* From now on, in this process and its children. */
void config_ignore_environment(void);

/* Takes just this one of config_flags, if it is given. */
void config_take_flag(config *self, const char *name, const arguments *given, problems *faults);

/* For one that was read by other means, from `path` or with NULL from no file: gives it the data
 * folder that a server would use. It takes --data. */
void config_choose_data(config *self, const char *path, const arguments *given, problems *faults);

/* Checks what spans keys. config_read does this. */
void config_check(const config *self, problems *faults);

#define ENCODING_FLAG \
    { "--encoding", "NAME", "That of tables with no byte-order mark, such as CP932 (UTF-8)" }

/* If there are any, they replace its modules. It takes --encoding too. */
void config_take_module_flags(config *self, const arguments *given, problems *faults);
