/* Reads, checks and writes, and answers only after the commit. */
#include "store/store_thread.h"

#include "base/clock.h"
#include "base/thread.h"
#include "common/error.h"
#include "store/batch.h"
#include "store/sqlite.h"

/* A transaction takes no more jobs once it has this many bytes of them. */
enum { GROUP_BYTES = 32 << 20 };

/* Longer than a failed save waits, since its retry says more than a small probe can. */
#define PROBE_DELAY TYD_SEC(2)

bool store_init(struct store *self, logger *log, const char *folder) {
    if (folder && strcmp(folder, TYD_IN_MEMORY) == 0) folder = NULL;
    *self = (struct store){log, folder ? strdup(folder) : NULL, .lock = PTHREAD_MUTEX_INITIALIZER};
    workers_init(&self->queue);
    return !folder || self->folder;
}

void store_free(struct store *self) {
    if (self->backend) self->backend->ops->close(self->backend);
    free(self->folder);
    free(self->result);
    workers_free(&self->queue);
}

tyd_status store_open(struct store *self, tyd_error *error) {
    if (!self->result && !(self->result = malloc(TYD_BODY_MAX))) return FAIL_NO_MEMORY(error);
    if (!self->backend) self->backend = sqlite_open(self->folder, error);
    return self->backend ? TYD_OK : TYD_STORE_FAILED;
}

typedef struct {
    request_head head;
    tyd_bytes key;
    tyd_bytes after;
    tyd_writer result;
} reading;

static bool take_entry(void *context, const tyd_entry *entry) {
    reading *self = context;
    tyd_bytes start = {entry->key.data, MIN(entry->key.size, self->key.size)};
    if (keys_compare(self->head.op == TYD_STORE_GET ? entry->key : start, self->key) != 0)
        return false;
    if (keys_compare(entry->key, self->after) == 0) return true;
    size_t before = self->result.size;
    result_add(&self->result, entry);
    if (self->result.size <= self->result.room)
        return self->head.op == TYD_STORE_SCAN && --self->head.count > 0;
    self->result.size = before;
    return false;
}

/* These return false if the back end has failed, and otherwise leave the outcome in the job. */

static bool answer(tyd_job *job, tyd_status status, tyd_bytes result) {
    tyd_status copied = tyd_job_reply(job, result);
    job->result.status = status_on_wire(copied == TYD_OK ? status : copied);
    return true;
}

static bool read_for(struct store *self, tyd_job *job, request_head head, tyd_reader *input) {
    reading asked = {head, .result = tyd_writer_of(self->result, TYD_BODY_MAX)};
    asked.key = tyd_read_bytes(input, head.key_size);
    asked.after = tyd_read_bytes(input, head.after_size);
    tyd_bytes from = keys_compare(asked.after, asked.key) > 0 ? asked.after : asked.key;
    if (!self->backend->ops->scan(self->backend, head.space, from, take_entry, &asked))
        return false;
    bool is_missing = head.op == TYD_STORE_GET && asked.result.size == 0;
    return answer(job, is_missing ? TYD_NOT_FOUND : TYD_OK, tyd_written(&asked.result));
}

static change_head next_change(tyd_reader *input, tyd_entry *entry) {
    change_head head;
    memcpy(&head, input->at, sizeof head);
    tyd_read_bytes(input, sizeof head);
    entry->key = tyd_read_bytes(input, head.key_size);
    entry->value = tyd_read_bytes(input, head.value_size);
    return head;
}

static bool take_version(void *context, const tyd_entry *found) {
    tyd_entry *wanted = context;
    if (keys_compare(found->key, wanted->key) == 0) wanted->version = found->version;
    return false;
}

/* Every check comes before any change, so a conflict leaves nothing to undo. */
static bool write_for(struct backend *backend, tyd_job *job, tyd_reader changes) {
    for (tyd_reader input = changes; input.left > 0;) {
        tyd_entry entry = {.version = TYD_ABSENT};
        change_head change = next_change(&input, &entry);
        if (!change.if_version) continue;
        if (!backend->ops->scan(backend, change.space, entry.key, take_version, &entry))
            return false;
        if (entry.version != change.if_version) return answer(job, TYD_CONFLICT, TYD_NO_BODY);
    }
    uint64_t version = ++backend->last_version;
    for (tyd_reader input = changes; input.left > 0;) {
        tyd_entry entry = {.version = version};
        change_head change = next_change(&input, &entry);
        if (change.kind == TYD_PUT && !backend->ops->put(backend, change.space, &entry))
            return false;
        if (change.kind == TYD_DELETE && !backend->ops->erase(backend, change.space, entry.key))
            return false;
    }
    char room[INLINE_BODY_MAX];
    tyd_writer result = tyd_writer_of(room, sizeof room);
    result_add(&result, &(tyd_entry){.version = version});
    return answer(job, TYD_OK, tyd_written(&result));
}

static request_head head_of(const tyd_job *job) {
    return *(const request_head *)(const void *)job->input;
}

static bool carry_out(struct store *self, tyd_job *job) {
    tyd_reader input = tyd_reader_of(
        tyd_bytes_of(job->input + sizeof(request_head), job->input_size - sizeof(request_head)));
    return job->work->is_write ? write_for(self->backend, job, input)
                               : read_for(self, job, head_of(job), &input);
}

/* From `first` up to `end`. */
static bool transact(struct store *self, tyd_job *first, const tyd_job *end, bool writes,
                     tyd_error *fault) {
    if (self->planted == TYD_SIM_STORE_DOWN || (self->planted == TYD_SIM_STORE_FULL && writes)) {
        error_write(fault, "the simulated store is %s",
                    self->planted == TYD_SIM_STORE_FULL ? "full" : "down");
        return false;
    }
    if (store_open(self, fault) != TYD_OK) return false;
    struct backend *backend = self->backend;
    bool is_done = backend->ops->begin(backend, writes);
    if (!first) backend->last_version++; /* a probe must have something to commit */
    for (tyd_job *job = first; job != end && is_done; job = job->next)
        is_done = carry_out(self, job);
    if (is_done && backend->ops->commit(backend)) return true;
    *fault = backend->fault;
    backend->ops->roll_back(backend);
    return false;
}

/* A read that works says nothing of writes that have failed. */
static void note_health(struct store *self, const tyd_error *fault, bool writes) {
    bool is_well = !fault->message[0];
    if (strcmp(fault->message, self->fault.message) == 0 ||
        (is_well && self->failed_to_write && !writes))
        return;
    logger_print(self->log, logger_write, is_well ? TYD_LOG_WARNING : TYD_LOG_ERROR, LOG_NO_CORE,
                 "%s", is_well ? "the store works again" : fault->message);
    pthread_mutex_lock(&self->lock);
    self->fault = *fault;
    self->failed_to_write = !is_well && writes;
    pthread_mutex_unlock(&self->lock);
}

/* If the group fails, its reads are tried alone. Its writes are not: they may be on the disk. */
static void serve_group(struct store *self, tyd_job *first, const tyd_job *end, bool writes) {
    tyd_error fault = {""};
    bool is_done = transact(self, first, end, writes, &fault);
    note_health(self, &fault, writes);
    for (tyd_job *job = first, *next; job != end; job = next) {
        next = job->next;
        if (!is_done &&
            (job->work->is_write || !self->backend || !transact(self, job, next, false, &fault)))
            answer(job, TYD_STORE_FAILED, TYD_NO_BODY);
        job_return(job);
    }
}

void store_serve(struct store *self, tyd_job *jobs) {
    while (jobs) {
        tyd_job *first = jobs;
        bool writes = false;
        for (size_t bytes = 0; jobs && bytes < GROUP_BYTES; jobs = jobs->next) {
            bytes += jobs->input_size;
            writes |= jobs->work->is_write;
        }
        self->has_tried_to_write |= writes;
        serve_group(self, first, jobs, writes);
    }
}

/* A server that is not ready gets no clients, so it must see for itself that its store is well. It
 * probes with a write that changes no entry. */
static void wait_for_jobs(struct store *self, tyd_time *probe_at) {
    sem_t *pending = &self->queue.pending;
    if (!self->fault.message[0]) {
        *probe_at = TYD_FOREVER;
        semaphore_wait(pending);
        return;
    }
    *probe_at = MIN(*probe_at, clock_monotonic() + PROBE_DELAY);
    if (semaphore_wait_until(pending, *probe_at) && clock_monotonic() < *probe_at) return;
    *probe_at = TYD_FOREVER;
    if (!self->has_tried_to_write) serve_group(self, NULL, NULL, true);
    self->has_tried_to_write = false;
}

/* The semaphore is posted for each job, and one turn takes them all, so many turns find none. */
static void *run(void *argument) {
    struct store *self = argument;
    for (tyd_time probe_at = TYD_FOREVER; !atomic_load(&self->may_end);) {
        wait_for_jobs(self, &probe_at);
        store_serve(self, workers_claim_all(&self->queue));
    }
    return NULL;
}

int store_start(struct store *self) {
    int failure = thread_start(&self->thread, "tyd-store", run, self);
    self->has_thread = !failure;
    return failure;
}

bool store_join(struct store *self, tyd_time deadline) {
    atomic_store(&self->may_end, true);
    sem_post(&self->queue.pending);
    return !self->has_thread || thread_join(self->thread, deadline);
}
