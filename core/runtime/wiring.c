/* Tells the scheduler which subsystem takes each kind of envelope. */
#include "runtime/wiring.h"

#include "cluster/aliases.h"
#include "cluster/audiences.h"
#include "cluster/buckets.h"
#include "cluster/packing.h"
#include "cluster/spawn_ids.h"
#include "event/events.h"
#include "event/fanout.h"
#include "event/gaps.h"
#include "lifecycle/heirs.h"
#include "lifecycle/spawn.h"
#include "lifecycle/stop.h"
#include "net/client/commands.h"
#include "net/client/groups.h"
#include "persist/inside.h"
#include "persist/key_steps.h"
#include "persist/mail.h"
#include "persist/members.h"
#include "persist/notes.h"
#include "persist/records.h"
#include "persist/reports.h"
#include "reload/actor_switch.h"
#include "request/answers.h"
#include "request/deferred_replies.h"
#include "request/drains.h"
#include "request/requests.h"
#include "request/waits.h"
#include "request/watch.h"
#include "request/withdraw.h"
#include "scheduler/again.h"
#include "scheduler/core_query.h"
#include "scheduler/deadlock.h"
#include "scheduler/notices.h"
#include "turn/handling.h"

const struct wiring wiring =
    {
        .revive = records_revive,
        .forward = heirs_forward,
        .transaction = {inside_send, inside_exchange, inside_before_wait, key_steps_call},
        .cluster = {packing_foresee, packing_send, buckets_divert, buckets_has_service,
                    aliases_localize, spawn_ids_lightest, spawn_ids_claim, audiences_note,
                    audiences_fan_out},
        .fiber_main = handle_on_fiber,
        .migrate_early = actor_switch_early,
        .kinds =
            {
                [KIND_SEND] = {.bounce = bounce_as_notice},
                [KIND_POST] = {.bounce = bounce_as_notice},
                [KIND_EVENT] = {.bounce = bounce_as_notice},
                [KIND_START] = {.bounce = bounce_as_notice},
                [KIND_POSTED_ASK] = {.bounce = request_bounce},
                [KIND_ASK] = {.bounce = request_bounce, .discard = request_discard},
                [KIND_CALL] = {.bounce = request_bounce},
                [KIND_SEND_WAITING] = {.bounce = request_bounce},
                [KIND_FRAME] = {.bounce = request_bounce},

                [KIND_MAIL] = {mail_receive, .bounce = mail_put_off, mail_release, mail_discard},
                [KIND_INNER_CALL] = {member_receive_call, .bounce = request_bounce},
                [KIND_AGAIN] = {again_receive, .bounce = again_bounce},
                [KIND_WAKE] = {.to_actor = records_receive_wake},
                [KIND_PROBE] = {.to_actor = deadlock_receive_probe},
                [KIND_REPORT] = {reports_receive, .bounce = reports_bounce},
                [KIND_TAKE_BACK] = {member_receive_take_back, .bounce = request_bounce_uncounted},
                [KIND_DECISION] = {.to_actor = member_receive_decision},
                [KIND_UNPIN] = {.to_core = directory_receive_unpin,
                                .discard = directory_discard_unpin},
                [KIND_STARTED] = {.release = envelope_free, note_end_timer},
                [KIND_SUBSCRIBED] = {.release = envelope_free, note_unsubscribe},
                [KIND_JOB] = {.release = note_queue_job, note_cancel_job},
                [KIND_ANSWERED] = {.release = deferred_reply_release},
                [KIND_EARLY_MAIL] = {.release = mail_release_early, mail_discard},
                [KIND_EARLY_REPLY] = {.release = mail_release_reply},

                [KIND_REPLY] = {request_receive_reply, .bounce = answer_bounce},
                [KIND_RETURN] = {waits_receive_return, .bounce = answer_bounce},
                [KIND_NOTICE] = {heirs_receive_notice, .bounce = notice_bounce},
                [KIND_STOP] = {.to_actor = stop_receive},
                [KIND_DRAIN] = {drains_receive, .bounce = request_bounce_uncounted},
                [KIND_WITHDRAW] = {.to_actor = withdraw_receive},
                [KIND_WATCH] = {watch_receive, .bounce = request_bounce_uncounted},
                [KIND_UNWATCH] = {.to_actor = watch_receive_end},
                [KIND_LEGACY] = {heirs_receive_legacy, .bounce = heirs_bounce},
                [KIND_TRACE] = {heirs_receive_trace, .bounce = heirs_bounce},

                [KIND_SPAWN] = {.to_core = spawn_receive,
                                bounce_as_notice,
                                .discard = spawn_discard},
                [KIND_HEIR_NEWS] = {.to_core = heirs_receive_news},
                [KIND_PUBLISH] = {.to_core = events_receive, bounce_as_notice, fanout_release},
                [KIND_LOSS] = {.to_core = gaps_receive_loss},
                [KIND_POSTED_REPLY] = {.to_core = core_queries_receive_reply, answer_bounce},

                [KIND_RESPONSE] = {.to_core = client_commands_receive, answer_bounce},
                [KIND_PUSH] = {.to_core = client_commands_receive, bounce_as_notice},
                [KIND_BIND] = {.to_core = client_commands_receive, bounce_as_notice},
                [KIND_LOGIN] = {.to_core = client_commands_receive,
                                bounce_as_notice,
                                .discard = client_login_discard},
                [KIND_JOIN] = {.to_core = client_commands_receive,
                               bounce_as_notice,
                               groups_send_join},
                [KIND_BROADCAST] = {.to_core = client_commands_receive,
                                    bounce_as_notice,
                                    fanout_release},
                [KIND_KICK] = {.to_core = client_commands_receive},
                [KIND_LEAVE] = {.to_core = client_commands_receive},
                [KIND_MAKE_ROOM] = {.to_core = client_commands_receive},
                [KIND_ADOPT] = {.to_core = client_commands_receive},
            },
};
