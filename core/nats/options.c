/* Turns off all that libnats would do to a connection from threads of its own. */
#include "nats/options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "common/error.h"

enum { CONNECT_TIMEOUT_MS = 1000, READ_BYTES = 64 << 10 };

/* It stays open, since a process can't be told when its last runtime has gone. */
static void open_library(void) {
    struct sigaction on_pipe;
    sigaction(SIGPIPE, NULL, &on_pipe);
    sigset_t before = signals_block_asynchronous(); /* its threads inherit this */
    nats_Open(-1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    /* It has the process ignore SIGPIPE, which must not cost a program its handler. */
    if (on_pipe.sa_handler != SIG_DFL) sigaction(SIGPIPE, &on_pipe, NULL);
}

const char *options_last_error(natsStatus status) {
    const char *text = nats_GetLastError(NULL);
    if (!text || !*text) return natsStatus_GetText(status);
    const char *place_end = text[0] == '(' ? strstr(text, "): ") : NULL; /* "(conn.c:7): " */
    return place_end ? place_end + 3 : text;
}

/* Its own reconnection gives up after two refusals of a password, and keeps what is sent. */
static natsStatus set_behaviour(natsOptions *options) {
    natsStatus status = natsOptions_SetAllowReconnect(options, false);
    if (!status) status = natsOptions_SetPingInterval(options, 0);
    if (!status) status = natsOptions_SetSendAsap(options, true);
    if (!status) status = natsOptions_SetTimeout(options, CONNECT_TIMEOUT_MS);
    if (!status) status = natsOptions_SetWriteDeadline(options, WRITE_TIMEOUT_MS);
    if (!status) status = natsOptions_SetIOBufSize(options, READ_BYTES);
    if (!status) status = natsOptions_SetName(options, "tickyard");
    return status;
}

static natsStatus set_credentials(natsOptions *options, const carrier_def *def,
                                  const nats_server *server) {
    natsStatus status = NATS_OK;
    if (*server->user)
        status = natsOptions_SetUserInfo(options, server->user, server->secret);
    else if (*server->secret)
        status = natsOptions_SetToken(options, server->secret);
    if (!status && def->credentials)
        status = natsOptions_SetUserCredentialsFromFiles(options, def->credentials, NULL);
    return status;
}

static natsStatus set_tls(natsOptions *options, const carrier_def *def, const nats_server *server) {
    /* Even for nats://, since a server may ask for TLS. Not every build checks the name unasked. */
    natsStatus status = natsOptions_SetExpectedHostname(options, server->host);
    if (!status && (server->is_tls || def->tls_ca || def->tls_cert))
        status = natsOptions_SetSecure(options, true);
    if (!status && def->tls_ca)
        status = natsOptions_LoadCATrustedCertificates(options, def->tls_ca);
    if (!status && def->tls_cert)
        status = natsOptions_LoadCertificatesChain(options, def->tls_cert,
                                                   def->tls_key ? def->tls_key : def->tls_cert);
    return status;
}

static bool can_read(const char *path, tyd_error *error) {
    if (!path || access(path, R_OK) == 0) return true;
    error_write(error, "can't read %s: %s", path, strerror(errno));
    return false;
}

natsOptions *options_create(const carrier_def *def, const nats_server *server, tyd_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!can_read(def->credentials, error) || !can_read(def->tls_ca, error) ||
        !can_read(def->tls_cert, error) || !can_read(def->tls_key, error))
        return NULL;

    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (!status) status = natsOptions_SetURL(options, server->url);
    if (!status) status = set_behaviour(options);
    if (!status) status = set_credentials(options, def, server);
    if (!status) status = set_tls(options, def, server);
    if (!status) return options;
    error_write(error, "%s", options_last_error(status));
    natsOptions_Destroy(options);
    return NULL;
}
