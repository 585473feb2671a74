/* The table "unit_skills". */
#pragma once

#include <tickyard/skill.h>

enum { FULL_CIRCLE = 360 };

typedef struct {
    tyd_skill_row row;
    double least_cosine; /* of the angle between its aim and a unit in its `arc` */
} skill_row;

extern const tyd_table_def skills_table;
