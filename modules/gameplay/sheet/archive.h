/* A workbook's file: a zip archive, whose parts are XML. */
#pragma once

#include "common/bump_allocator.h"
#include "common/input/words.h"
#include "sheet/place_report.h"

/* For the parts as they unpack, and again for the cells that they stand for. */
enum { UNPACKED_MAX_MIB = 256, UNPACKED_MAX = UNPACKED_MAX_MIB << 20 };

typedef struct {
    struct zip *zip;
    const char *path;
    problems *faults;
    size_t unpacked; /* so far; many sheets could name one part */
} archive;

/* `bytes` must outlast it. False after adding a problem; close it either way. */
bool archive_open(archive *self, tyd_bytes bytes, const char *path, problems *faults);
void archive_close(archive *self);
bool archive_has(const archive *self, const char *name);

/* One part, as it is being read. Names come without their namespaces' prefixes. */
typedef struct part part;

typedef struct {
    void (*on_open)(part *from, void *context, const char *element);
    void (*on_close)(part *from, void *context, const char *element); /* optional */
    void *context;
    const cell_place *where; /* for problems, which the handlers may move; default: the file */
} part_handlers;

/* False after adding a problem. */
bool archive_read(archive *self, const char *name, part_handlers handlers);

/* Of the element that has just opened, or "". */
const char *part_attribute(const part *self, const char *name);

/* Whether the element that has just opened is a child of one with this name. */
bool part_is_in(const part *self, const char *parent);

/* Adds the text of the element that has just opened to what has been gathered. */
void part_gather(part *self);

/* All that has been gathered, which the caller may change. It lasts until the next is gathered. */
char *part_take_text(part *self);

/* These add a problem, and end the reading. The second does so if `block` is NULL, and yields it.
 */
void part_fail(part *self, const char *format, ...) TYD_PRINTF(2, 3);
void *part_need(part *self, void *block);

/* A trimmed copy, or an empty text after a failure. */
span part_keep(part *self, bump_allocator *memory, const char *text);

/* Reads digits alone, up to `max`. */
bool part_number(const char *text, size_t max, size_t *number);
