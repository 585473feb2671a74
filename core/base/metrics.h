/* One table of every figure that a core keeps. */
#pragma once

#include "base/counter.h"

#define METRIC_TABLE(X)                                                                            \
    X(messages, TYD_COUNTER, "Messages handled")                                                   \
    X(mailbox_depth, TYD_GAUGE, "Messages waiting in all mailboxes")                               \
    X(mailbox_parked, TYD_GAUGE, "Messages waiting for room in a mailbox")                         \
    X(mailbox_peak, TYD_PEAK,                                                                      \
      "The most messages, but for events, that one actor has begun a turn with")                   \
    X(actors, TYD_GAUGE, "Live actors")                                                            \
    X(timers, TYD_GAUGE, "Live timers")                                                            \
    X(requests, TYD_GAUGE, "Requests and watches made or kept, and not yet ended")                 \
    X(jobs, TYD_GAUGE, "Jobs queued for workers, or running")                                      \
    X(store_requests, TYD_GAUGE, "Requests and saves on their way to the store")                   \
    X(persistent_actors, TYD_GAUGE, "Persistent actors that are loaded")                           \
    X(unsaved, TYD_GAUGE,                                                                          \
      "Persistent actors, alive or not, whose last save is not yet on the disk")                   \
    X(uncommitted_bytes, TYD_GAUGE, "Memory in changes and output that wait for the disk")         \
    X(mail_stuck, TYD_GAUGE, "Messages between persistent actors that wait to be tried again")     \
    X(awaits, TYD_GAUGE, "Handlers that hold a stack, to wait on")                                 \
    X(awaits_queued, TYD_GAUGE, "Actors that wait for a stack")                                    \
    X(subscriptions, TYD_GAUGE, "Subscriptions to topics")                                         \
    X(event_bytes, TYD_GAUGE, "Memory in events that wait for their subscribers")                  \
    X(actors_restarting, TYD_GAUGE, "Actors that have failed, and wait to start again")            \
    X(clients, TYD_GAUGE, "Connected clients")                                                     \
    X(tls_handshakes_queued, TYD_GAUGE, "TLS handshakes that wait for their turn")                 \
    X(clients_away, TYD_GAUGE, "Clients that have dropped, and may resume")                        \
    X(dropped_bytes, TYD_GAUGE, "Memory in frames kept for clients that have dropped")             \
    X(memberships, TYD_GAUGE, "Places of clients in groups")                                       \
    X(memory_bytes, TYD_GAUGE,                                                                     \
      "Memory in actors, messages, timers and clients, without what game code allocates")          \
    X(steps, TYD_COUNTER, "Steps of the core's loop")                                              \
    X(wakeups, TYD_COUNTER, "Times that the core slept and woke")                                  \
    X(actors_spawned, TYD_COUNTER, "Actors made")                                                  \
    X(actors_failed, TYD_COUNTER, "Failures of actors, from tyd_fail or a start hook")             \
    X(actors_restarted, TYD_COUNTER, "Failures that were followed by a restart")                   \
    X(events_published, TYD_COUNTER, "Events published, with or without subscribers")              \
    X(deadlocks, TYD_COUNTER, "Waits refused because they would never have ended")                 \
    X(handler_errors, TYD_COUNTER, "Handlers and start hooks that returned an error")              \
    X(turns_cut, TYD_COUNTER, "Turns that ended at the turn limit")                                \
    X(crossings, TYD_COUNTER, "Messages of any kind taken from other cores")                       \
    X(far_sent, TYD_COUNTER, "Messages of any kind sent to other nodes")                           \
    X(far_received, TYD_COUNTER, "Messages of any kind taken from other nodes")                    \
    X(far_waiting_bytes, TYD_GAUGE, "Memory in messages whose key is between two nodes")           \
    X(far_members_lost, TYD_COUNTER, "Actors whose transaction on another node gave no decision")  \
    X(buckets, TYD_GAUGE, "Of a cluster's 4,096 buckets of keys, those that are served here")      \
    X(actors_moved, TYD_COUNTER, "Actors stopped so that another node could have them")            \
    X(clients_moved, TYD_COUNTER, "Clients sent on to another node")                               \
    X(limit_link_bytes, TYD_COUNTER, "Messages refused at the link_bytes limit")                   \
    X(timers_started, TYD_COUNTER, "Timers started")                                               \
    X(timers_fired, TYD_COUNTER, "Timer firings handled")                                          \
    X(timers_cancelled, TYD_COUNTER, "Timers cancelled, or ended by their actor's stop")           \
    X(timers_missed, TYD_COUNTER, "Periods that repeating timers skipped")                         \
    X(jobs_done, TYD_COUNTER, "Jobs that have come back from workers")                             \
    X(store_requests_done, TYD_COUNTER, "Requests and saves that have come back from the store")   \
    X(store_failures, TYD_COUNTER, "Of those, the ones that it could not carry out")               \
    X(saves, TYD_COUNTER, "Saves of persistent actors that have reached the disk")                 \
    X(durable_timers_fired, TYD_COUNTER, "Firings of durable timers")                              \
    X(durable_timers_failed, TYD_COUNTER, "Firings of durable timers that failed, and come again") \
    X(loads, TYD_COUNTER, "Persistent actors read from the store")                                 \
    X(commits, TYD_COUNTER, "Handlers and transactions whose changes were sent to the store")      \
    X(transactions_undone, TYD_COUNTER, "Handlers and transactions undone by an error")            \
    X(transactions_rerun, TYD_COUNTER, "Those that gave way to another, and ran again")            \
    X(mail_sent, TYD_COUNTER, "Messages between persistent actors that were committed")            \
    X(mail_handled, TYD_COUNTER, "Messages between persistent actors that were handled for good")  \
    X(request_timeouts, TYD_COUNTER, "Requests that ended at their deadline")                      \
    X(late_replies, TYD_COUNTER, "Replies dropped because the request or its asker had ended")     \
    X(undelivered_full, TYD_COUNTER, "Messages refused by a full mailbox or crossing")             \
    X(undelivered_not_found, TYD_COUNTER, "Messages for an actor or client that had gone")         \
    X(undelivered_stopped, TYD_COUNTER, "Messages left in the mailbox of an actor that stopped")   \
    X(undelivered_unknown_opcode, TYD_COUNTER, "Messages that the receiver has no handler for")    \
    X(undelivered_bad_size, TYD_COUNTER, "Messages with a body size that the handler refuses")     \
    X(undelivered_other, TYD_COUNTER, "Messages lost otherwise: to a failed node, or memory")      \
    X(notices_unheard, TYD_COUNTER, "Lost messages whose sender has no hook to hear of them")      \
    X(limit_actors, TYD_COUNTER, "Spawns refused at the actors limit")                             \
    X(limit_timers, TYD_COUNTER, "Timers refused at the timers limit")                             \
    X(limit_requests, TYD_COUNTER, "Requests refused at the requests limit")                       \
    X(limit_names, TYD_COUNTER, "Spawns refused at the names limit")                               \
    X(limit_crossing, TYD_COUNTER, "Messages refused at the crossing limit")                       \
    X(limit_posts, TYD_COUNTER, "Posts refused at the posts limit")                                \
    X(limit_jobs, TYD_COUNTER, "Offloads refused, and timers' jobs held back, at the jobs limit")  \
    X(limit_store_requests, TYD_COUNTER,                                                           \
      "Requests refused or held back at the store_requests limit")                                 \
    X(limit_persistent_actors, TYD_COUNTER, "Persistent actors refused at their limit")            \
    X(limit_uncommitted_bytes, TYD_COUNTER, "Pauses and refusals at the uncommitted_bytes limit")  \
    X(limit_mail_bytes, TYD_COUNTER, "Messages refused at the mail_bytes limit")                   \
    X(limit_hold_timeout, TYD_COUNTER, "Waits refused at the hold_timeout limit")                  \
    X(limit_labels, TYD_COUNTER, "Timers counted without their label, as a core had too many")     \
    X(limit_awaits, TYD_COUNTER, "Times that an actor had to wait for a stack")                    \
    X(limit_subscriptions, TYD_COUNTER, "Subscriptions refused at the subscriptions limit")        \
    X(limit_event_bytes, TYD_COUNTER, "Events that subscribers missed at the event_bytes limit")   \
    X(limit_handler_timeout, TYD_COUNTER, "Handlers and hooks reported for not returning")         \
    X(limit_slow_step, TYD_COUNTER, "Steps that ran over the slow_step limit")                     \
    X(limit_clients, TYD_COUNTER,                                                                  \
      "Connections refused, and dropped clients ended, at the clients limit")                      \
    X(limit_address_clients, TYD_COUNTER,                                                          \
      "Connections refused, and dropped clients ended, at the limit for one address")              \
    X(limit_client_rate, TYD_COUNTER, "Pauses of a client that sent too fast")                     \
    X(limit_address_rate, TYD_COUNTER, "Pauses and refusals for an address that sent too fast")    \
    X(limit_client_requests, TYD_COUNTER, "Pauses of a client at its open requests limit")         \
    X(limit_input_bytes, TYD_COUNTER, "Pauses of a client whose frames were still unhandled")      \
    X(limit_frame_bytes, TYD_COUNTER, "Clients closed for a frame that was too large")             \
    X(limit_output_bytes, TYD_COUNTER, "Clients closed for leaving too much unread")               \
    X(limit_resume_bytes, TYD_COUNTER, "Clients that missed too much to resume")                   \
    X(limit_dropped_bytes, TYD_COUNTER, "Dropped clients ended at the dropped_bytes limit")        \
    X(limit_memberships, TYD_COUNTER, "Joins refused at the memberships limit")                    \
    X(limit_resume_timeout, TYD_COUNTER, "Clients that dropped, and did not come back")            \
    X(limit_login_timeout, TYD_COUNTER, "Clients closed for not logging in")                       \
    X(limit_idle_timeout, TYD_COUNTER, "Clients closed for silence")                               \
    X(limit_frame_timeout, TYD_COUNTER, "Clients closed for an unfinished frame")                  \
    X(clients_accepted, TYD_COUNTER, "Connections served")                                         \
    X(clients_closed, TYD_COUNTER, "Connections that have ended")                                  \
    X(clients_resumed, TYD_COUNTER, "Resumes that succeeded")                                      \
    X(clients_kicked, TYD_COUNTER, "Clients kicked, or replaced by a second login")                \
    X(websockets_opened, TYD_COUNTER, "Connections upgraded to WebSocket")                         \
    X(openings_refused, TYD_COUNTER,                                                               \
      "Connections with a bad PROXY header, TLS handshake, upgrade or origin")                     \
    X(tls_handshakes, TYD_COUNTER, "TLS handshakes that succeeded")                                \
    X(tls_handshakes_resumed, TYD_COUNTER, "Of those, the ones that a session ticket made short")  \
    X(tls_faults, TYD_COUNTER, "Connections whose TLS broke after the handshake")                  \
    X(broadcasts, TYD_COUNTER, "Broadcasts to groups, with or without members")                    \
    X(accept_pauses, TYD_COUNTER, "Pauses in accepting, for want of files or memory")              \
    X(frames_received, TYD_COUNTER, "Frames read from clients")                                    \
    X(frames_refused, TYD_COUNTER, "Frames with no route, a closed opcode or a wrong size")        \
    X(frames_sent, TYD_COUNTER, "Replies and pushes queued for clients")                           \
    X(bytes_received, TYD_COUNTER, "Bytes read from clients")                                      \
    X(bytes_sent, TYD_COUNTER, "Bytes written to clients")                                         \
    X(writes, TYD_COUNTER, "Writes to clients' sockets")                                           \
    X(lua_bytes, TYD_GAUGE, "Memory in the Lua heap, garbage included")                            \
    X(lua_collections, TYD_COUNTER, "Collections of the Lua heap that have ended")                 \
    X(lua_errors, TYD_COUNTER, "Errors in Lua that nothing caught")                                \
    X(limit_lua_timeout, TYD_COUNTER, "Runs of Lua stopped at the lua_timeout limit")              \
    X(limit_lua_bytes, TYD_COUNTER, "Runs of Lua stopped for the memory that they took")           \
    X(log_lines_dropped, TYD_COUNTER, "Log lines dropped because too many came at once")

#define METRIC_FIELD(name, kind, help) counter name;
typedef struct {
    METRIC_TABLE(METRIC_FIELD)
} metrics;
#undef METRIC_FIELD
