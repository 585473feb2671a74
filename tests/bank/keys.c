/* Changes ever more accounts, and checks that resident memory stays level:
 * `bank_keys KEYS PERSISTENT_ACTORS BYTES`, where BYTES is the growth allowed for each key. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "connection.h"
#include "folder.h"
#include "history.h"
#include "host.h"

enum { CONNECTIONS = 2, IN_FLIGHT = 1000, PARTS = 10, AUDITED_ONE_IN = 101 };

static connection connections[CONNECTIONS];
static size_t in_flight;

/* Each even account pays the next. */
static int64_t amount_for(uint32_t account) {
    return 1 + account / 2 % FIRST_GOLD;
}

static void take_answer(void *context, const tyd_frame *answer) {
    uint32_t account = answer->request - 1;
    if (answer->status != TYD_OK)
        fprintf(stderr, "account %u: %s\n", account, tyd_status_text(answer->status));
    CHECK(answer->status == TYD_OK);
    tyd_reader body = tyd_reader_of(answer->body);
    if (answer->opcode == OP_BALANCE)
        CHECK(tyd_read_i64(&body) == FIRST_GOLD + (account % 2 ? 1 : -1) * amount_for(account));
    in_flight--;
}

static void await_answers(size_t left) {
    while (in_flight > left)
        CHECK(connections_exchange(connections, CONNECTIONS, take_answer, NULL) == CONNECTIONS);
}

static void ask(operation next) {
    char room[ORDER_SIZE];
    await_answers(IN_FLIGHT - 1);
    connection_queue(&connections[next.from / 2 % CONNECTIONS],
                     (tyd_frame){next.opcode, 0, next.from + 1, operation_body(&next, 0, room)});
    in_flight++;
}

static int64_t peak_resident_bytes(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss * 1024;
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    uint32_t keys = (uint32_t)strtoul(argv[1], NULL, 10), next = 0;
    char folder[PATH_MAX];
    folder_make(folder, NULL);
    tyd_runtime *runtime =
        host_start(2, folder, (tyd_limits){.persistent_actors = strtoll(argv[2], NULL, 10)});
    for (size_t i = 0; i < CONNECTIONS; i++)
        connection_open(&connections[i], port_in(tyd_runtime_address(runtime)));

    tyd_time began_at = clock_monotonic();
    int64_t peak_at_half = 0;
    for (uint32_t part = 1; part <= PARTS; part++) {
        for (; next < keys / PARTS * part; next += 2)
            ask((operation){(uint16_t)(OP_TRANSFER + next / 2 % 3), next, next + 1,
                            .gold = amount_for(next)});
        if (part == PARTS / 2) peak_at_half = peak_resident_bytes();
        printf("%9u keys in %5.1f s: %" PRId64 " loaded, and at most %.1f MiB resident\n", next,
               (double)(clock_monotonic() - began_at) / 1e9,
               host_metric(runtime, "persistent_actors"),
               (double)peak_resident_bytes() / (1 << 20));
        fflush(stdout);
    }
    await_answers(0);
    int64_t growth = peak_resident_bytes() - peak_at_half;

    /* The last accounts are left out, as their gifts may be on their way. */
    for (uint32_t account = 0; account < keys / PARTS * (PARTS - 1); account += AUDITED_ONE_IN)
        ask((operation){OP_BALANCE, .from = account});
    await_answers(0);
    for (size_t i = 0; i < CONNECTIONS; i++) connection_close(&connections[i]);
    host_stop(runtime);
    folder_remove(folder);
    printf("in the second half, memory grew by %.2f bytes a key\n", (double)growth / (keys / 2.0));
    fflush(stdout);
    CHECK(growth <= strtoll(argv[3], NULL, 10) * (keys / 2));
    return 0;
}
