/* Finds PostgreSQL and NATS, and writes their command lines and files. */
#include "services.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "cli/config_node.h"
#include "folder.h"
#include "support/must.h"
#include "support/report.h"

enum { PASSWORD_ROOM = 33 };

/* Its real path, for the caller to free, or NULL. `also` is a folder after those of PATH. */
static char *find_program(const char *name, const char *also) {
    const char *usual = getenv("PATH");
    char *folders = must_format("%s:%s", usual ? usual : "", also), *rest = folders, *found = NULL;
    for (char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = must_format("%s/%s", folder, name);
        if (*folder == '/' && access(path, X_OK) == 0) found = realpath(path, NULL);
        free(path);
    }
    free(folders);
    return found;
}

/* Debian keeps each release's programs off the PATH. */
static char *find_initdb(void) {
    glob_t releases = {0};
    glob("/usr/lib/postgresql/[1-9][0-9]/bin", 0, NULL, &releases);
    size_t count = releases.gl_pathc;
    char *found = find_program("initdb", count ? releases.gl_pathv[count - 1] : "");
    globfree(&releases);
    return found;
}

bool services_find(demo_services *self) {
    *self = (demo_services){
        .initdb = {.name = "initdb", .stop_signal = SIGTERM},
        /* SIGQUIT skips the checkpoint, which nothing would read. */
        .postgresql = {.name = "PostgreSQL",
                       .ready_text = "is ready to accept connections",
                       .stop_signal = SIGQUIT},
        .nats = {.name = "NATS", .ready_text = "Server is ready", .stop_signal = SIGTERM},
    };
    char *initdb = find_initdb(), *nats = find_program("nats-server", "/usr/sbin");
    if (!initdb)
        report("--nodes needs PostgreSQL's initdb; install the package postgresql, or on Fedora "
               "postgresql-server");
    if (!nats) report("--nodes needs nats-server; install the package nats-server");
    bool has_both = initdb && nats;
    if (has_both) {
        child_add_word(&self->initdb, "%s", initdb);
        *strrchr(initdb, '/') = '\0';
        child_add_word(&self->postgresql, "%s/postgres", initdb);
        child_add_word(&self->nats, "%s", nats);
    }
    free(initdb);
    free(nats);
    return has_both;
}

/* The socket holds the port until the caller closes it, so that the next choice differs. */
static int reserve_port(unsigned *port) {
    endpoint address = {.v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_bound = fd >= 0 && bind(fd, &address.any, sizeof address.v4) == 0 &&
                    getsockname(fd, &address.any, &(socklen_t){sizeof address}) == 0;
    *port = is_bound ? endpoint_port(&address) : 0;
    if (!is_bound) report("can't find a free port on loopback: %s", strerror(errno));
    return fd;
}

static bool draw_password(char password[PASSWORD_ROOM]) {
    uint64_t bits[2] = {0};
    bool is_drawn = getrandom(bits, sizeof bits, 0) == sizeof bits;
    if (!is_drawn) report("can't draw a password: %s", strerror(errno));
    snprintf(password, PASSWORD_ROOM, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    return is_drawn;
}

static void add_words(child *to, const char *const *words) {
    for (; *words; words++) child_add_word(to, "%s", *words);
}

static void export_url(const char *variable, char *url) {
    setenv(variable, url, true);
    free(url);
}

static bool prepare_postgresql(demo_services *self, const char *folder, unsigned port) {
    char password[PASSWORD_ROOM];
    if (!draw_password(password) || !demo_folder_write(folder, "password", password)) return false;
    add_words(&self->initdb,
              (const char *[]){"--pgdata=data", "--username=tickyard", "--pwfile=password",
                               "--auth=scram-sha-256", "--no-locale", "--no-sync", NULL});
    add_words(&self->postgresql,
              (const char *[]){"-D", "data", "--listen_addresses=127.0.0.1",
                               "--unix_socket_directories=", "--max_connections=200",
                               "--shared_buffers=32MB", "--logging_collector=off", NULL});
    child_add_word(&self->postgresql, "--port=%u", port);
    /* What the URL leaves out, libpq would take from the user's PGHOSTADDR and the like. */
    export_url(STORE_VARIABLE, must_format("postgresql://tickyard:%s@127.0.0.1:%u/postgres"
                                           "?hostaddr=127.0.0.1&sslmode=disable",
                                           password, port));
    return true;
}

static bool prepare_nats(demo_services *self, const char *folder, unsigned port) {
    char password[PASSWORD_ROOM];
    if (!draw_password(password)) return false;
    char *text =
        must_format("listen: \"127.0.0.1:%u\"\nauthorization {user: tickyard, password: \"%s\"}\n",
                    port, password);
    bool is_written = demo_folder_write(folder, "nats.conf", text);
    free(text);
    add_words(&self->nats, (const char *[]){"--config", "nats.conf", NULL});
    export_url(NATS_VARIABLE, must_format("nats://tickyard:%s@127.0.0.1:%u", password, port));
    return is_written;
}

bool services_prepare(demo_services *self, const char *folder) {
    self->initdb.folder = self->postgresql.folder = self->nats.folder = folder;
    unsigned store_port, nats_port;
    int first = reserve_port(&store_port), second = reserve_port(&nats_port);
    if (first >= 0) close(first);
    if (second >= 0) close(second);
    return store_port && nats_port && prepare_postgresql(self, folder, store_port) &&
           prepare_nats(self, folder, nats_port);
}
