/* Reads, checks and writes. */
#include "store/requests.h"

#include "store/batch.h"

static bool answer(tyd_job *job, tyd_status status, tyd_bytes result) {
    tyd_status copied = tyd_job_reply(job, result);
    job->result.status = status_on_wire(copied == TYD_OK ? status : copied);
    return true;
}

typedef struct {
    struct store *store;
    read_head head;
    tyd_writer result;
    bool is_spoilt;
} reading;

/* The runtime's own scans pass over damage, which would otherwise hold up all that follows it. */
static bool take_entry(void *context, const tyd_entry *entry, bool is_intact) {
    reading *self = context;
    if (!is_intact) {
        store_report_damage(self->store, self->head.space, entry->key);
        self->is_spoilt = self->head.op == TYD_STORE_GET || self->head.space == SPACE_GAME;
        return !self->is_spoilt;
    }
    size_t before = self->result.size;
    result_add(&self->result, entry);
    if (self->result.size <= self->result.room) return --self->head.limit > 0;
    self->result.size = before;
    return false;
}

static bool read_for(struct store *store, tyd_job *job) {
    struct backend *backend = store->backend;
    read_head head = *(const read_head *)(const void *)job->input;
    reading asked = {store, head, .result = tyd_writer_of(store->result, TYD_BODY_MAX)};
    tyd_bytes key = {job->input + sizeof head, head.key_size};
    key_range range = {head.space, key, {job->input + sizeof head + key.size, head.after_size}};
    if (!(head.op == TYD_STORE_GET ? backend->ops->get(backend, head.space, key, take_entry, &asked)
                                   : backend->ops->scan(backend, range, take_entry, &asked)))
        return false;
    if (asked.is_spoilt) return answer(job, TYD_STORE_FAILED, TYD_NO_BODY);
    bool is_missing = head.op == TYD_STORE_GET && asked.result.size == 0;
    return answer(job, is_missing ? TYD_NOT_FOUND : TYD_OK, tyd_written(&asked.result));
}

static bool take_version(void *version, const tyd_entry *found, bool is_intact) {
    *(uint64_t *)version = is_intact ? found->version : 0; /* which no check asks for */
    return false;
}

static bool find_version(struct store *store, const change *check, uint64_t *version) {
    struct backend *backend = store->backend;
    *version = TYD_ABSENT;
    if (check->kind == CHANGE_CHECK_ERA) {
        /* One that is newer than the back end has seen is left to the commit's own comparison. */
        *version = MAX(check->if_version, backend->era);
        return true;
    }
    if (check->kind != CHANGE_CHECK_SCAN)
        return backend->ops->get(backend, check->space, check->key, take_version, version);
    reading again = {store,
                     {TYD_STORE_SCAN, .space = check->space},
                     .result = tyd_writer_of(store->result, TYD_BODY_MAX)};
    if (!backend->ops->scan(backend, scan_check_range(check, &again.head.limit), take_entry,
                            &again))
        return false;
    *version = result_digest(tyd_written(&again.result));
    return true;
}

/* Every check comes before any change, so a conflict leaves nothing to undo. */
static bool write_for(struct store *store, tyd_job *job) {
    struct backend *backend = store->backend;
    const tyd_bytes changes = {job->input, job->input_size};
    change each;
    for (tyd_bytes rest = changes; change_next(&rest, &each);) {
        uint64_t found;
        if (!each.if_version) continue;
        if (!find_version(store, &each, &found)) return false;
        if (found != each.if_version) return answer(job, TYD_CONFLICT, TYD_NO_BODY);
    }
    uint64_t version = store_new_version(store);
    for (tyd_bytes rest = changes; change_next(&rest, &each);) {
        tyd_entry entry = {each.key, each.value, each.version ? each.version : version};
        if (each.kind == TYD_PUT && !backend->ops->put(backend, each.space, &entry)) return false;
        if (each.kind == TYD_DELETE && !backend->ops->erase(backend, each.space, each.key))
            return false;
    }
    char room[INLINE_BODY_MAX];
    tyd_writer result = tyd_writer_of(room, sizeof room);
    result_add(&result, &(tyd_entry){.version = version});
    return answer(job, TYD_OK, tyd_written(&result));
}

void request_announce(struct backend *backend, const tyd_job *job) {
    if (!job->work->is_write) {
        const read_head *head = (const void *)job->input;
        if (head->op == TYD_STORE_GET)
            backend->ops->expect(backend, head->space, tyd_bytes_of(head + 1, head->key_size));
        return;
    }
    change each;
    for (tyd_bytes rest = {job->input, job->input_size}; change_next(&rest, &each);) {
        if (each.if_version && each.kind <= TYD_CHECK)
            backend->ops->expect(backend, each.space, each.key);
    }
}

bool request_carry_out(struct store *store, tyd_job *job) {
    return job->work->is_write ? write_for(store, job) : read_for(store, job);
}
