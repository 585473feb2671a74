/* Says in a plain sentence what a counter has counted. */
#include "api/counter_words.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/check.h"

#define LIMIT "limit_"
#define LOST "undelivered"

/* Each reads "3 THINGs were HAPPENED", or without a kind is no warning. Actors and clients come and
 * go, so to miss one is a fault only if nobody hears of it. */
static const struct wording {
    const char *counter;
    const char *kind;
    const char *thing;
    const char *happened;
} wordings[] = {
    {.counter = "limit_handler_timeout"},
    {.counter = "limit_idle_timeout"},
    {.counter = "limit_input_bytes"},
    {.counter = "limit_resume_timeout"},
    {"handler_errors", "handler_errors", "error", "returned by a handler or a start hook"},
    {"lua_errors", "lua_errors", "error", "raised in Lua and not caught"},
    {"log_lines_dropped", "log_dropped", "log line", "dropped, as too many came at once"},
    {"notices_unheard", LOST, "message",
     "lost, and the sender has no on_undelivered to hear of it"},
    {"undelivered_unknown_opcode", LOST, "message",
     "lost, as the receiver has no handler for the opcode"},
    {"undelivered_bad_size", LOST, "message", "lost, as the handler takes no body of that size"},
    {"undelivered_other", LOST, "message", "lost to a failed node, or for want of memory"},
    {"limit_slow_step", "slow_steps", "step", "longer than the limit \"slow_step_ms\""},
    {"limit_actors", "limit", "spawn", "refused at the limit \"actors\""},
    {"limit_timers", "limit", "timer", "refused at the limit \"timers\""},
    {"limit_requests", "limit", "request", "refused at the limit \"requests\""},
    {"limit_names", "limit", "spawn", "refused at the limit \"names\""},
    {"limit_crossing", "limit", "message", "refused between cores, at the limit \"crossing\""},
    {"limit_link_bytes", "limit", "message", "refused between nodes, at the limit \"link_bytes\""},
    {"limit_posts", "limit", "post", "refused at the limit \"posts\""},
    {"limit_jobs", "limit", "job", "refused or held back at the limit \"jobs\""},
    {"limit_store_requests", "limit", "request",
     "refused or held back at the limit \"store_requests\""},
    {"limit_persistent_actors", "limit", "actor", "not loaded, at the limit \"persistent_actors\""},
    {"limit_uncommitted_bytes", "limit", "handler",
     "paused or refused at the limit \"uncommitted_bytes\""},
    {"limit_mail_bytes", "limit", "message", "refused at the limit \"mail_bytes\""},
    {"limit_hold_timeout", "limit", "wait", "ended at the limit \"hold_timeout_ms\""},
    {"limit_labels", "limit", "timer", "counted without a label, as a core has too many labels"},
    {"limit_awaits", "limit", "handler", "kept waiting for a stack, at the limit \"awaits\""},
    {"limit_subscriptions", "limit", "subscription", "refused at the limit \"subscriptions\""},
    {"limit_event_bytes", "limit", "event", "missed by a subscriber, at the limit \"event_bytes\""},
    {"limit_clients", "limit", "client", "refused or ended at the limit \"clients\""},
    {"limit_address_clients", "limit", "client",
     "refused or ended at the limit \"address_clients\""},
    {"limit_client_rate", "limit", "pause",
     "put on a client that sent faster than the limit \"client_rate\""},
    {"limit_address_rate", "limit", "pause",
     "put on an address that sent faster than the limit \"address_rate\""},
    {"limit_client_requests", "limit", "pause", "put on a client at the limit \"client_requests\""},
    {"limit_frame_bytes", "limit", "client", "closed for a frame over the limit \"frame_bytes\""},
    {"limit_output_bytes", "limit", "client",
     "closed for leaving more unread than the limit \"output_bytes\""},
    {"limit_resume_bytes", "limit", "client",
     "too far behind to resume, at the limit \"resume_bytes\""},
    {"limit_dropped_bytes", "limit", "dropped client", "ended at the limit \"dropped_bytes\""},
    {"limit_memberships", "limit", "client", "kept out of a group, at the limit \"memberships\""},
    {"limit_login_timeout", "limit", "client",
     "closed for not logging in within the limit \"login_timeout_ms\""},
    {"limit_frame_timeout", "limit", "client",
     "closed for an unfinished frame, at the limit \"frame_timeout_ms\""},
    {"limit_lua_timeout", "limit", "Lua call", "stopped at the limit \"lua_timeout_ms\""},
    {"limit_lua_bytes", "limit", "Lua call", "stopped at the limit \"lua_bytes\""},
};

static const struct wording *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(wordings); i++) {
        if (strcmp(wordings[i].counter, name) == 0) return &wordings[i];
    }
    return NULL;
}

/* A limit that has no words of its own is still a warning. */
const char *counter_warning_kind(const char *name) {
    const struct wording *found = find(name);
    return found ? found->kind : strncmp(name, LIMIT, strlen(LIMIT)) == 0 ? "limit" : NULL;
}

void counter_describe(const char *name, uint64_t rise, char *text, size_t room) {
    const struct wording *found = find(name);
    bool is_one = rise == 1;
    if (found) {
        snprintf(text, room, "In the last minute, %s %s%s %s.", count_text_of(rise).text,
                 found->thing, is_one ? " was" : "s were", found->happened);
    } else {
        snprintf(text, room, "In the last minute, the limit \"%s\" was reached %s%s.",
                 name + strlen(LIMIT), is_one ? "once" : count_text_of(rise).text,
                 is_one ? "" : " times");
    }
}

count_text count_text_of(uint64_t count) {
    count_text self = {""};
    char digits[sizeof "18446744073709551615"], *end = self.text;
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0) *end++ = ',';
        *end++ = digits[i];
    }
    return self;
}
