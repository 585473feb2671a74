/* Finds warnings in the server's state, and in how its counters have changed over the last minute.
 */
#include "api/warnings.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/counter_words.h"
#include "base/clock.h"
#include "exchange.h"

enum { RECENT_SAMPLES = 60, LATENESS_SAMPLES = 10, DURABLE_SAMPLES = 300 };
enum { MESSAGE_SIZE = 800, LINKS_NAMED = 5, NO_CORE = -1 };

#define LATE TYD_MS(50)
#define GRAVE_BACKLOG TYD_SEC(30)
#define RELOAD_MEMORY TYD_SEC(300)

typedef struct {
    tyd_runtime *runtime;
    const history *past;
    const sample *minute_ago; /* or NULL in the first minute */
    json array;
    int errors; /* which come first in it */
} review;

static TYD_PRINTF(6, 7) void warn(review *self, const char *kind, const char *severity,
                                  int64_t core, uint64_t actor, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    json item = json_object(self->array, NULL);
    json_string(item, "kind", kind);
    json_string(item, "severity", severity);
    json_string(item, "message", message);
    json_optional_integer(item, "core", core);
    json_id(item, "actor", actor);
    if (item.node && strcmp(severity, "error") == 0)
        cJSON_InsertItemInArray(self->array.node, self->errors++,
                                cJSON_DetachItemViaPointer(self->array.node, item.node));
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    char text[sizeof "9223372036854775807 min"];
} duration_text;

static duration_text duration_text_of(tyd_duration duration) {
    int64_t seconds = duration / TYD_SEC(1), unit = seconds < 180 ? 1 : seconds < 10800 ? 60 : 3600;
    duration_text self;
    snprintf(self.text, sizeof self.text, "%" PRId64 " %s", seconds / unit,
             unit == 1    ? "s"
             : unit == 60 ? "min"
                          : "h");
    return self;
}

/* For a cause, which is not empty. A library's may end as a sentence already. */
static const char *full_stop(const char *cause) {
    return strchr(".?", cause[strlen(cause) - 1]) ? "" : ".";
}

static void check_stuck(review *self, uint32_t core) {
    tyd_stuck stuck;
    if (tyd_stuck_read(self->runtime, core, &stuck) != TYD_OK) return;
    char opcode[sizeof "opcode 18446744073709551615"];
    snprintf(opcode, sizeof opcode, "opcode %" PRIu64, stuck.opcode);
    warn(self, "stuck", "error", core, stuck.actor.bits,
         "Core %u is stuck: %s of %s%sin module %s has not returned for over %.1f s.", core,
         stuck.hook[0] ? stuck.hook : opcode, stuck.actor_type, stuck.actor_type[0] ? " " : "",
         stuck.module, (double)stuck.duration / 1e9);
}

static void check_mailboxes(review *self, uint32_t core) {
    core_row row = tyd_monitor_core(self->runtime, core);
    const char *type = row.crowded_type;
    uint64_t actor = row.crowded_actor, parked = core_metric(self->runtime, core, "mailbox_parked");
    uint64_t refused = core_metric(self->runtime, core, "undelivered_full") -
                       (self->minute_ago ? self->minute_ago->cores[core].refused : 0);
    if (type && refused > 0) {
        warn(self, "mailbox_full", "error", core, actor,
             "Core %u refused %s message%s in the last minute for want of room. The last "
             "full mailbox was that of %s %" PRIu64 ".",
             core, count_text_of(refused).text, plural(refused), type, actor);
    } else if (type && parked > 0) {
        warn(self, "mailbox_full", "warning", core, actor,
             "On core %u, senders are held up by the crowded mailbox of %s %" PRIu64 ".", core,
             type, actor);
    }
}

/* Events and timers' firings take no place in a mailbox, so they alone may be what is waiting. */
static void check_backlog(review *self, uint32_t core) {
    const sample *latest = history_at(self->past, 0);
    const backlog_row *row = latest ? &latest->cores[core].backlog : NULL;
    if (!row || row->actors == 0) return;
    char fill[MESSAGE_SIZE / 4] = "its oldest event or timer", others[MESSAGE_SIZE / 4] = "";
    if (row->depth > 0)
        snprintf(fill, sizeof fill, "its mailbox holds %s of %s messages, and the oldest",
                 count_text_of(row->depth).text, count_text_of(row->mailbox).text);
    if (row->actors > 1)
        snprintf(others, sizeof others, " On core %u, %s more %s behind too.", core,
                 count_text_of(row->actors - 1).text, row->actors == 2 ? "actor is" : "actors are");
    warn(self, "backlog", row->oldest >= GRAVE_BACKLOG ? "error" : "warning", core, row->actor,
         "Actor %" PRIu64 ", of type %s, is falling behind: %s has waited %s.%s", row->actor,
         row->type, fill, duration_text_of(row->oldest).text, others);
}

static void check_lateness(review *self, uint32_t core) {
    uint64_t worst = 0;
    for (size_t age = 0; age < LATENESS_SAMPLES && history_at(self->past, age); age++)
        worst = MAX(worst, history_at(self->past, age)->cores[core].lateness_p99);
    if (worst < (uint64_t)LATE) return;
    warn(self, "late_timers", "warning", core, 0,
         "Timers on core %u have been up to %.0f ms late in the last %d s.", core,
         (double)worst / 1e6, LATENESS_SAMPLES);
}

static void check_store(review *self, tyd_error fault) {
    if (!fault.message[0]) return;
    int64_t unsaved;
    tyd_metric_read(self->runtime, TYD_ALL_CORES, "unsaved", &unsaved);
    char stake[MESSAGE_SIZE] = "";
    if (unsaved > 0)
        snprintf(stake, sizeof stake,
                 " The changes of %" PRId64 " actor%s are only in memory, and are tried again each "
                 "second. Answers and messages that follow from them are held back.",
                 unsaved, plural((uint64_t)unsaved));
    warn(self, "store", "error", NO_CORE, 0, "The store is failing: %s%s%s", fault.message,
         full_stop(fault.message), stake);
}

/* In one warning, since without NATS every link is down. One that is starting has none yet. */
static void check_links(review *self) {
    char names[LINKS_NAMED * (sizeof(node_text) + 2)] = "";
    size_t down = 0;
    tyd_node_info each;
    for (size_t i = 0; tyd_node_read(self->runtime, i, &each) == TYD_OK; i++) {
        if (each.is_reachable || each.state == TYD_NODE_STARTING || ++down > LINKS_NAMED) continue;
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", names[0] ? ", " : "",
                 node_title(self->runtime, each.number).text);
    }
    if (down > 0)
        warn(self, "link", "error", NO_CORE, 0,
             "The link%s down to %s%s. Requests for what is there end with an error.",
             down == 1 ? " is" : "s are", names, down > LINKS_NAMED ? ", and more" : "");
}

static void check_cluster(review *self, const tyd_cluster_info *node) {
    if (node->is_expelled) {
        warn(self, "expelled", "error", NO_CORE, 0,
             "This node is out of the cluster, and must start again. The log says why.");
        return;
    }
    if (node->is_suspended)
        warn(self, "suspended", "error", NO_CORE, 0,
             "This node is suspended: its lease has run out, so it runs no game code until that "
             "is renewed.");
    if (node->database_fault.message[0])
        warn(self, "database", "error", NO_CORE, 0,
             "PostgreSQL is away, so the lease is not renewed: %s%s", node->database_fault.message,
             full_stop(node->database_fault.message));
    if (node->nats_fault.message[0])
        warn(self, "nats", "error", NO_CORE, 0,
             "NATS is away, so nothing reaches the other nodes: %s%s", node->nats_fault.message,
             full_stop(node->nats_fault.message));
    /* Without the database, a node confirms nothing that it is sent. */
    if (!node->database_fault.message[0]) check_links(self);
}

static void check_mail(review *self) {
    int64_t stuck;
    tyd_metric_read(self->runtime, TYD_ALL_CORES, "mail_stuck", &stuck);
    if (stuck > 0)
        warn(self, "mail_stuck", "warning", NO_CORE, 0,
             "%" PRId64 " message%s between persistent actors could not be handled, and will be "
             "tried again. The log gives the cause.",
             stuck, plural((uint64_t)stuck));
}

static void check_certificates(review *self) {
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(self->runtime, i, &each) == TYD_OK; i++) {
        if (!each.tls_warning.message[0]) continue;
        bool has_expired = each.tls_expires_at <= clock_read(CLOCK_REALTIME);
        warn(self, "certificate", has_expired ? "error" : "warning", NO_CORE, 0,
             "On %s, %s. Replace it, and run: tickyard ctl reload-certificates", each.address,
             each.tls_warning.message);
    }
}

/* A timer that keeps failing comes only every 256 s, so a minute would mostly miss it. */
static void check_durable_timers(review *self) {
    static const char name[] = "durable_timers_failed";
    size_t index = 0;
    while (strcmp(tyd_metric_at(index)->name, name) != 0) index++;
    const sample *earlier = history_at(self->past, DURABLE_SAMPLES);
    int64_t count;
    tyd_metric_read(self->runtime, TYD_ALL_CORES, name, &count);
    count -= earlier ? earlier->totals[index] : 0;
    if (count > 0)
        warn(self, "durable_timers", "warning", NO_CORE, 0,
             "Durable timers failed %s%s in the last 5 minutes. Each is "
             "tried again until it succeeds. The log names the timer and its actor.",
             count == 1 ? "once" : count_text_of((uint64_t)count).text, count == 1 ? "" : " times");
}

/* One that has left nothing behind to mend is told only for a while. The status needs no token on
 * loopback, so the fault is left to the list of modules. */
static void check_reload(void *context, const void *row) {
    review *self = context;
    const reload_note *note = row;
    bool lasts = note->outcome == RELOAD_FAILED && note->kind != RELOAD_OF_STRANGER;
    tyd_duration age = MAX(clock_read(CLOCK_REALTIME) - note->at, 0);
    if (note->outcome == RELOAD_DONE || (!lasts && age > RELOAD_MEMORY)) return;
    const char *name = note->name;
    if (note->outcome == RELOAD_DONE_IN_PART) {
        warn(self, "reload", "warning", NO_CORE, 0,
             "The module %s was reloaded %s ago, but not every actor took the new code.", name,
             duration_text_of(age).text);
    } else if (note->kind == RELOAD_OF_STRANGER) {
        warn(self, "reload", "warning", NO_CORE, 0, "A module failed to load %s ago.",
             duration_text_of(age).text);
    } else {
        warn(self, "reload", "warning", NO_CORE, 0,
             "A reload of the %s%s failed %s ago, so the earlier version is still in use.",
             note->kind == RELOAD_OF_MODULE        ? "module "
             : note->kind == RELOAD_OF_CERTIFICATE ? "certificate "
                                                   : "",
             name, duration_text_of(age).text);
    }
}

static void check_counter(review *self, size_t index) {
    const char *name = tyd_metric_at(index)->name, *kind = counter_warning_kind(name);
    if (!kind) return;
    int64_t count;
    tyd_metric_read(self->runtime, TYD_ALL_CORES, name, &count);
    count -= self->minute_ago ? self->minute_ago->totals[index] : 0;
    if (count <= 0) return;
    char sentence[MESSAGE_SIZE];
    counter_describe(name, (uint64_t)count, sentence, sizeof sentence);
    warn(self, kind, "warning", NO_CORE, 0, "%s", sentence);
}

void warnings_write(tyd_console *console, json status) {
    json array = json_array(status, "warnings");
    static void (*const checks[])(review *, uint32_t) = {check_stuck, check_mailboxes,
                                                         check_backlog, check_lateness};
    pthread_mutex_lock(&console->history.lock);
    review self = {console->runtime, &console->history,
                   history_at(&console->history, RECENT_SAMPLES), .array = array};
    tyd_cluster_info node = {0};
    if (tyd_cluster_read(self.runtime, &node) == TYD_OK) check_cluster(&self, &node);
    check_store(&self, tyd_monitor_server(console->runtime).store_fault);
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        for (uint32_t core = 0; core < tyd_runtime_core_count(self.runtime); core++)
            checks[i](&self, core);
    }
    if (node.state == TYD_NODE_DRAINING)
        warn(&self, "draining", "warning", NO_CORE, 0,
             "This node is draining: it hands its keys, services and clients to the others, and "
             "takes no more until it is started again.");
    check_durable_timers(&self);
    check_mail(&self);
    check_certificates(&self);
    uint64_t reloads = tyd_monitor_reloads(self.runtime, (row_sink){check_reload, &self});
    for (size_t i = 0; i < METRIC_COUNT; i++) check_counter(&self, i);
    pthread_mutex_unlock(&console->history.lock);
    json_integer(status, "reloads_done", reloads);
}
