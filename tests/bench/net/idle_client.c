/* Connects many clients, each of which has one echo answered and so has an actor, and reports the
 * growth of the server's resident memory for each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/bench.h"
#include "net/client.h"

enum { OP_ECHO = 100 };

/* The receive buffers are one ring for the whole core, and this many reads touch all of it. */
enum { WARMING_CALLS = 2048 };

static double server_resident_bytes(void) {
    char text[200];
    snprintf(text, sizeof text, "/proc/%s/statm", bench_text("server"));
    FILE *file = fopen(text, "re");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

int main(int argc, char **argv) {
    client_begin(argc, argv);
    int first = client_connect_and_call(OP_ECHO);
    for (int i = 0; i < WARMING_CALLS; i++) client_call_empty(first, OP_ECHO);
    double before = server_resident_bytes();
    uint64_t count = bench_number("connections");
    for (uint64_t i = 0; i < count; i++) client_connect_and_call(OP_ECHO);
    double growth = server_resident_bytes() - before;
    bench_report(growth > 0 ? growth / (double)count : 0);
    return 0;
}
