/* The HTTP request on the game's port. The input is what follows its "GET ". */
#include "net/transport/upgrade.h"

#include <stdio.h>

#include "runtime/runtime.h"
#include "yard.h"

#define ORIGIN "https://game.example"
#define WEBSOCKET \
    "/play HTTP/1.1\r\nHost: a\r\nUpgrade: websocket, h2c\r\nConnection: keep-alive, Upgrade\r\n"
#define KEY "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"

static bool mentions(char *request, size_t size, const char *word) {
    for (size_t at = 0; at + strlen(word) <= size; at++) {
        if (strncasecmp(request + at, word, strlen(word)) == 0) return true;
    }
    return false;
}

static void check_answer(const upgrade_answer *answer, char *request, size_t size) {
    size_t head_size = strlen(answer->head);
    CHECK(strstr(answer->head, "\r\n\r\n") == answer->head + head_size - 4);
    CHECK(answer->is_upgraded == (strncmp(answer->head, "HTTP/1.1 101 ", 13) == 0));
    if (answer->is_upgraded) {
        CHECK(mentions(request, size, "\nSec-WebSocket-Key"));
        CHECK(!mentions(request, size, "\r\nOrigin:") || mentions(request, size, ORIGIN));
        return;
    }
    char length[sizeof "Content-Length: 18446744073709551615\r\n"];
    snprintf(length, sizeof length, "Content-Length: %zu\r\n", answer->content.size);
    CHECK(strstr(answer->head, length));
    CHECK(strncmp(answer->head, "HTTP/1.1 200 ", 13) != 0 || mentions(request, size, PAGE_PATH));
}

/* However the request is cut, the client gets the answer that the whole of it gets. */
static void check_heard(const upgrade_answer *answer, conversation talk) {
    tyd_reader heard = tyd_reader_of(talk.heard);
    tyd_bytes head = tyd_bytes_of(answer->head, strlen(answer->head));
    CHECK(bytes_equal(tyd_read_bytes(&heard, head.size), head));
    if (answer->is_upgraded) return;
    CHECK(talk.is_closed && bytes_equal(tyd_read_bytes(&heard, heard.left), answer->content));
}

static void run(tyd_bytes input) {
    uint64_t seed = seed_of(input);
    tyd_sim *sim = yard_create(seed, 1, NULL, NULL);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    origins_free(&runtime->admission.origins); /* a simulation has no option for them */
    static const char *const origins[] = {ORIGIN};
    tyd_runtime_def def = {.origins = TYD_LIST(origins)};
    CHECK(origins_configure(&runtime->admission.origins, &def, NULL) == TYD_OK);
    conversation talk = yard_talk(yard_start(sim), seed, LITERAL("GET "), input);

    char *request = calloc(input.size + sizeof "GET ", 1);
    CHECK(request);
    memcpy(stpcpy(request, "GET "), input.data, input.size);
    tyd_bytes whole = tyd_bytes_of(request, input.size + strlen("GET "));
    upgrade_answer answer;
    size_t size =
        upgrade_read(whole, &runtime->admission.origins, runtime->admission.listeners.items,
                     &runtime->shared.first_catalog, &answer);
    CHECK(size <= whole.size);
    if (size == 0) {
        CHECK(whole.size < UPGRADE_REQUEST_MAX && talk.heard.size == 0 && !talk.is_closed);
    } else {
        check_answer(&answer, request, size);
        check_heard(&answer, talk);
    }
    free(request);
    tyd_sim_destroy(sim);
}

static void sow(void) {
    static char endless[UPGRADE_REQUEST_MAX];
    add_seed(tyd_bytes_of(memset(endless, '/', sizeof endless), sizeof endless));
    add_seed(LITERAL(PAGE_PATH "?x=1 HTTP/1.0\r\nHost: a\r\nContent-Length: 0\r\n\r\n"));
    add_seed(LITERAL("http://a/b HTTP/1.1\r\nTransfer-Encoding: chunked\r\nX: a\r\n b\r\n\r\n"));
    add_seed(LITERAL(WEBSOCKET KEY
                     "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: a, binary\r\n\r\n"));
    add_seed(LITERAL(WEBSOCKET KEY "Sec-WebSocket-Version: 8\r\n\r\n"));
    add_seed(LITERAL(WEBSOCKET KEY "Sec-WebSocket-Version: 13\r\n\r\n\x89\x80\0\0\0\0"));
    add_seed(LITERAL(WEBSOCKET KEY "Sec-WebSocket-Version: 13\r\nOrigin: " ORIGIN " \r\n\r\n"));
    add_seed(LITERAL(WEBSOCKET KEY "Sec-WebSocket-Version: 13\r\n\r\nOrigin: null\r\n"));
    add_seed(LITERAL(WEBSOCKET KEY "Origin: null\r\nSec-WebSocket-Version: 13\r\n\r\n"));
}

const fuzz_target upgrade_target = {"upgrade", UPGRADE_REQUEST_MAX + 100, .sow = sow, .run = run};
