/* The console's paths, queries, headers and bodies, from where civetweb hands a request over. The
 * input is lines: the method, the target, and then Host, Origin and Authorization. The rest is the
 * body. */
#include <cjson/cJSON.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <tickyard/game.h>

#include "admin/console/assets.h"
#include "admin/console/routes.h"
#include "admin/console/state.h"
#include "base/clock.h"
#include "common/utf8.h"
#include "hero.pb-c.h"
#include "store/batch.h"
#include "yard.h"

#define TOKEN "0123456789abcdef"

enum { METHOD, TARGET, HOST, ORIGIN, AUTHORIZATION, LINES };

const asset console_assets[] = {{"/", "text/html", {"hi", 2}}, {0}};

static struct {
    tyd_sim *sim;
    tyd_actor zone, unit;
    char *lines[LINES];
    const char *sent; /* what is left of the request's body */
    char head[1024];
    char *body;
} now;

/* The linker sends the console's calls here: see --wrap in CMakeLists.txt. */

const char *__wrap_mg_get_header(const struct mg_connection *connection, const char *name);
int __wrap_mg_printf(struct mg_connection *connection, const char *format, ...) TYD_PRINTF(2, 3);
int __wrap_mg_read(struct mg_connection *connection, void *data, size_t size);
int __wrap_mg_write(struct mg_connection *connection, const void *data, size_t size);
bool __wrap_semaphore_wait_until(sem_t *semaphore, tyd_time deadline);

const char *__wrap_mg_get_header(const struct mg_connection *connection, const char *name) {
    static char length[sizeof "18446744073709551615"];
    snprintf(length, sizeof length, "%zu", strlen(now.sent));
    if (strcmp(name, "Content-Length") == 0) return length;
    if (strcmp(name, "Expect") == 0) return NULL;
    const char *line = now.lines[name[0] == 'H' ? HOST : name[0] == 'O' ? ORIGIN : AUTHORIZATION];
    return line && line[0] ? line : NULL;
}

int __wrap_mg_printf(struct mg_connection *connection, const char *format, ...) {
    CHECK(!now.head[0]); /* a request has one response */
    va_list values;
    va_start(values, format);
    int size = vsnprintf(now.head, sizeof now.head, format, values);
    va_end(values);
    return size;
}

int __wrap_mg_read(struct mg_connection *connection, void *data, size_t size) {
    enum { PIECE_MAX = 50 };
    size = strnlen(now.sent, MIN(size, (size_t)PIECE_MAX));
    memcpy(data, now.sent, size);
    now.sent += size;
    return (int)size;
}

int __wrap_mg_write(struct mg_connection *connection, const void *data, size_t size) {
    CHECK(!now.body);
    now.body = text_copy(tyd_bytes_of(data, size));
    CHECK(strlen(now.body) == size);
    return (int)size;
}

bool __wrap_semaphore_wait_until(sem_t *semaphore, tyd_time deadline) {
    tyd_sim_advance(now.sim, 0);
    return sem_trywait(semaphore) == 0;
}

static const tyd_actor_def hero_actor = {
    .name = "hero", .is_persistent = true, .saved = &hero__descriptor};
static const tyd_module_def heroes =
    TYD_MODULE_DEF(.name = "heroes", .actors = TYD_ACTORS(&hero_actor));

static void populate(tyd_ctx *ctx, void *user) {
    tyd_table_source buffs = {"buffs", .text = LITERAL("name,duration_ms\nmark,9000\n")};
    CHECK(tyd_tables_load(ctx, &buffs, 1) == TYD_OK);
    CHECK(tyd_zone_spawn(ctx, &(tyd_zone_def){.half_size = 9, .place = TYD_ON_CORE}, &now.zone) ==
          TYD_OK);
    CHECK(tyd_unit_spawn(ctx, &(tyd_unit_def){"hero", .zone = now.zone}, &now.unit) == TYD_OK);
    CHECK(tyd_buff_apply(ctx, now.unit, &(tyd_buff_def){.name = "mark"}) == TYD_OK);
    CHECK(!user || tyd_actor_for(ctx, "hero", LITERAL("a\0"), &(tyd_actor){0}) == TYD_OK);
}

/* A store makes each run several times slower. */
static void open_world(bool has_hero) {
    now.sim = yard_start(yard_create(0, 2, tyd_game_module(), has_hero ? &heroes : NULL));
    yard_run(now.sim, populate, has_hero ? &has_hero : NULL);
    yard_talk(now.sim, 0, TYD_NO_BODY, LITERAL("\0\0\0\0\0\x64\0\0\0\0\0\1"));
}

static void check_response(bool is_exposed) {
    long status = strtol(now.head + strlen("HTTP/1.1 "), NULL, 10);
    CHECK(status == HTTP_OK || (status >= HTTP_BAD_REQUEST && status <= HTTP_CONFLICT));
    bool has_token = now.lines[AUTHORIZATION] && strstr(now.lines[AUTHORIZATION], TOKEN);
    bool is_json = strstr(now.head, "application/json") != NULL;
    bool is_guarded =
        strcmp(now.lines[METHOD], "POST") == 0 ||
        (is_json && (is_exposed || strstr(now.lines[TARGET], "actors") ||
                     strstr(now.lines[TARGET], "clients") || strstr(now.lines[TARGET], "keys") ||
                     strstr(now.lines[TARGET], "saved")));
    CHECK(status != HTTP_OK || has_token || !is_guarded);
    CHECK(!now.body == (strcmp(now.lines[METHOD], "HEAD") == 0));
    if (!now.body) return;
    CHECK(utf8_is_valid(now.body));
    cJSON *parsed = is_json ? cJSON_ParseWithOpts(now.body, NULL, true) : NULL;
    CHECK(cJSON_IsObject(parsed) == is_json);
    CHECK((status != HTTP_OK) == cJSON_HasObjectItem(parsed, "error"));
    cJSON_Delete(parsed);
}

static void serve(bool is_exposed) {
    open_world(strstr(now.lines[TARGET], "saved") || strstr(now.lines[TARGET], "keys"));
    tyd_console console = {tyd_sim_runtime(now.sim), clock_monotonic(),
                           .guard = {{TOKEN}, is_exposed},
                           .history.lock = PTHREAD_MUTEX_INITIALIZER};
    char *query = now.lines[TARGET], *path = strsep(&query, "?");
    http_request request = {.method = now.lines[METHOD],
                            .path = path,
                            .query = query ? query : "",
                            .peer = "127.0.0.1"};
    now.head[0] = '\0';
    now.body = NULL;
    routes_dispatch(&request, &console);
    check_response(is_exposed);
    free(now.body);
    tyd_sim_destroy(now.sim);
}

static void run(tyd_bytes input) {
    char *text = text_copy(input), *rest = text;
    for (size_t i = 0; i < LINES; i++) now.lines[i] = strsep(&rest, "\n");
    now.sent = rest ? rest : "";
    if (now.lines[TARGET]) serve(input.size % 2);
    free(text);
}

static void add_request(const char *method, const char *path, uint64_t id, const char *rest) {
    char number[sizeof "18446744073709551615"] = "", text[256];
    if (id) snprintf(number, sizeof number, "%" PRIu64, id);
    int size =
        snprintf(text, sizeof text, "%s\n%s%s%s\nlocalhost:1\nhttp://localhost:1\nBearer " TOKEN,
                 method, path, number, rest);
    add_seed(tyd_bytes_of(text, (size_t)size));
}

/* An empty hero has this stamp. */
static void add_edit(void) {
    char text[256];
    uint64_t half = result_digest(TYD_NO_BODY);
    int size = snprintf(text, sizeof text,
                        "POST\n/api/v1/saved/edit\nlocalhost\n\nBearer " TOKEN "\n"
                        "{\"type\":\"hero\",\"key\":\"a\\\\x00\",\"module\":\"heroes\","
                        "\"stamp\":\"%016" PRIx64 "%016" PRIx64 "\",\"state\":{\"gold\":5}}",
                        half, half);
    add_seed(tyd_bytes_of(text, (size_t)size));
}

static void sow(void) {
    static const char *const reads[] = {
        "status",
        "cores?limit=1",
        "history?since_ms=5&limit=2",
        "timers?limit=3",
        "modules",
        "actors?sort=type&type=unit&q=he%72o&core=0&limit=5",
        "opcodes?limit=9",
        "zones?core=1",
        "actors?sort=age&min_depth=0&min_age_ms=0&min_busy_ms=18446744073709551615",
        "timers/upcoming?q=a+b&core=0",
        "clients?limit=1",
        "keys?prefix=%5Cx00&q=a&after=b&limit=2",
        "saved?type=hero&prefix=a&q=\\x00&after=hero&limit=1",
        "saved/state?type=hero&key=a\\x00",
        "lua-errors",
        "slow-steps"};
    static const char *const actions[] = {"modules/reload?name=yard,game",
                                          "tables/reload",
                                          "tables/reload?check=1",
                                          "modules/rollback?name=yard",
                                          "modules/load?path=%2Fa.so&set=a%3Db&folder=%2F&check=1",
                                          "backup?path=%2Fa%ff",
                                          "log-level?level=debug",
                                          "timers/1/cancel",
                                          "clients/1/disconnect"};
    for (size_t i = 0; i < COUNT_OF(reads); i++) add_request("GET", "/api/v1/", 0, reads[i]);
    for (size_t i = 0; i < COUNT_OF(actions); i++) add_request("POST", "/api/v1/", 0, actions[i]);
    add_edit();
    add_request("GET", "/metrics", 0, "");
    add_request("HEAD", "/readyz", 0, "");
    open_world(false);
    add_request("GET", "/api/v1/actors/", now.unit.bits, "");
    add_request("GET", "/api/v1/zones/", now.zone.bits, "?limit=2");
    add_request("POST", "/api/v1/actors/", now.zone.bits, "/stop");
    tyd_sim_destroy(now.sim);
}

const fuzz_target query_target = {"query", 512, .sow = sow, .run = run};
