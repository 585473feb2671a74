/* Writes a line of the log as text or JSON. */
#include "base/log_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/civil.h"
#include "common/check.h"
#include "common/utf8.h"

static const char *level_name(tyd_log_level level) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    return names[MIN(level, TYD_LOG_ERROR) - TYD_LOG_DEBUG];
}

static char *put_time(char *out, const log_line *line) {
    int64_t seconds = line->time / TYD_SEC(1);
    int ms = (int)(line->time % TYD_SEC(1) / TYD_MS(1));
    if (line->is_virtual) return out + sprintf(out, "+%" PRId64 ".%03ds", seconds, ms);

    civil_date date = civil_date_of(seconds / SECONDS_IN_DAY);
    int of_day = (int)(seconds % SECONDS_IN_DAY);
    return out + sprintf(out, "%04" PRId64 "-%02d-%02dT%02d:%02d:%02d.%03dZ", date.year, date.month,
                         date.day, of_day / SECONDS_IN_HOUR, of_day / 60 % 60, of_day % 60, ms);
}

/* Escapes control characters and what is not UTF-8, so that no text can forge a line or a field, or
 * steer a terminal. */
static char *put_escaped(char *out, const char *text, bool is_json) {
    while (*text) {
        uint32_t character;
        size_t size = utf8_decode(text, &character);
        if (size == 0 || character < ' ' || (character >= 0x7f && character <= 0x9f)) {
            out += is_json ? sprintf(out, "\\u%04x", size ? character : 0xfffd)
                           : sprintf(out, "\\x%02x", character);
        } else {
            if (is_json && (character == '"' || character == '\\')) *out++ = '\\';
            out = mempcpy(out, text, size);
        }
        text += MAX(size, 1);
    }
    return out;
}

static char *put_text(char *out, const log_line *line) {
    out = put_time(out, line);
    out += sprintf(out, " %s ", level_name(line->level));
    if (line->core != LOG_NO_CORE) out += sprintf(out, "[core %d] ", line->core);
    if (line->module[0]) out = stpcpy(put_escaped(out, line->module, false), ": ");
    return put_escaped(out, line->text, false);
}

static char *put_json(char *out, const log_line *line) {
    out = put_time(stpcpy(out, "{\"time\":\""), line);
    out += sprintf(out, "\",\"level\":\"%s\"", level_name(line->level));
    if (line->core != LOG_NO_CORE) out += sprintf(out, ",\"core\":%d", line->core);
    if (line->module[0])
        out = stpcpy(put_escaped(stpcpy(out, ",\"module\":\""), line->module, true), "\"");
    if (line->actor) out += sprintf(out, ",\"actor\":\"%" PRIu64 "\"", line->actor);
    return stpcpy(put_escaped(stpcpy(out, ",\"message\":\""), line->text, true), "\"}");
}

size_t log_line_format(const log_line *line, tyd_log_format format, char out[LOG_FORMATTED_MAX]) {
    char *end = format == TYD_LOG_JSON ? put_json(out, line) : put_text(out, line);
    *end++ = '\n';
    return (size_t)(end - out);
}
