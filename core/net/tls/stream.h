/* One connection's TLS, between bytes in memory. It knows nothing of sockets, and keeps nothing of
 * a thread, so it may move from core to core. Either end of a connection can use it. */
#pragma once

#include <openssl/types.h>
#include <tickyard/body.h>

#include "base/buffer.h"
#include "common/list.h"

enum { TLS_RECORD_MAX = 16384, TLS_HANDSHAKE_RECORD = 22 };

/* Zero is a stream that has yet to start. */
struct tls_stream {
    SSL *ssl;
    buffer sealed;     /* for its owner to send. Any call below may add to it */
    const char *fault; /* static; once it is set, only an alert may be left to send */
    uint32_t records;  /* counts those that are read, for its owner to charge for and reset */
    uint8_t key_updates_in_a_row;
    bool is_established;
    bool is_in_record; /* the last read ended there */
    bool has_heard_close;
    bool has_said_close;

    tyd_reader *source; /* these two during a call */
    heap *heap;

    list turn; /* these two are its owner's */
    void *owner;
};

/* Whether a connection's first bytes, of which there are some, may be a handshake's record. */
static inline bool tls_may_begin(tyd_bytes start) {
    const uint8_t *bytes = start.data;
    return bytes[0] == TLS_HANDSHAKE_RECORD && (start.size < 2 || bytes[1] == 3);
}

/* Takes over an SSL that is set to accept or to connect. NULL, for want of memory, is a fault. */
void tls_start(struct tls_stream *self, SSL *ssl);
void tls_end(struct tls_stream *self, heap *memory);

/* Goes on with the handshake. It leaves in `source` what follows that. */
void tls_shake(struct tls_stream *self, heap *memory, tyd_reader *source);

/* Opens the next record that has data, and returns its size. 0 once `source` is used up, the peer
 * has closed, or there is a fault. */
size_t tls_read(struct tls_stream *self, heap *memory, tyd_reader *source,
                char plain[TLS_RECORD_MAX]);

void tls_write(struct tls_stream *self, heap *memory, tyd_bytes plain);

/* Adds the close_notify, if that is still owed. */
void tls_close(struct tls_stream *self, heap *memory);

/* The last cause in this thread's queue of OpenSSL's errors, which it empties. Static. */
const char *tls_take_error(void);
