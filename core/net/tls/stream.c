/* OpenSSL reads and writes through a BIO of our own, which holds no bytes. Its memory BIOs would
 * cost a copy each way, and stay as large as a connection's worst burst. */
#include "net/tls/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>

/* More than any cipher that is offered adds to a record. */
enum { RECORD_OVERHEAD = 32 };

/* A key update takes about as long as this many records. */
enum { RECORDS_PER_KEY_UPDATE = 20, KEY_UPDATES_IN_A_ROW_MAX = 32 };

static int feed(BIO *bio, char *into, size_t room, size_t *given) {
    struct tls_stream *self = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *given = self->source && !self->fault ? MIN(room, self->source->left) : 0;
    if (*given == 0) {
        BIO_set_retry_read(bio);
        return false;
    }
    memcpy(into, self->source->at, *given);
    tyd_read_bytes(self->source, *given);
    return true;
}

static int gather(BIO *bio, const char *bytes, size_t size, size_t *taken) {
    struct tls_stream *self = BIO_get_data(bio);
    *taken = buffer_append(&self->sealed, self->heap, tyd_bytes_of(bytes, size)) ? size : 0;
    return *taken == size;
}

static long control(BIO *bio, int command, long number, void *pointer) {
    return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *bio_method;

static void make_bio_method(void) {
    if (!(bio_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "tickyard"))) return;
    BIO_meth_set_read_ex(bio_method, feed);
    BIO_meth_set_write_ex(bio_method, gather);
    BIO_meth_set_ctrl(bio_method, control);
}

/* OpenSSL goes on for as long as records carry no data, so only this can count them, and a fault
 * then starves it. TLS 1.3 sends no bare handshake record after the handshake. */
static void overhear(int is_sent, int version, int type, const void *bytes, size_t size, SSL *ssl,
                     void *argument) {
    struct tls_stream *self = argument;
    if (is_sent || size == 0) return;
    uint8_t first = *(const uint8_t *)bytes;
    if (type == SSL3_RT_HEADER) {
        self->records++;
        if (first == TLS_HANDSHAKE_RECORD) self->fault = "it asked to renegotiate";
    } else if (type == SSL3_RT_ALERT && size == 2) {
        self->has_heard_close = ((const uint8_t *)bytes)[1] == SSL3_AD_CLOSE_NOTIFY;
    } else if (type == SSL3_RT_HANDSHAKE && first == SSL3_MT_KEY_UPDATE) {
        self->records += RECORDS_PER_KEY_UPDATE;
        if (++self->key_updates_in_a_row > KEY_UPDATES_IN_A_ROW_MAX)
            self->fault = "it sent key updates, and nothing else";
    }
}

const char *tls_take_error(void) {
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason ? reason : "OpenSSL gives no reason";
}

static void fail(struct tls_stream *self) {
    const char *reason = tls_take_error();
    if (!self->fault) self->fault = reason;
}

void tls_start(struct tls_stream *self, SSL *ssl) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_bio_method);
    self->ssl = ssl;
    BIO *bio = ssl && bio_method ? BIO_new(bio_method) : NULL;
    if (!bio) {
        self->fault = "out of memory";
        return;
    }
    BIO_set_data(bio, self);
    BIO_set_init(bio, true);
    SSL_set_bio(ssl, bio, bio);
    SSL_set_mode(ssl, SSL_MODE_RELEASE_BUFFERS);
}

void tls_end(struct tls_stream *self, heap *memory) {
    SSL_free(self->ssl);
    buffer_clear(&self->sealed, memory);
}

/* Whether a call that failed only wants more bytes. SSL_want_read says so after a fatal alert too,
 * and SSL_get_error would believe an error that game code has left in this thread's queue. */
static bool is_starved(const struct tls_stream *self) {
    return BIO_should_read(SSL_get_rbio(self->ssl));
}

void tls_shake(struct tls_stream *self, heap *memory, tyd_reader *source) {
    if (self->fault) return;
    self->heap = memory;
    self->source = source;
    self->is_established = SSL_do_handshake(self->ssl) == 1;
    self->source = NULL;
    if (self->is_established) {
        SSL_free_buffers(self->ssl);
        SSL_set_msg_callback(self->ssl, overhear);
        SSL_set_msg_callback_arg(self->ssl, self);
    } else if (!is_starved(self)) {
        fail(self);
    }
}

size_t tls_read(struct tls_stream *self, heap *memory, tyd_reader *source,
                char plain[TLS_RECORD_MAX]) {
    if (source->left == 0 || self->fault || self->has_heard_close) return 0;
    size_t size = 0;
    self->heap = memory;
    self->source = source;
    bool has_data = SSL_read_ex(self->ssl, plain, TLS_RECORD_MAX, &size);
    self->source = NULL;
    self->is_in_record = false;
    if (LIKELY(has_data)) {
        self->key_updates_in_a_row = 0;
    } else if (is_starved(self)) {
        /* With a bare header read, nothing is pending, but it is at the body. */
        self->is_in_record =
            SSL_has_pending(self->ssl) || strcmp(SSL_rstate_string(self->ssl), "RB") == 0;
    } else if (!self->has_heard_close) {
        fail(self);
    }
    return has_data ? size : 0;
}

void tls_write(struct tls_stream *self, heap *memory, tyd_bytes plain) {
    if (plain.size == 0 || self->fault) return;
    /* Or the buffer would be copied each time that it doubled. */
    if (plain.size > TLS_RECORD_MAX)
        buffer_make_room(&self->sealed, memory,
                         plain.size + (plain.size / TLS_RECORD_MAX + 1) * RECORD_OVERHEAD);
    self->heap = memory;
    if (!SSL_write_ex(self->ssl, plain.data, plain.size, &(size_t){0})) fail(self);
}

void tls_close(struct tls_stream *self, heap *memory) {
    if (!self->is_established || self->fault || self->has_said_close) return;
    self->has_said_close = true;
    self->heap = memory;
    if (SSL_shutdown(self->ssl) < 0) fail(self);
}
