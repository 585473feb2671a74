/* Words values, and lines them up. */
#include "ctl/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/check.h"
#include "common/utf8.h"
#include "support/must.h"

enum { FIELDS_MAX = 24, FIELD_SIZE = 32, GAP = 2 };

typedef struct {
    const char *name;
    double size;
} unit;

/* Each ends with the smallest. */
static const unit durations[] = {{"d", 864e11}, {"h", 36e11}, {"min", 6e10}, {"s", 1e9},
                                 {"ms", 1e6},   {"us", 1e3},  {"ns", 1}};
static const unit sizes[] = {{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}};

char *plain_text(const char *text) {
    char *plain = must_format("%s", text);
    utf8_mend(plain);
    uint32_t character;
    for (char *next = plain; *next;) {
        size_t size = utf8_decode(next, &character);
        if (character < ' ' || (character >= 0x7f && character < 0xa0)) memset(next, '?', size);
        next += size;
    }
    return plain;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static char *in_units(double value, const unit *best) {
    while (best->size > 1 && value < best->size) best++;
    return must_format("%.*f %s", best->size > 1, value / best->size, best->name);
}

static char *number_text(const char *field, double value) {
    if (ends_with(field, "unix_ms")) {
        char text[sizeof "2000-01-01 00:00:00 +0000"] = "";
        struct tm parts;
        if (localtime_r(&(time_t){(time_t)(value / 1000)}, &parts))
            strftime(text, sizeof text, "%F %T %z", &parts);
        return must_format("%s", text);
    }
    if (ends_with(field, "_ns")) return in_units(value, durations);
    if (ends_with(field, "_ms")) return in_units(value * 1e6, durations);
    return ends_with(field, "_bytes") ? in_units(value, sizes) : must_format("%.16g", value);
}

static char *list_text(const cJSON *numbers) {
    char *text = must_format("%s", "");
    const cJSON *each;
    cJSON_ArrayForEach(each, numbers) {
        char *longer = must_format("%s%s%d", text, text[0] ? ", " : "", each->valueint);
        free(text);
        text = longer;
    }
    return text;
}

char *value_text(const cJSON *object, const char *field) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, field);
    if (cJSON_IsString(value)) return plain_text(value->valuestring);
    if (cJSON_IsNumber(value)) return number_text(field, value->valuedouble);
    if (cJSON_IsArray(value)) return list_text(value);
    return must_format("%s", cJSON_IsTrue(value) ? "yes" : cJSON_IsFalse(value) ? "no" : "-");
}

/* "oldest_ns" is headed "oldest", and "is_paused" "paused". */
/* It cuts a heading of its own off the name. */
static char *heading_text(char *field) {
    static const char *const suffixes[] = {"_unix_ms", "_ns", "_ms", "_bytes"};
    char *own = strchr(field, '=');
    if (own) {
        *own = '\0';
        field = own + 1;
    }
    if (strcmp(field, "unix_ms") == 0) return must_format("time");
    char *text = must_format("%s", field + (strncmp(field, "is_", 3) == 0 ? 3 : 0));
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (ends_with(text, suffixes[i])) text[strlen(text) - strlen(suffixes[i])] = '\0';
    }
    for (char *gap; (gap = strchr(text, '_'));) *gap = ' ';
    return text;
}

static size_t split(const cJSON *object, const char *fields, char names[FIELDS_MAX][FIELD_SIZE]) {
    size_t count = 0;
    while (*fields && count < FIELDS_MAX) {
        size_t length = strcspn(fields, " ");
        bool is_optional = fields[length - 1] == '?';
        snprintf(names[count], FIELD_SIZE, "%.*s", (int)length - is_optional, fields);
        count += !is_optional || cJSON_HasObjectItem(object, names[count]);
        fields += length + (fields[length] == ' ');
    }
    return count;
}

static size_t characters_in(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += (*text & 0xc0) != 0x80;
    return count;
}

/* Frees the cells. */
static void print_grid(char **cells, size_t rows, size_t columns) {
    size_t widths[FIELDS_MAX] = {0};
    for (size_t i = 0; i < rows * columns; i++)
        widths[i % columns] = MAX(widths[i % columns], characters_in(cells[i]));
    for (size_t i = 0; i < rows * columns; i++) {
        if (i % columns == columns - 1) {
            puts(cells[i]);
        } else {
            printf("%s%*s", cells[i], (int)(widths[i % columns] - characters_in(cells[i])) + GAP,
                   "");
        }
        free(cells[i]);
    }
    free(cells);
}

void print_fields(const cJSON *object, const char *fields) {
    char names[FIELDS_MAX][FIELD_SIZE];
    size_t count = split(object, fields, names);
    char **cells = must_allocate(2 * count, sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        cells[2 * i] = heading_text(names[i]);
        cells[2 * i + 1] = value_text(object, names[i]);
    }
    print_grid(cells, count, 2);
}

void print_table(const cJSON *array, const char *fields) {
    char names[FIELDS_MAX][FIELD_SIZE];
    size_t columns = split(cJSON_GetArrayItem(array, 0), fields, names),
           rows = 1 + (size_t)cJSON_GetArraySize(array), used = 0;
    char **cells = must_allocate(rows * columns, sizeof *cells);
    for (size_t i = 0; i < columns; i++) cells[used++] = heading_text(names[i]);
    const cJSON *row;
    cJSON_ArrayForEach(row, array) {
        for (size_t i = 0; i < columns; i++) cells[used++] = value_text(row, names[i]);
    }
    print_grid(cells, rows, columns);
}
