/* What the module `http` reads: a request to a route, a body, and secrets with a proof of one. */
#include <sodium.h>

#include "fuzz.h"
#include "routes/reader.h"
#include "routes/secrets.h"
#include "text/form.h"
#include "text/headers.h"
#include "text/json.h"

enum { BODY_MAX = 300 };

/* From copies, so that a read past a piece is seen. Gives the refusal. */
static uint32_t read_in_pieces(tyd_bytes input, size_t piece_size, http_buffer *packed) {
    http_reader reader;
    http_reader_init(&reader, BODY_MAX);
    for (size_t done = 0; done < input.size; done += piece_size) {
        size_t size = MIN(piece_size, input.size - done);
        void *piece = malloc(size);
        CHECK(piece);
        memcpy(piece, (const char *)input.data + done, size);
        http_reader_feed(&reader, tyd_bytes_of(piece, size));
        free(piece);
    }
    CHECK(!reader.is_whole || !reader.refusal);
    if (reader.is_whole) http_reader_pack(&reader, "", packed);
    http_reader_free(&reader);
    return reader.refusal;
}

static Http__Request *unpack(const http_buffer *packed) {
    Http__Request *request =
        http__request__unpack(NULL, packed->size, http_buffer_bytes(packed).data);
    CHECK(request);
    return request;
}

/* The runtime would refuse a message with a key twice, or with what is not text. */
static void check_map(http_entries map) {
    for (size_t i = 0; i < map.count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(map.entries, i);
        CHECK(http_is_text(tyd_text(entry->key)) && http_is_text(tyd_text(entry->value)));
        CHECK(i == 0 || strcmp(tyd_http_entry_at(map.entries, i - 1)->key, entry->key) < 0);
    }
}

static void run_request(tyd_bytes input) {
    if (input.size == 0) return;
    http_buffer whole = {0}, cut = {0};
    read_in_pieces(input, input.size, &whole);
    read_in_pieces(input, 1 + seed_of(input) % input.size, &cut);
    if (whole.size > 0 && cut.size > 0) {
        CHECK(bytes_equal(http_buffer_bytes(&whole), http_buffer_bytes(&cut)));
        Http__Request *raw = unpack(&whole);
        http_request_complete(raw, &whole);
        Http__Request *request = unpack(&whole);
        CHECK(request->path[0] == '/' && request->body.len <= BODY_MAX);
        CHECK(!http_headers_fault(ENTRIES_OF(request, headers)));
        CHECK((request->n_json > 0) + (request->n_form > 0) + (request->body_fault[0] != 0) <= 1);
        check_map(ENTRIES_OF(request, headers));
        check_map(ENTRIES_OF(request, query));
        check_map(ENTRIES_OF(request, json));
        check_map(ENTRIES_OF(request, form));
        http__request__free_unpacked(raw, NULL);
        http__request__free_unpacked(request, NULL);
    }
    http_buffer_free(&whole);
    http_buffer_free(&cut);
}

static void sow_requests(void) {
    add_seed(LITERAL("GET /a?b=c+d&b=%C3%A9&e HTTP/1.1\r\nHost: x\r\nA:\r\na: b \r\n\r\n"));
    add_seed(
        LITERAL("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n{\"a\":[]}"));
    add_seed(LITERAL("PUT / HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n"
                     "Transfer-Encoding: chunked\r\n\r\n3\r\na=b\r\n0\r\nLate: x\r\n\r\n"));
}

typedef const char *body_reader(tyd_bytes body, http_map *values);

static bool pack_values(body_reader *read, tyd_bytes body, http_buffer *packed) {
    http_map values = {0};
    bool is_read = !read(body, &values);
    if (is_read) http_map_pack(&values, packed, FIELD_NUMBER(&http__request__descriptor, "json"));
    http_map_free(&values);
    return is_read;
}

/* What is accepted reads the same once it has been written. */
static void check_rewritten(body_reader *read, void (*write)(http_entries, http_buffer *),
                            tyd_bytes input) {
    http_buffer first = {0}, written = {0}, second = {0};
    if (pack_values(read, input, &first)) {
        Http__Request *request = unpack(&first);
        check_map(ENTRIES_OF(request, json));
        write(ENTRIES_OF(request, json), &written);
        CHECK(pack_values(read, http_buffer_bytes(&written), &second));
        CHECK(bytes_equal(http_buffer_bytes(&first), http_buffer_bytes(&second)));
        http__request__free_unpacked(request, NULL);
    }
    http_buffer_free(&first);
    http_buffer_free(&written);
    http_buffer_free(&second);
}

static void run_body(tyd_bytes input) {
    check_rewritten(http_json_read, http_json_write, input);
    check_rewritten(http_form_read, http_form_write, input);
}

static void sow_bodies(void) {
    add_seed(LITERAL("{\"a\": [1, -2.5e+3, true, null, {\"b\": \"\\u00e9\\ud83d\\ude00\\n\"}]}"));
    add_seed(LITERAL("a=b+c&a=%C3%A9&d&=%"));
}

/* The input is tried as a file, and as a header against a secret that it can't know. */
static void run_secrets(tyd_bytes input) {
    http_secrets secrets;
    if (!http_secrets_read(&secrets, input)) {
        CHECK(secrets.count > 0 && secrets.count <= SECRETS_MAX);
        http_buffer header = {0};
        http_buffer_print(&header, "Bearer %.*s", (int)secrets.items[0].size,
                          (const char *)secrets.items[0].data);
        CHECK(secrets.items[0].size >= 16 && !http_token_fault(&secrets, header.data));
        http_buffer_free(&header);
    }
    uint8_t key[16];
    char text[2 * sizeof key + 1];
    crypto_generichash(key, sizeof key, input.data, input.size, NULL, 0);
    CHECK(
        !http_secrets_read(&secrets, tyd_text(sodium_bin2hex(text, sizeof text, key, sizeof key))));
    char *proof = text_copy(input);
    CHECK(http_token_fault(&secrets, proof) && http_hmac_fault(&secrets, proof, input) &&
          http_timed_hmac_fault(&secrets, proof, input, 0));
    free(proof);
}

static void sow_secrets(void) {
    add_seed(LITERAL("\xef\xbb\xbf# old\r\n0123456789abcdef \r\n\r\nfedcba9876543210"));
    add_seed(
        LITERAL("t=1,v1=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef,v0=1"));
    add_seed(LITERAL("sha256=ASNFZ4mrze8BI0VniavN7wEjRWeJq83vASNFZ4mrze8="));
    add_seed(LITERAL("Bearer 0123456789abcdef"));
}

const fuzz_target route_target = {"route", 2000, .sow = sow_requests, .run = run_request};
const fuzz_target body_target = {"body", 2000, .sow = sow_bodies, .run = run_body};
const fuzz_target secrets_target = {"secrets", SECRETS_SIZE_MAX + 100, .sow = sow_secrets,
                                    .run = run_secrets};
