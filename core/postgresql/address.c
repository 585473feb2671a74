/* Parses a URL, and refuses one in which libpq would take a password for something else. */
#include "postgresql/address.h"

#include <stdio.h>
#include <string.h>

#include "common/error.h"

enum { OPTIONS_MAX = 96 };

/* NULL if the URL does not give it. */
static char *value_of(const pg_address *self, const char *keyword) {
    for (PQconninfoOption *each = self->options; each->keyword; each++) {
        if (strcmp(each->keyword, keyword) == 0) return each->val && *each->val ? each->val : NULL;
    }
    return NULL;
}

/* libpq ends the credentials at the first @ or /. What follows them, its errors quote. */
static bool has_stray_at_sign(const char *rest) {
    const char *end = rest + strcspn(rest, "@/");
    return *end && strchr(end + 1, '@');
}

/* libpq's own reason is left out, since it quotes the URL. */
bool pg_address_parse(pg_address *self, const char *url, tyd_error *error) {
    const char *rest = strstr(url, "://");
    self->options = rest && !has_stray_at_sign(rest + 3) ? PQconninfoParse(url, NULL) : NULL;
    const char *port = self->options ? value_of(self, "port") : NULL;
    if (!self->options || (port && port[strspn(port, "0123456789,")])) {
        error_write(error, "the store's URL is malformed; write it as postgresql://USER:PASSWORD@"
                           "HOST:PORT/DATABASE?NAME=VALUE, with libpq's names, and with %%40, %%2F "
                           "and %%25 for any other @, / and %%");
        return false;
    }
    const char *database = value_of(self, "dbname"), *host = value_of(self, "host");
    snprintf(self->name, sizeof self->name, "the database%s%.63s%s%s%.64s%s%.12s",
             database ? " \"" : "", database ? database : "", database ? "\"" : "",
             host ? " at " : "", host ? host : "", host && port ? ":" : "",
             host && port ? port : "");
    return true;
}

void pg_address_free(pg_address *self) {
    PQconninfoFree(self->options);
}

PGconn *pg_address_dial(const pg_address *self) {
    const char *keywords[OPTIONS_MAX + 1] = {0}, *values[OPTIONS_MAX + 1] = {0};
    size_t count = 0;
    for (PQconninfoOption *each = self->options; each->keyword && count < OPTIONS_MAX; each++) {
        if (!each->val) continue;
        keywords[count] = each->keyword;
        values[count++] = each->val;
    }
    return PQconnectStartParams(keywords, values, false);
}

static void reverse(char *from, char *end) {
    for (; from + 1 < end; from++) {
        char first = *from;
        *from = *--end;
        *end = first;
    }
}

/* Turns "a,b,c" into "b,c,a". */
static void rotate_list(char *list) {
    char *comma = list ? strchr(list, ',') : NULL;
    if (!comma) return;
    char *end = comma + strlen(comma);
    reverse(list, comma);
    reverse(comma + 1, end);
    reverse(list, end);
}

void pg_address_rotate(pg_address *self) {
    rotate_list(value_of(self, "host"));
    rotate_list(value_of(self, "hostaddr"));
    rotate_list(value_of(self, "port"));
}
