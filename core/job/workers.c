/* A job's time away from its core. */
#include "job/workers.h"

static void push(job_stack *stack, tyd_job *job) {
    job->next = atomic_load(stack);
    while (!atomic_compare_exchange_weak(stack, &job->next, job)) continue;
}

tyd_job *job_stack_take_all(job_stack *stack) {
    tyd_job *oldest = NULL;
    for (tyd_job *job = atomic_exchange(stack, NULL), *older; job; job = older) {
        older = job->next;
        job->next = oldest;
        oldest = job;
    }
    return oldest;
}

void workers_init(struct workers *self) {
    sem_init(&self->pending, 0, 0);
    pthread_mutex_init(&self->taking, NULL);
}

void workers_free(struct workers *self) {
    sem_destroy(&self->pending);
    pthread_mutex_destroy(&self->taking);
}

void workers_rouse(struct workers *self) {
    if (self->takes_all &&
        (atomic_load(&self->is_roused) || atomic_exchange(&self->is_roused, true)))
        return;
    sem_post(&self->pending);
}

void workers_note_taking(struct workers *self) {
    atomic_store(&self->is_roused, false);
}

void workers_submit(struct workers *self, tyd_job *job) {
    push(&self->submitted, job);
    workers_rouse(self);
}

tyd_job *workers_take(struct workers *self) {
    pthread_mutex_lock(&self->taking);
    tyd_job *job = self->in_order ? self->in_order : job_stack_take_all(&self->submitted);
    self->in_order = job ? job->next : NULL;
    pthread_mutex_unlock(&self->taking);
    return job;
}

tyd_job *workers_claim_all(struct workers *self) {
    tyd_job *first = job_stack_take_all(&self->submitted);
    for (tyd_job **link = &first, *job; (job = *link);) {
        if (job_claim(job)) {
            link = &job->next;
        } else {
            *link = job->next;
            job_return(job);
        }
    }
    return first;
}

void job_run(tyd_job *job) {
    if (!job_claim(job) || (job->kind == KIND_TIMER && !tyd_job_is_wanted(job))) return;
    job->result.status =
        status_on_wire(job->work->fn(job, tyd_bytes_of(job->input, job->input_size)));
}

void job_return(tyd_job *job) {
    struct shard *home = job->home;
    push(job->returns, job);
    shard_wake(home);
}

tyd_status tyd_job_reply(tyd_job *job, tyd_bytes result) {
    if (!job || !body_is_valid(result)) return TYD_INVALID;
    void *earlier = job->result.size == BODY_IS_OUTSIDE ? job->result.body.outside.data : NULL;
    if (!envelope_fill_off_core(&job->result, result)) return TYD_NO_MEMORY;
    free(earlier);
    return TYD_OK;
}

bool tyd_job_is_wanted(const tyd_job *job) {
    return job && atomic_load(&job->is_wanted);
}

bool tyd_job_is_shutting_down(const tyd_job *job) {
    return job && atomic_load(&job->home->shared->is_shutting_down);
}

void tyd_job_log(tyd_job *job, tyd_log_level level, const char *format, ...) {
    if (!job || !format) return;
    va_list arguments;
    va_start(arguments, format);
    log_source source = {.core = LOG_NO_CORE, .module = job->work->module->name};
    logger_write(&job->home->shared->log, level, source, format, arguments);
    va_end(arguments);
}
