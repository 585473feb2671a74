/* Plays a client in the simulator, in virtual time. The argument is the module's file. */
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/body.h>
#include <tickyard/sim.h>

enum { OP_SURVEY = 1000, TOO_TIRED = TYD_FIRST_GAME_STATUS };

static tyd_error error;

#define EXPECT(condition) expect((condition), #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "test.c:%d: expected %s\n%s\n", line, condition, error.message);
    exit(EXIT_FAILURE);
}

static tyd_frame ask(tyd_sim *sim, tyd_sim_client *client, uint16_t opcode) {
    tyd_frame frame = {.opcode = opcode, .request = 1};
    EXPECT(tyd_sim_send(client, frame) == TYD_OK);
    tyd_sim_advance(sim, TYD_MS(1));
    EXPECT(tyd_sim_receive(client, &frame) == TYD_OK);
    return frame;
}

static uint32_t stamina_in(tyd_frame reply) {
    tyd_reader body = tyd_reader_of(reply.body);
    uint32_t stamina = tyd_read_u32(&body);
    EXPECT(reply.status == TYD_OK && tyd_reader_finish(&body) == TYD_OK);
    return stamina;
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    tyd_sim *sim;
    EXPECT(tyd_sim_create(&(tyd_sim_def){.cores = 2}, &sim, &error) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    EXPECT(tyd_runtime_load(runtime, &(tyd_load_def){.path = argv[1]}, &error) == TYD_OK);
    EXPECT(tyd_runtime_start(runtime, &error) == TYD_OK);
    tyd_sim_client *client;
    EXPECT(tyd_sim_connect(sim, &client) == TYD_OK);

    for (uint32_t surveys = 1; surveys <= 10; surveys++)
        EXPECT(stamina_in(ask(sim, client, OP_SURVEY)) == 100 - 10 * surveys);
    EXPECT(ask(sim, client, OP_SURVEY).status == TOO_TIRED);

    tyd_sim_advance(sim, TYD_SEC(30));
    EXPECT(stamina_in(ask(sim, client, OP_SURVEY)) == 20);

    tyd_sim_destroy(sim);
    return EXIT_SUCCESS;
}
