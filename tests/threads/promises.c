/* Runs the chaos module on real threads, in two runtimes at once, while outside threads post and
 * reload. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "support/chaos.h"

enum { POSTERS = 4, POSTS = 2000, ACTIONS = 40000 };

typedef struct {
    tyd_runtime_def def;
    tyd_runtime *runtime;
    struct chaos chaos;
    _Atomic uint32_t posters;
} trial;

static void *post_many(void *argument) {
    trial *self = argument;
    for (uint32_t post[2] = {self->posters++, 0}; post[1] < POSTS;) {
        tyd_actor anchor = tyd_runtime_find(self->runtime, post[0] % 2 ? "anchor 1" : "anchor 2");
        tyd_status status = tyd_post(self->runtime, anchor, CHAOS_POST, TYD_BODY(post));
        PROMISE(&self->chaos, status == TYD_OK || status == TYD_FULL);
        post[1] += status == TYD_OK;
        if (status == TYD_FULL) sched_yield();
    }
    return NULL;
}

static void *run(void *argument) {
    trial *self = argument;
    struct chaos *chaos = &self->chaos;
    chaos->actions_left = ACTIONS;
    self->def.limits = &chaos_limits;
    self->def.log_level = TYD_LOG_ERROR;
    PROMISE(chaos, tyd_runtime_create(&self->def, &self->runtime, NULL) == TYD_OK);
    chaos_load(self->runtime, chaos);
    PROMISE(chaos, tyd_runtime_start(self->runtime, NULL) == TYD_OK);

    pthread_t posters[POSTERS];
    for (int i = 0; i < POSTERS; i++) pthread_create(&posters[i], NULL, post_many, self);
    for (int i = 0; i < CHAOS_RELOADS_MAX; i++) chaos_reload(self->runtime, chaos);
    for (int i = 0; i < POSTERS; i++) pthread_join(posters[i], NULL);
    while (!chaos_is_over(self->runtime, chaos)) usleep(1000);
    PROMISE(chaos, tyd_runtime_drain_all(self->runtime, TYD_SEC(60)) == TYD_OK);

    PROMISE(chaos, tyd_runtime_stop(self->runtime, NULL) == TYD_OK);
    PROMISE(chaos, chaos->posts == (uint64_t)POSTERS * POSTS);
    chaos_check(self->runtime, chaos);
    printf("%u cores on %s: the promises held\n", self->def.cores,
           tyd_runtime_backend(self->runtime));
    tyd_runtime_destroy(self->runtime);
    return NULL;
}

int main(void) {
    for (uint32_t round = 0; round < 8; round++) {
        uint32_t cores = 1U << round / 2;
        trial trials[2] = {{.def = {.cores = cores}, .chaos.is_wild = round % 2 == 0},
                           {.def = {.cores = cores, .backend = TYD_BACKEND_EPOLL},
                            .chaos.is_wild = round % 2 == 1}};
        pthread_t other;
        pthread_create(&other, NULL, run, &trials[0]);
        run(&trials[1]);
        pthread_join(other, NULL);
    }
    return 0;
}
