/* For tests of levels: their files, and walkers who are watched. */
#pragma once

#include <math.h>

#include "game/world.h"

/* Closes the world, and removes the files. */
void close_ground(void);

/* Writes a file in the test's own folder. Returns its path, which lasts as long. */
const char *put_file(const char *name, const char *format, ...) TYD_PRINTF(2, 3);
const char *path_of(const char *name);

/* At a speed of 10. */
#define WALKER(...) UNIT(.stats = TYD_STATS({"speed", TYD_FIXED(10)}), __VA_ARGS__)

void send_walking(tyd_actor unit, tyd_point to);
tyd_point position_of(tyd_actor unit);
double height_of(tyd_actor unit);

/* Runs until it has stopped, and returns the length of its legs. `check` may be NULL. */
typedef void leg_check(tyd_point from, tyd_point to);
double walk_to_the_end(tyd_actor unit, tyd_point to, leg_check *check);

/* Where a unit would stand, and whether that is the very point. */
tyd_point nearest_free(tyd_actor zone, tyd_point at);
bool is_free(tyd_actor zone, double x, double y);
bool has_line(tyd_actor zone, tyd_point a, tyd_point b);

tyd_status check_level(const char *path, tyd_level_info *info);

/* Checks the file, which must be refused with this in the log. */
void expect_refusal(const char *path, const char *reason);

/* The same numbers on every run. */
double random_between(double low, double high);

void expect_true(bool holds, const char *text, const char *file, int line);
#define HOLDS(condition) expect_true(condition, #condition, __FILE__, __LINE__)
#define EXPECT_AT(point, ...) HOLDS(tyd_distance(point, (tyd_point){__VA_ARGS__}) < 1e-6)
