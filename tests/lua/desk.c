/* Keeps the folder and the server. */
#include "desk.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tickyard/metrics.h>
#include <unistd.h>

struct desk desk;

void desk_open(void) {
    desk = (struct desk){.folder = "/tmp/tickyard-lua-XXXXXX"};
    cr_assert(mkdtemp(desk.folder));
    int log = memfd_create("log", 0);
    cr_assert(dup2(log, STDERR_FILENO) >= 0);
    close(log);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    return remove(path);
}

void desk_close(void) {
    tyd_sim_destroy(desk.sim);
    nftw(desk.folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

const char *desk_path(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", desk.folder, name);
    return path;
}

void desk_write(const char *name, const char *text) {
    char *path = (char *)desk_path(name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

tyd_status desk_load(const char *name) {
    tyd_sim_destroy(desk.sim);
    cr_assert(tyd_sim_create(&(tyd_sim_def){.cores = 2, .data = desk_path("data")}, &desk.sim,
                             NULL) == TYD_OK);
    desk.runtime = tyd_sim_runtime(desk.sim);
    return tyd_runtime_load(desk.runtime, &(tyd_load_def){.path = desk_path(name)}, &desk.error);
}

void desk_start(const char *name) {
    cr_assert(desk_load(name) == TYD_OK && tyd_runtime_start(desk.runtime, &desk.error) == TYD_OK,
              "%s", desk.error.message);
}

tyd_status desk_reload(const char *module) {
    return tyd_runtime_reload(desk.runtime, &(tyd_reload_def){.name = module}, 1, NULL,
                              &desk.error);
}

const char *desk_ask(const char *service, uint16_t opcode, const char *body) {
    static char text[512];
    tyd_bytes reply;
    tyd_status status = tyd_runtime_call(desk.runtime, tyd_runtime_find(desk.runtime, service),
                                         opcode, tyd_text(body), 0, &reply);
    if (status == TYD_OK) {
        snprintf(text, sizeof text, "%.*s", (int)reply.size,
                 reply.size ? (const char *)reply.data : "");
    } else {
        snprintf(text, sizeof text, "(%s)", tyd_status_name(status));
    }
    tyd_runtime_release(reply);
    return text;
}

int64_t desk_metric(const char *name) {
    int64_t value;
    cr_assert(tyd_metric_read(desk.runtime, TYD_ALL_CORES, name, &value) == TYD_OK);
    return value;
}

void expect_log(const char *text) {
    static char log[1 << 16];
    ssize_t size = pread(STDERR_FILENO, log, sizeof log - 1, 0);
    log[size > 0 ? size : 0] = '\0';
    cr_assert(strstr(log, text), "no \"%s\" in:\n%s", text, log);
}
