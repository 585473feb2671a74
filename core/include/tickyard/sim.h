/* The simulator: the real runtime with all its cores on the calling thread, in virtual time. The
 * same seed and the same calls always give the same run. Use a simulation from one thread. */
#ifndef TICKYARD_SIM_H
#define TICKYARD_SIM_H

#include <tickyard/runtime.h>

typedef struct tyd_sim tyd_sim;
typedef struct tyd_sim_client tyd_sim_client;

typedef struct tyd_sim_cluster tyd_sim_cluster;

typedef struct tyd_sim_def {
    uint64_t seed;  /* decides the order of the cores' steps, where bytes are cut, and tyd_random */
    uint32_t cores; /* default 1 */
    tyd_log_level log_level;
    const tyd_limits *limits;
    tyd_duration stalls; /* cores and rings freeze at random for up to this long; default: never */
    const char *data;    /* the store's folder, for a later simulation; default: memory */
    tyd_sim_cluster *cluster; /* makes it a node, at that one's time, and with its store */
} tyd_sim_def;

/* Makes a simulation at time 0, which the caller destroys. The errors of tyd_runtime_create. */
TYD_API tyd_status tyd_sim_create(const tyd_sim_def *def, tyd_sim **sim, tyd_error *error);

/* Stops the runtime, and frees it and every client. NULL is allowed. */
TYD_API void tyd_sim_destroy(tyd_sim *sim);

/* The runtime to load modules into, start, post to, read and stop. The simulation owns it. */
TYD_API tyd_runtime *tyd_sim_runtime(tyd_sim *sim);

/* Runs everything that happens up to `duration` from now, that instant included. Work takes no
 * virtual time, unless it goes on for thousands of steps with no pause. Not from a handler. */
TYD_API void tyd_sim_advance(tyd_sim *sim, tyd_duration duration);

TYD_API tyd_time tyd_sim_now(const tyd_sim *sim);

/* Moves the clock with no core running: a pause of the whole process, or from a handler, the time
 * that it takes. From a work function it holds up only that worker. */
TYD_API void tyd_sim_spend(tyd_sim *sim, tyd_duration duration);

/* Midnight UTC on 1 January 2030. */
#define TYD_SIM_FIRST_WALL_TIME TYD_SEC(1893456000)

/* Makes the wall clock jump. It starts at that time. */
TYD_API void tyd_sim_set_wall_time(tyd_sim *sim, tyd_wall_time time);

/* Freezes one core, while the others go on. TYD_INVALID for an unknown core. */
TYD_API tyd_status tyd_sim_stall(tyd_sim *sim, uint32_t core, tyd_duration duration);

typedef enum tyd_sim_store_fault {
    TYD_SIM_STORE_SOUND = 0,
    TYD_SIM_STORE_FULL, /* writes fail */
    TYD_SIM_STORE_DOWN, /* reads too. To lose what a crash would, set this and then destroy */
} tyd_sim_store_fault;

/* From now on the store has this fault, and takes this long over each group of requests. */
TYD_API void tyd_sim_set_store(tyd_sim *sim, tyd_sim_store_fault fault, tyd_duration latency);

/* A database and a network for several simulations, which then share one clock: whatever lets time
 * pass in one runs them all. `data` is as a simulation's. Destroy its nodes first; NULL is allowed.
 * A node's start and stop join and leave it, and TYD_SIM_STORE_DOWN cuts one off from its database.
 */
TYD_API tyd_status tyd_sim_cluster_create(uint64_t seed, const char *data,
                                          tyd_sim_cluster **cluster, tyd_error *error);
TYD_API void tyd_sim_cluster_destroy(tyd_sim_cluster *cluster);

/* From now on each packet takes up to `delay`, so some overtake others. The share `loss` of them is
 * lost, and of commits, the same share lose their connection before or after they take effect. */
TYD_API void tyd_sim_set_network(tyd_sim_cluster *cluster, double loss, tyd_duration delay);

/* The next three are for nodes alone, and give TYD_INVALID for anything else. */

/* Loses all packets from one node to another, or does so no more. NULL stands for all nodes. */
TYD_API tyd_status tyd_sim_cut(tyd_sim *from, tyd_sim *to, bool is_cut);

/* Freezes a whole node while the others go on, as SIGSTOP does. */
TYD_API tyd_status tyd_sim_pause(tyd_sim *node, tyd_duration duration);

/* Ends a node as kill -9 does. Its clients find their connections closed. Only destroy is left,
 * and no stop hook runs to free what game code has allocated. */
TYD_API tyd_status tyd_sim_crash(tyd_sim *node);

/* A hash of every step so far: its core, its time, and the work that it did. */
TYD_API uint64_t tyd_sim_trace(const tyd_sim *sim);

/* As fixed as the wire format is. */
typedef struct tyd_frame {
    uint16_t opcode;
    uint16_t status;
    uint32_t request; /* 0 wants no reply, and marks a push */
    tyd_bytes body;
} tyd_frame;

/* Connects a pretend client, which lasts as long as the simulation. Like everything that a client
 * does, the server sees it in the next tyd_sim_advance. TYD_NO_MEMORY. */
TYD_API tyd_status tyd_sim_connect(tyd_sim *sim, tyd_sim_client **client);

/* Each copies what it sends: a frame, or raw bytes. TYD_STOPPED if either side has closed,
 * TYD_INVALID, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_sim_send(tyd_sim_client *client, tyd_frame frame);
TYD_API tyd_status tyd_sim_write(tyd_sim_client *client, tyd_bytes bytes);

/* Takes the next whole frame that has arrived. Its body is valid until the next call for this
 * client. TYD_NOT_FOUND if there is none yet, TYD_STOPPED if the server has closed the connection.
 * A client that never calls this leaves its replies unread, as a real one would. */
TYD_API tyd_status tyd_sim_receive(tyd_sim_client *client, tyd_frame *frame);

/* Shuts down the client's sending side; it still gets what it is owed. */
TYD_API void tyd_sim_finish(tyd_sim_client *client);

/* Drops the connection at once. */
TYD_API void tyd_sim_disconnect(tyd_sim_client *client);

#endif
