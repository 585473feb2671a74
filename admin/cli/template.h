/* The files of a new module's project, from packaging/template. */
#pragma once

/* It stands for the module's name, in their names and their texts. */
#define TEMPLATE_NAME "starter"

typedef struct {
    const char *name;
    const char *text;
} template_file;

/* The last has no name. */
extern const template_file template_files[];
