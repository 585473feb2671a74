/* Plays a client in the simulator, in virtual time. The argument is the module's file. */
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/sim.h>

#include "protocol.tyd.h"

static tyd_sim *sim;
static tyd_sim_client *client;
static tyd_error error;

#define EXPECT(condition) expect((condition), #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "test.c:%d: expected %s\n%s\n", line, condition, error.message);
    exit(EXIT_FAILURE);
}

/* CMakeLists.txt removes the store's folder before each run. */
static void start_server(const char *module) {
    EXPECT(tyd_sim_create(&(tyd_sim_def){.cores = 2, .data = "test-data"}, &sim, &error) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    EXPECT(tyd_runtime_load(runtime, &(tyd_load_def){.path = module}, &error) == TYD_OK);
    EXPECT(tyd_runtime_start(runtime, &error) == TYD_OK);
}

static tyd_frame ask(uint16_t opcode, tyd_bytes body) {
    tyd_frame frame = {.opcode = opcode, .request = 1, .body = body};
    EXPECT(tyd_sim_send(client, frame) == TYD_OK);
    tyd_sim_advance(sim, TYD_MS(100));
    EXPECT(tyd_sim_receive(client, &frame) == TYD_OK);
    return frame;
}

static tyd_status connect_as(char *name) {
    EXPECT(tyd_sim_connect(sim, &client) == TYD_OK);
    Choice choice = CHOICE__INIT;
    choice.name = name;
    uint8_t body[100];
    EXPECT(choice__get_packed_size(&choice) <= sizeof body);
    return ask(CAMP_CHOOSE_OPCODE, tyd_bytes_of(body, choice__pack(&choice, body))).status;
}

static tyd_frame survey(void) {
    return ask(CAMP_SURVEY_OPCODE, TYD_NO_BODY);
}

static uint32_t stamina_in(tyd_frame reply) {
    Report *report = report__unpack(NULL, reply.body.size, reply.body.data);
    EXPECT(reply.status == TYD_OK && report);
    uint32_t stamina = report->stamina;
    report__free_unpacked(report, NULL);
    return stamina;
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    start_server(argv[1]);
    EXPECT(connect_as("") == REFUSAL__BAD_NAME);
    EXPECT(survey().status == TYD_NOT_BOUND);
    EXPECT(connect_as("ann") == TYD_OK);
    for (uint32_t surveys = 1; surveys <= 10; surveys++)
        EXPECT(stamina_in(survey()) == 100 - 10 * surveys);

    /* Her stamina and her timer outlast a restart. */
    tyd_sim_destroy(sim);
    start_server(argv[1]);
    EXPECT(connect_as("ann") == TYD_OK);
    EXPECT(survey().status == REFUSAL__TOO_TIRED);
    tyd_sim_advance(sim, TYD_SEC(90));
    EXPECT(connect_as("ann") == TYD_OK);
    EXPECT(stamina_in(survey()) == 90);

    tyd_sim_destroy(sim);
    return EXIT_SUCCESS;
}
