/* Statuses in words. */
#include <tickyard/status.h>

#include "base/check.h"

typedef struct {
    const char *name;
    const char *text;
} words;

static words words_for(tyd_status status) {
#define ROW(constant, number, name, text) [number] = {name, text},
    static const words table[] = {TYD_STATUS_TABLE(ROW)};
#undef ROW
    if (status >= 0 && (size_t)status < COUNT_OF(table)) return table[status];
    if (status >= TYD_FIRST_GAME_STATUS) return (words){"game", "a status of the game's own"};
    return (words){"unknown", "an unknown status"};
}

const char *tyd_status_name(tyd_status status) {
    return words_for(status).name;
}

const char *tyd_status_text(tyd_status status) {
    return words_for(status).text;
}
