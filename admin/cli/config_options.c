/* Each option's key, flag and help, and the reading of its value. */
#include "config_options.h"

#include <string.h>
#include <strings.h>

#include "base/origin.h"
#include "common/check.h"
#include "common/error.h"
#include "common/input/hint.h"
#include "common/input/words.h"
#include "config_node.h"
#include "store/database.h"
#include "support/must.h"

const flag config_flags[] = {
    {"--module", "NAME|PATH", "Load a module; repeat for more. Replaces the file's list"},
    {"--listen", "HOST:PORT", "Where clients connect; port 0 picks one (" DEFAULT_LISTEN ")"},
    {"--tls-cert", "FILE", "Speak TLS there, with this certificate and its chain"},
    {"--tls-key", "FILE", "The certificate's key (in the same file)"},
    {"--also-listen", "HOST:PORT", "One more port for clients, with no TLS or proxy; repeatable"},
    {"--origin", "URL", "A site whose pages may open a WebSocket, or *; repeatable (its own)"},
    {"--proxy-protocol", NULL, "Each connection begins with a proxy's PROXY header"},
    {"--admin", "HOST:PORT", "Where the console is served (" DEFAULT_ADMIN ")"},
    {"--admin-token", "FILE", "The console's token, made if missing; needed beyond loopback"},
    {"--cores", "N", "How many cores to run (one for each CPU available)"},
    {"--backend", "NAME", "auto, io_uring or epoll (auto)"},
    {"--data", "DIR", "The store's folder, or :memory: (tickyard-data, beside the file)"},
    {"--store", "URL", "A postgresql:// database as the store, in place of that folder"},
    {"--nats", "URL[,URL]", "Join the cluster of the nodes that have this --store"},
    {"--nats-credentials", "FILE", "A NATS user's .creds file"},
    {"--nats-tls-ca", "FILE", "An authority to trust for NATS, besides the system's"},
    {"--nats-tls-cert", "FILE", "A certificate for NATS servers that ask for one"},
    {"--nats-tls-key", "FILE", "Its key (in the same file)"},
    {"--node", "NAME", "This node's name, for people (the host's)"},
    {"--advertise", "HOST:PORT", "Where clients that move to this node connect (as --listen)"},
    {"--watch", NULL, "Reload modules, tables and certificates when their files change"},
    {"--log-level", "LEVEL", "debug, info, warning or error (info)"},
    {"--log-format", "FORMAT", "text or json (text)"},
    {0},
};

/* `*value` is the text's place in a list such as "a|b". */
static tyd_status choose(const char *choices, const char *text, int *value, tyd_error *error) {
    if ((*value = list_position(choices, (span){text, strlen(text)})) >= 0) return TYD_OK;
    hint advice = hint_for(text, NULL);
    hint_offer_list(&advice, choices);
    return FAIL(error, TYD_INVALID, "unknown value \"%.80s\"; %s", text, hint_text(&advice));
}

static void replace(const char **field, const char *owned) {
    free((void *)*field);
    *field = owned;
}

static tyd_status note_lookup(config *self, tyd_status status) {
    self->unresolved_hosts += status == TYD_NOT_FOUND;
    return status;
}

static tyd_status set_listen(config *self, const char *text, place where, tyd_error *error) {
    replace(&self->listener.listen, must_format("%s", text));
    return note_lookup(self, endpoint_parse(text, &(endpoint){0}, error));
}

static tyd_status set_also_listen(config *self, const char *text, place where, tyd_error *error) {
    if (!text) {
        config_drop_also_listen(self);
        return TYD_OK;
    }
    TYD_TRY(note_lookup(self, endpoint_parse(text, &(endpoint){0}, error)));
    return config_add_listener(self, (tyd_listener_def){.listen = must_format("%s", text)}, error);
}

static tyd_status set_path(const char **path, const char *text, place where, tyd_error *error) {
    if (*text == '\0') return FAIL(error, TYD_INVALID, "it is empty; give a file's path");
    replace(path, resolve_path(text, where));
    return TYD_OK;
}

static tyd_status set_tls_cert(config *self, const char *text, place where, tyd_error *error) {
    return set_path(&self->listener.tls_cert, text, where, error);
}

static tyd_status set_tls_key(config *self, const char *text, place where, tyd_error *error) {
    return set_path(&self->listener.tls_key, text, where, error);
}

static tyd_status set_nats_credentials(config *self, const char *text, place where,
                                       tyd_error *error) {
    return set_path(&self->node.credentials, text, where, error);
}

static tyd_status set_nats_tls_ca(config *self, const char *text, place where, tyd_error *error) {
    return set_path(&self->node.tls_ca, text, where, error);
}

static tyd_status set_nats_tls_cert(config *self, const char *text, place where, tyd_error *error) {
    return set_path(&self->node.tls_cert, text, where, error);
}

static tyd_status set_nats_tls_key(config *self, const char *text, place where, tyd_error *error) {
    return set_path(&self->node.tls_key, text, where, error);
}

static tyd_status set_origin(config *self, const char *text, place where, tyd_error *error) {
    if (!text) {
        while (self->origin_count > 0) free(self->origins[--self->origin_count]);
        return TYD_OK;
    }
    self->origins = must_resize(self->origins, (self->origin_count + 1) * sizeof *self->origins);
    self->origins[self->origin_count++] = must_format("%s", text);
    return strcmp(text, ANY_ORIGIN) == 0 ? TYD_OK : origin_parse(text, &(origin){0}, error);
}

static tyd_status set_proxy(config *self, const char *text, place where, tyd_error *error) {
    self->listener.proxy_protocol = strcmp(text, "false") != 0;
    return TYD_OK;
}

static tyd_status set_watch(config *self, const char *text, place where, tyd_error *error) {
    self->watch = strcmp(text, "false") != 0;
    return TYD_OK;
}

static tyd_status set_admin(config *self, const char *text, place where, tyd_error *error) {
    self->admin_where = where;
    free(self->admin);
    self->admin = must_format("%s", text);
    return note_lookup(self, endpoint_parse_ipv4(text, &(endpoint){0}, error));
}

static tyd_status set_admin_token(config *self, const char *text, place where, tyd_error *error) {
    if (*text == '\0') return FAIL(error, TYD_INVALID, "it is empty; give a file's path");
    free(self->admin_token);
    self->admin_token = resolve_path(text, where);
    return TYD_OK;
}

static tyd_status set_cores(config *self, const char *text, place where, tyd_error *error) {
    double cores = 0;
    tyd_status status =
        number_parse(text, (number_range){.min = 1, .max = TYD_CORES_MAX}, &cores, error);
    self->cores = (uint32_t)cores;
    return status;
}

static tyd_status set_backend(config *self, const char *text, place where, tyd_error *error) {
    int chosen;
    TYD_TRY(choose("auto|io_uring|epoll", text, &chosen, error));
    self->backend = (tyd_backend)(TYD_BACKEND_AUTO + chosen);
    return TYD_OK;
}

static tyd_status set_data(config *self, const char *text, place where, tyd_error *error) {
    if (*text == '\0') return FAIL(error, TYD_INVALID, "it is empty; give a folder's path");
    if (strstr(text, "://"))
        return FAIL(error, TYD_INVALID, "it is a URL; give that as %s",
                    where.file ? "\"store\"" : "--store");
    free(self->data);
    self->data =
        strcmp(text, TYD_IN_MEMORY) == 0 ? must_format("%s", text) : resolve_path(text, where);
    return TYD_OK;
}

/* No error quotes it, since it may have a password. */
static tyd_status set_store(config *self, const char *text, place where, tyd_error *error) {
    if (!is_database_url(text)) return FAIL(error, TYD_INVALID, "it must start with postgresql://");
    free(self->store);
    self->store = must_format("%s", text);
    return TYD_OK;
}

static tyd_status set_log_level(config *self, const char *text, place where, tyd_error *error) {
    int chosen;
    TYD_TRY(choose("debug|info|warning|error", text, &chosen, error));
    self->log_level = (tyd_log_level)(TYD_LOG_DEBUG + chosen);
    return TYD_OK;
}

static tyd_status set_log_format(config *self, const char *text, place where, tyd_error *error) {
    int chosen;
    TYD_TRY(choose("text|json", text, &chosen, error));
    self->log_format = (tyd_log_format)(TYD_LOG_TEXT + chosen);
    return TYD_OK;
}

static const config_option options[] = {
    {.key = "listen", .flag = "--listen", .set = set_listen},
    {.key = "tls_cert", .flag = "--tls-cert", .set = set_tls_cert},
    {.key = "tls_key", .flag = "--tls-key", .set = set_tls_key},
    {.key = "also_listen",
     .flag = "--also-listen",
     .set = set_also_listen,
     .form = OPTION_LIST,
     .items_max = ALSO_LISTEN_MAX},
    {.key = "origins",
     .flag = "--origin",
     .set = set_origin,
     .form = OPTION_LIST,
     .items_max = ORIGINS_MAX},
    {.key = "proxy_protocol", .flag = "--proxy-protocol", .set = set_proxy, .form = OPTION_SWITCH},
    {.key = "admin", .flag = "--admin", .set = set_admin},
    {.key = "admin_token", .flag = "--admin-token", .set = set_admin_token},
    {.key = "cores", .flag = "--cores", .set = set_cores, .form = OPTION_NUMBER},
    {.key = "backend", .flag = "--backend", .set = set_backend},
    {.key = "data", .flag = "--data", .set = set_data},
    {.key = "store", .flag = "--store", .set = set_store, .variable = STORE_VARIABLE},
    {.key = "nats", .flag = "--nats", .set = config_set_nats, .variable = NATS_VARIABLE},
    {.key = "nats_credentials", .flag = "--nats-credentials", .set = set_nats_credentials},
    {.key = "nats_tls_ca", .flag = "--nats-tls-ca", .set = set_nats_tls_ca},
    {.key = "nats_tls_cert", .flag = "--nats-tls-cert", .set = set_nats_tls_cert},
    {.key = "nats_tls_key", .flag = "--nats-tls-key", .set = set_nats_tls_key},
    {.key = "node", .flag = "--node", .set = config_set_node},
    {.key = "advertise", .flag = "--advertise", .set = config_set_advertise},
    {.key = "watch", .flag = "--watch", .set = set_watch, .form = OPTION_SWITCH},
    {.key = "log_level", .flag = "--log-level", .set = set_log_level},
    {.key = "log_format", .flag = "--log-format", .set = set_log_format},
};

const config_option *config_option_at(size_t index) {
    return index < COUNT_OF(options) ? &options[index] : NULL;
}
