/* Finds the first field in which two structs differ. */
#pragma once

#include "compare_layouts/structs.h"

typedef struct {
    bool is_deep; /* what their pointers point to counts too */
    char text[240];
} difference;

bool structs_differ(const named_struct *was, const named_struct *is, difference *found);
