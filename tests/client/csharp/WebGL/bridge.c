/* Stands in for WebAssembly between the WebGL build, under Mono, and Tickyard.jslib, in a page. It
 * prints each call as a line, which webgl.mjs carries there. Mono finds it through LD_PRELOAD. */
#include <stdio.h>

typedef void callback(int id, int kind, const unsigned char *bytes, int size);

void TickyardOpen(int id, const char *url, callback *given);
void TickyardRepeat(int id, int interval_ms, callback *given);
void TickyardSend(int id, const unsigned char *bytes, int size);
void TickyardClose(int id);
void BridgeTell(int id, int kind, const unsigned char *bytes, int size);

static callback *tell;

static void end_line(void) {
    putchar('\n');
    fflush(stdout);
}

void TickyardOpen(int id, const char *url, callback *given) {
    tell = given;
    printf("TickyardOpen %d %s", id, url);
    end_line();
}

void TickyardRepeat(int id, int interval_ms, callback *given) {
    tell = given;
    printf("TickyardRepeat %d %d", id, interval_ms);
    end_line();
}

void TickyardSend(int id, const unsigned char *bytes, int size) {
    printf("TickyardSend %d ", id);
    for (int i = 0; i < size; i++) printf("%02x", bytes[i]);
    end_line();
}

void TickyardClose(int id) {
    printf("TickyardClose %d", id);
    end_line();
}

/* The puppet calls this for each of the page's callbacks. */
void BridgeTell(int id, int kind, const unsigned char *bytes, int size) {
    tell(id, kind, bytes, size);
}
