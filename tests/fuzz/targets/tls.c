/* A port that speaks TLS. The input is sent twice: as it is, and as what a real handshake's records
 * carry, in either version, and with each record and each write cut at random. */
#include <openssl/ssl.h>

#include "net/tls/certificate.h"
#include "net/tls/stream.h"
#include "net/transport/upgrade.h"
#include "pairs.h"
#include "replies.h"
#include "sim/state.h"

typedef struct {
    tyd_sim *sim;
    tyd_sim_client *client;
    struct simulated_connection *line;
    random_source random;
    heap heap;
    struct tls_stream tls;
    buffer heard;
} peer;

static struct key_pair pair;
static SSL_CTX *client_context;

static void set_up(void) {
    pair_files files = make_pair_files(false);
    CHECK(key_pair_parse(&pair, (key_file){"a", files.cert}, (key_file){"b", files.key}, NULL) ==
          TYD_OK);
    CHECK((client_context = SSL_CTX_new(TLS_client_method())));
}

/* A simulation has no option for this. */
static tyd_sim *start_yard(uint64_t seed) {
    tyd_sim *sim = yard_create(seed, 2, NULL, NULL);
    struct certificate *certificate = certificate_new("a", "b");
    CHECK(certificate && certificate_take(certificate, &pair, NULL, NULL) == TYD_OK);
    sim->runtime->admission.listeners.items[0].certificate = certificate;
    return yard_start(sim);
}

static tyd_bytes take_piece(peer *self, tyd_reader *rest) {
    size_t size = 1 + random_below(&self->random, MAX(rest->left, 64));
    return tyd_read_bytes(rest, MIN(size, rest->left));
}

static void exchange(peer *self) {
    for (tyd_reader rest = tyd_reader_of(buffer_bytes(&self->tls.sealed)); rest.left > 0;) {
        tyd_sim_write(self->client, take_piece(self, &rest));
        tyd_sim_advance(self->sim, 0);
    }
    buffer_clear(&self->tls.sealed, &self->heap);
    tyd_sim_advance(self->sim, TYD_MS(100));

    tyd_reader source = tyd_reader_of(buffer_bytes(&self->line->to_client));
    if (!self->tls.is_established) tls_shake(&self->tls, &self->heap, &source);
    char plain[TLS_RECORD_MAX];
    for (size_t size; (size = tls_read(&self->tls, &self->heap, &source, plain));)
        CHECK(buffer_append(&self->heard, &self->heap, tyd_bytes_of(plain, size)));
    CHECK(!self->tls.fault && source.left == 0);
    buffer_clear(&self->line->to_client, &self->sim->world.heap);
}

static void talk_in_records(tyd_sim *sim, uint64_t seed, tyd_bytes input) {
    peer self = {sim, .random.state = seed};
    CHECK(tyd_sim_connect(sim, &self.client) == TYD_OK);
    self.line = sim->world.connections[sim->world.connection_count - 1];
    SSL *ssl = SSL_new(client_context);
    SSL_set_connect_state(ssl);
    SSL_set_max_proto_version(ssl, seed % 2 ? TLS1_2_VERSION : TLS1_3_VERSION);
    tls_start(&self.tls, ssl);
    for (int flights = 0; !self.tls.is_established; flights++) {
        CHECK(flights < 3);
        exchange(&self);
    }
    for (tyd_reader rest = tyd_reader_of(input); rest.left > 0;)
        tls_write(&self.tls, &self.heap, take_piece(&self, &rest));
    exchange(&self);

    CHECK(self.line->server_has_closed == frames_end_connection(input));
    CHECK(self.line->server_has_closed == self.tls.has_heard_close);
    check_replies(input, buffer_bytes(&self.heard), self.line->server_has_closed);
    tls_end(&self.tls, &self.heap);
    buffer_clear(&self.heard, &self.heap);
    heap_free(&self.heap);
}

static void run(tyd_bytes input) {
    uint64_t seed = seed_of(input);
    tyd_sim *sim = start_yard(seed);
    conversation bare = yard_talk(sim, seed, TYD_NO_BODY, input);
    CHECK(input.size == 0 || bare.is_closed ||
          *(const uint8_t *)input.data == TLS_HANDSHAKE_RECORD);
    CHECK(yard_metric(sim, "frames_received") + yard_metric(sim, "websockets_opened") == 0);
    if (input.size == 0 || !upgrade_may_begin(input)) talk_in_records(sim, seed, input);

    tyd_sim_advance(sim, TYD_MINUTES(2));
    CHECK(yard_metric(sim, "clients") == 0 && yard_metric(sim, "actors") == 1);
    tyd_sim_destroy(sim);
}

static void sow(void) {
    sow_frames(add_seed);
    add_seed(LITERAL("GET / HTTP/1.1\r\n\r\n"));
    add_seed(LITERAL("PROXY UNKNOWN\r\n"));
    heap memory = {0};
    struct tls_stream hello = {0};
    SSL *ssl = SSL_new(client_context);
    SSL_set_connect_state(ssl);
    tls_start(&hello, ssl);
    tls_shake(&hello, &memory, &(tyd_reader){0});
    add_seed(buffer_bytes(&hello.sealed));
    tls_end(&hello, &memory);
    heap_free(&memory);
}

const fuzz_target tls_target = {"tls", 2048, set_up, sow, run};
