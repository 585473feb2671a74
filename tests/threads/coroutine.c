/* The switch between stacks keeps every kind of value. It needs only libc, so that it can be built
 * for another CPU and run under an emulator. */
#include "base/coroutine.h"

#include <execinfo.h>
#include <stdalign.h>
#include <stdio.h>

enum { RUNNERS = 20, LAPS = 1000, DEPTH = 5 };

typedef struct {
    coroutine coroutine;
    uint64_t seed;
    double result;
    bool is_done;
} runner;

/* It has more live values than either CPU has registers that a call keeps. With no coroutine to
 * yield from, it gives the right answer. */
static NOINLINE double churn(coroutine *own, uint64_t seed, int depth) {
    alignas(16) volatile char aligned[16] = {0};
    CHECK((uintptr_t)aligned % 16 == 0);
    uint64_t a = seed, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11;
    double p = 1, q = 2, r = 3, s = 4, t = 5, u = 6, v = 7, w = 8, x = 9;
    for (int lap = 0; lap < LAPS; lap++) {
        a += k, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i, k += j;
        p += (double)(a % 7), q += p, r += q, s -= p, t += s, u -= q, v += t, w += u, x += w;
        if (own) coroutine_yield(own);
    }
    double rest = depth > 0 ? churn(own, k, depth - 1) : 0;
    return rest + (double)((a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k) % 1000) + r + v + x;
}

static void run(coroutine *own) {
    runner *self = CONTAINER_OF(own, runner, coroutine);
    void *frames[16];
    CHECK(backtrace(frames, 16) < 16); /* the walk ends at the stack's first function */
    self->result = churn(own, self->seed, DEPTH);
    self->is_done = true;
    for (;;) coroutine_yield(own);
}

int main(void) {
    static runner runners[RUNNERS];
    for (size_t i = 0; i < RUNNERS; i++) {
        runners[i].seed = i;
        CHECK(coroutine_init(&runners[i].coroutine, 64 << 10, i, run));
    }
    while (!runners[0].is_done) {
        for (size_t i = 0; i < RUNNERS; i++) coroutine_resume(&runners[i].coroutine);
    }
    for (size_t i = 0; i < RUNNERS; i++) {
        CHECK(runners[i].is_done && runners[i].result == churn(NULL, i, DEPTH));
        coroutine_free(&runners[i].coroutine);
    }
    puts("the switch kept every value");
    return 0;
}
