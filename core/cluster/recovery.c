/* Scans the stored mail, and lets go of members that have had no decision. */
#include "cluster/recovery.h"

#include "cluster/buckets.h"
#include "job/jobs.h"
#include "persist/mail_recovery.h"
#include "persist/members.h"
#include "scheduler/delivery.h"
#include "store/batch.h"

enum { PAGE_ENTRIES = 1024 };

#define RETRY_DELAY TYD_MS(250)
#define LOOK_DELAY TYD_MS(100)

static void ask_for_page(struct shard *shard, tyd_bytes after);

static void end_scan(struct shard *shard, bool is_whole) {
    struct border *self = shard->border;
    self->tenure.is_scanning = false;
    self->tenure.wants_scan |= !is_whole;
    buffer_clear(&self->scan.due, &shard->heap);
    self->scan = (struct mail_scan){.at = shard_now(shard) + (is_whole ? 0 : RETRY_DELAY)};
    if (self->tenure.wants_scan) return;
    struct envelope_list later = envelopes_cut(&self->tenure.later_mail, NULL);
    while (later.first) deliver_or_return(shard, envelopes_take(&later));
}

/* TYD_NOT_FOUND if none of them was due. */
static tyd_status deliver_all(struct shard *shard, tyd_bytes entries) {
    tyd_status status = TYD_NOT_FOUND;
    shard->border->is_letting_in = true; /* what waits would be dropped as stale, and found again */
    for (tyd_entry entry; status != TYD_NO_MEMORY && tyd_store_next(&entries, &entry);) {
        tyd_status own = mail_take_stored(shard, &entry);
        if (own == TYD_OK || own == TYD_NO_MEMORY) status = own;
    }
    LIST_FOR_EACH (each, &shard->border->closing, struct bucket, in_closing) {
        /* Nothing may overtake what has waited for an actor that has now started again. */
        if (status == TYD_OK) buckets_release(shard, (uint32_t)(each - shard->border->buckets));
    }
    shard->border->is_letting_in = false;
    return status;
}

static tyd_status keep_due(struct shard *shard, tyd_bytes entries) {
    tyd_bytes rest = entries;
    for (tyd_entry entry; tyd_store_next(&rest, &entry); entries = rest) {
        entries.size -= rest.size;
        if (mail_is_due(shard, &entry) &&
            !buffer_append(&shard->border->scan.due, &shard->heap, entries))
            return TYD_NO_MEMORY;
    }
    return TYD_OK;
}

/* Commits come between pages, so a later page may have mail whose forerunner an earlier one lacked.
 * What they have is delivered only once two passes in a row agree on it. */
static void end_pass(struct shard *shard) {
    struct mail_scan *scan = &shard->border->scan;
    size_t size = buffer_size(&scan->due);
    if (size == 0 || size == scan->due_before) {
        end_scan(shard, deliver_all(shard, buffer_bytes(&scan->due)) != TYD_NO_MEMORY);
        return;
    }
    scan->due_before = size;
    buffer_clear(&scan->due, &shard->heap);
    ask_for_page(shard, TYD_NO_BODY);
}

static void take_page(struct shard *shard, const tyd_job *job) {
    struct border *self = shard->border;
    tyd_bytes page = envelope_body(&job->result), last = TYD_NO_BODY;
    tyd_status status = job->result.status;
    if (status == TYD_OK)
        status = (self->scan.is_on_first_page ? deliver_all : keep_due)(shard, page);
    if (status == TYD_OK && self->scan.is_on_first_page) self->scan.due_before = 0;
    mail_forget_handled(shard);
    for (tyd_entry entry; tyd_store_next(&page, &entry);) last = entry.key;
    bool is_sound = job->result.status == TYD_OK && status != TYD_NO_MEMORY;
    if (!is_sound || self->tenure.scanned_view != self->view.version) {
        end_scan(shard, is_sound); /* a new view wants another */
    } else if (last.size > 0) {
        ask_for_page(shard, last);
    } else {
        end_pass(shard);
    }
}

static void ask_for_page(struct shard *shard, tyd_bytes after) {
    tyd_job *job = request_to_scan(shard, (key_range){SPACE_MAIL, .after = after}, PAGE_ENTRIES);
    if (!job) {
        end_scan(shard, false);
        return;
    }
    shard->border->scan.is_on_first_page = after.size == 0;
    job->on_return = take_page;
    job_queue(shard, job);
}

/* Its decision is usually a moment away, even in a new era. A transaction whose nodes are all well
 * gets long, as it runs again afterwards. */
static tyd_duration patience_for(const struct shard *shard, const struct record *member) {
    const struct border *self = shard->border;
    uint64_t caller = actor_extras(shard, member->actor)->joined_by;
    const struct peer *peer =
        id_is_far(shard->shared, caller) ? cluster_peer(self->cluster, id_node(caller)) : NULL;
    bool is_cut_off =
        id_is_far(shard->shared, caller) && (!peer || atomic_load(&peer->is_unreachable));
    tyd_duration term = shard_limits(shard)->lease;
    if (is_cut_off) return 0;
    return member->joined_era < self->tenure.era ? term / 3 : 5 * term;
}

static void give_up_overdue(struct shard *shard) {
    struct border *self = shard->border;
    self->members_at = shard_now(shard) + LOOK_DELAY;
    LIST_FOR_EACH (each, &self->tenure.far_members, struct record, in_far_members) {
        tyd_duration waited = shard_now(shard) - each->joined_at;
        if (waited < LOOK_DELAY) return;
        if (waited < patience_for(shard, each) || !actor_extras(shard, each->actor)->is_paused)
            continue;
        if (each->joined_era < self->tenure.era) {
            member_give_up(shard, each);
        } else {
            cluster_want_new_era(self->cluster);
        }
    }
}

static tyd_time scan_deadline(const struct shard *shard) {
    const struct border *self = shard->border;
    bool is_due = self->tenure.wants_scan && !self->tenure.is_scanning &&
                  self->tenure.view >= self->tenure.awaited_view;
    return is_due && shard->phase < PHASE_STOP_PERSISTENT ? self->scan.at : TYD_FOREVER;
}

static tyd_time members_deadline(const struct border *self) {
    return list_is_empty(&self->tenure.far_members) ? TYD_FOREVER : self->members_at;
}

void recovery_serve(struct shard *shard) {
    struct border *self = shard->border;
    if (members_deadline(self) <= shard_now(shard)) give_up_overdue(shard);
    if (scan_deadline(shard) > shard_now(shard)) return;
    self->tenure.wants_scan = false;
    self->tenure.is_scanning = true;
    self->tenure.scanned_view = self->view.version;
    ask_for_page(shard, TYD_NO_BODY);
}

tyd_time recovery_deadline(const struct shard *shard) {
    return MIN(scan_deadline(shard), members_deadline(shard->border));
}
