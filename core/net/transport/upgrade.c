/* Parses the request, and words the answer. */
#include "net/transport/upgrade.h"

#include <http_parser.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <strings.h>
#include <tickyard/client.h>

#include "base/digest.h"
#include "common/defs.h"
#include "common/error.h"
#include "scheduler/shard.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* RFC 6455 has the server hash this after the client's key, which is 16 bytes in base64. */
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
enum { KEY_SIZE = 24, ACCEPT_SIZE = 28 };

#define ALLOW "\r\nAllow: GET, HEAD, OPTIONS"

/* The first two are lists, which may be spread over several lines. */
typedef enum { UPGRADE, PROTOCOL, KEY, VERSION, ORIGIN, HOST, HEADERS } header;

typedef struct {
    tyd_bytes target;
    tyd_bytes values[HEADERS];
    header present; /* HEADERS for one that does not matter */
    bool wants_websocket;
    const char *protocol; /* the first offered that is known, or NULL */
} request;

static bool says(tyd_bytes text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

/* A bare line feed may end a request early, and the next would add its headers to that one's. */
static int on_begin(http_parser *parser) {
    return ((request *)parser->data)->target.data != NULL;
}

/* The parser is given the whole request at once, so each of these gets a whole token. */

static int on_target(http_parser *parser, const char *at, size_t size) {
    ((request *)parser->data)->target = (tyd_bytes){at, size};
    return 0;
}

static int on_name(http_parser *parser, const char *at, size_t size) {
    static const char *const names[HEADERS] = {
        "Upgrade", "Sec-WebSocket-Protocol", "Sec-WebSocket-Key", "Sec-WebSocket-Version", "Origin",
        "Host"};
    request *self = parser->data;
    self->present = 0;
    while (self->present < HEADERS && !says((tyd_bytes){at, size}, names[self->present]))
        self->present++;
    return 0;
}

static tyd_bytes trimmed(const char *at, size_t size) {
    for (; size > 0 && (*at == ' ' || *at == '\t'); size--) at++;
    while (size > 0 && (at[size - 1] == ' ' || at[size - 1] == '\t')) size--;
    return (tyd_bytes){at, size};
}

static void take_item(request *self, tyd_bytes item) {
    static const char *const protocols[] = {"binary", "tickyard"};
    if (self->present == UPGRADE) {
        self->wants_websocket |= says(item, "websocket");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(protocols) && !self->protocol; i++) {
        if (item.size == strlen(protocols[i]) && memcmp(item.data, protocols[i], item.size) == 0)
            self->protocol = protocols[i];
    }
}

/* A second value, which might be the one that a proxy believed, fails the parse. */
static int on_value(http_parser *parser, const char *at, size_t size) {
    request *self = parser->data;
    if (self->present == HEADERS) return 0;
    if (self->present > PROTOCOL) {
        if (self->values[self->present].data) return 1;
        self->values[self->present] = trimmed(at, size);
        return 0;
    }
    for (size_t begin = 0, end = 0; end <= size; end++) {
        if (end < size && at[end] != ',') continue;
        take_item(self, trimmed(at + begin, end - begin));
        begin = end + 1;
    }
    return 0;
}

static void respond(upgrade_answer *answer, const char *status, tyd_page_def page) {
    answer->content = page.content;
    snprintf(answer->head, sizeof answer->head,
             "HTTP/1.1 %s\r\nContent-Type: %.100s\r\nContent-Length: %zu\r\nConnection: close\r\n"
             "Cache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n\r\n",
             status, page.content_type, page.content.size);
}

static void say(upgrade_answer *answer, const char *status, const char *text) {
    respond(answer, status, (tyd_page_def){"text/plain", {text, strlen(text)}});
}

static void refuse(upgrade_answer *answer, const char *status, const char *fault) {
    answer->fault = fault;
    say(answer, status, fault);
}

static tyd_page_def page_of(const tyd_export_def *export) {
    return export ? EXPORT_VALUE(tyd_page_def, export) : (tyd_page_def){0};
}

tyd_status upgrade_check_pages(const struct catalog *catalog, const tyd_limits *limits,
                               tyd_error *error) {
    for (size_t i = 0; i < catalog->export_count; i++) {
        const tyd_export *export = &catalog->exports[i].shown;
        size_t size =
            strcmp(export->def.kind, "page") == 0 ? page_of(&export->def).content.size : 0;
        if (size <= (size_t)limits->output_bytes) continue;
        return FAIL(error, TYD_LIMIT,
                    "the page \"%s\" of the module \"%s\" has %zu bytes, and the limit "
                    "output_bytes is %" PRId64 "; raise that",
                    export->def.name, export->module, size, limits->output_bytes);
    }
    return TYD_OK;
}

/* A string literal has one, which in a script is a syntax error. UTF-16 has others. */
static bool has_needless_zero(tyd_page_def page) {
    static const char *const texts[] = {"text/", "javascript", "json", "xml"};
    for (size_t i = 0; i < COUNT_OF(texts) && page.content.size > 0; i++) {
        if (strstr(page.content_type, texts[i]) && !strstr(page.content_type, "vnd."))
            return strnlen(page.content.data, page.content.size) == page.content.size - 1;
    }
    return false;
}

static void serve_page(upgrade_answer *answer, const struct catalog *catalog, tyd_bytes target) {
    char path[TYD_NAME_MAX + 2];
    snprintf(path, sizeof path, "%.*s", (int)target.size, (const char *)target.data);
    path[strcspn(path, "?")] = '\0';
    tyd_page_def page = page_of(catalog_find_export(catalog, "page", path));
    if (page.content_type && body_is_valid(page.content)) {
        page.content.size -= has_needless_zero(page);
        respond(answer, "200 OK", page);
    } else {
        say(answer, "404 Not Found",
            "This is a game's port, which takes WebSocket. It has no such page.\n");
    }
}

static void accept_key(upgrade_answer *answer, tyd_bytes key, const char *protocol) {
    char keyed[KEY_SIZE + sizeof KEY_SUFFIX];
    snprintf(keyed, sizeof keyed, "%.*s" KEY_SUFFIX, (int)MIN(key.size, KEY_SIZE),
             (const char *)key.data);
    unsigned char hash[SHA_DIGEST_LENGTH], accept[ACCEPT_SIZE + 1];
    if (key.size != KEY_SIZE || strspn(keyed, BASE64) != KEY_SIZE - 2 ||
        strncmp(keyed + KEY_SIZE - 2, "==", 2) != 0) {
        refuse(answer, "400 Bad Request", "its Sec-WebSocket-Key is not 16 bytes in base64");
    } else {
        digest_sha1(tyd_text(keyed), hash);
        EVP_EncodeBlock(accept, hash, sizeof hash);
        answer->is_upgraded = true;
        snprintf(answer->head, sizeof answer->head,
                 "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                 "Sec-WebSocket-Accept: %s%s%s\r\n\r\n",
                 accept, protocol ? "\r\nSec-WebSocket-Protocol: " : "", protocol ? protocol : "");
    }
}

static void judge_upgrade(upgrade_answer *answer, const http_parser *parser,
                          const struct allowed_origins *origins, const struct listener *listener) {
    const request *parsed = parser->data;
    const tyd_bytes *values = parsed->values;
    if (!parser->upgrade || parser->http_major != 1 || parser->http_minor < 1) {
        refuse(answer, "400 Bad Request", "a WebSocket needs HTTP/1.1 and Connection: Upgrade");
    } else if (values[HOST].size == 0) {
        refuse(answer, "400 Bad Request", "a WebSocket needs a Host header");
    } else if (!says(values[VERSION], "13")) {
        refuse(answer, "426 Upgrade Required\r\nSec-WebSocket-Version: 13",
               "its WebSocket version is not 13");
    } else if (values[ORIGIN].data &&
               !origins_allow(origins, listener, values[ORIGIN], values[HOST])) {
        refuse(answer, "403 Forbidden",
               "its page is from none of the allowed origins; add that with --origin");
    } else {
        accept_key(answer, values[KEY], parsed->protocol);
    }
}

void upgrade_refuse_plain(upgrade_answer *answer) {
    *answer = (upgrade_answer){0};
    refuse(answer, "400 Bad Request",
           "this port speaks TLS, and it sent plain HTTP; use https:// or wss://");
}

bool upgrade_may_begin(tyd_bytes start) {
    static const char *const methods[] = {"GET ", "HEAD", "POST", "OPTI", "PUT ",
                                          "PATC", "DELE", "TRAC", "CONN"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (memcmp(start.data, methods[i], MIN(start.size, strlen(methods[i]))) == 0) return true;
    }
    return false;
}

size_t upgrade_read(tyd_bytes bytes, const struct allowed_origins *origins,
                    const struct listener *listener, const struct catalog *catalog,
                    upgrade_answer *answer) {
    const char *end = memmem(bytes.data, MIN(bytes.size, UPGRADE_REQUEST_MAX), "\r\n\r\n", 4);
    if (!end && bytes.size < UPGRADE_REQUEST_MAX) return 0;
    *answer = (upgrade_answer){0};
    if (!end) {
        refuse(answer, "431 Request Header Fields Too Large", "its HTTP request is over 16 KiB");
        return bytes.size;
    }
    size_t size = (size_t)(end + 4 - (const char *)bytes.data);
    static const http_parser_settings settings = {.on_message_begin = on_begin,
                                                  .on_url = on_target,
                                                  .on_header_field = on_name,
                                                  .on_header_value = on_value};
    request parsed = {.present = HEADERS};
    http_parser parser = {.data = &parsed};
    http_parser_init(&parser, HTTP_REQUEST);
    if (http_parser_execute(&parser, &settings, bytes.data, size) != size ||
        parser.http_errno != HPE_OK || !parsed.target.data) {
        refuse(answer, "400 Bad Request", "its HTTP request is not valid");
    } else if (parser.method == HTTP_GET && parsed.wants_websocket) {
        judge_upgrade(answer, &parser, origins, listener);
    } else if (parser.method == HTTP_GET || parser.method == HTTP_HEAD) {
        serve_page(answer, catalog, parsed.target);
    } else if (parser.method == HTTP_OPTIONS) {
        say(answer, "200 OK" ALLOW, "");
    } else {
        refuse(answer, "405 Method Not Allowed" ALLOW,
               "a game's port takes only GET, HEAD and OPTIONS");
    }
    if (strncmp(bytes.data, "HEAD ", strlen("HEAD ")) == 0) answer->content = TYD_NO_BODY;
    return size;
}
