/* Tells the scheduler which subsystem takes each kind of envelope. */
#include "runtime/wiring.h"

#include "event/events.h"
#include "event/gaps.h"
#include "lifecycle/heirs.h"
#include "lifecycle/spawn.h"
#include "lifecycle/stop.h"
#include "net/client/commands.h"
#include "request/answers.h"
#include "request/drains.h"
#include "request/requests.h"
#include "request/waits.h"
#include "request/watch.h"
#include "request/withdraw.h"
#include "scheduler/core_query.h"
#include "scheduler/notices.h"
#include "turn/handling.h"

const struct wiring wiring = {
    .forward = heirs_forward,
    .fiber_main = handle_on_fiber,
    .kinds =
        {
            [KIND_SEND] = {.bounce = bounce_as_notice},
            [KIND_POST] = {.bounce = bounce_as_notice},
            [KIND_EVENT] = {.bounce = bounce_as_notice},
            [KIND_START] = {.bounce = bounce_as_notice},
            [KIND_POSTED_ASK] = {.bounce = request_bounce},
            [KIND_ASK] = {.bounce = request_bounce},
            [KIND_CALL] = {.bounce = request_bounce},
            [KIND_SEND_WAITING] = {.bounce = request_bounce},
            [KIND_FRAME] = {.bounce = request_bounce},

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

            [KIND_SPAWN] = {.to_core = spawn_receive, bounce_as_notice},
            [KIND_HEIR_NEWS] = {.to_core = heirs_receive_news},
            [KIND_PUBLISH] = {.to_core = events_receive, bounce_as_notice},
            [KIND_LOSS] = {.to_core = gaps_receive_loss},
            [KIND_POSTED_REPLY] = {.to_core = core_queries_receive_reply, answer_bounce},

            [KIND_RESPONSE] = {.to_core = client_commands_receive, answer_bounce},
            [KIND_PUSH] = {.to_core = client_commands_receive, bounce_as_notice},
            [KIND_BIND] = {.to_core = client_commands_receive, bounce_as_notice},
            [KIND_LOGIN] = {.to_core = client_commands_receive, bounce_as_notice},
            [KIND_JOIN] = {.to_core = client_commands_receive, bounce_as_notice},
            [KIND_BROADCAST] = {.to_core = client_commands_receive, bounce_as_notice},
            [KIND_KICK] = {.to_core = client_commands_receive},
            [KIND_LEAVE] = {.to_core = client_commands_receive},
            [KIND_MAKE_ROOM] = {.to_core = client_commands_receive},
            [KIND_ADOPT] = {.to_core = client_commands_receive},
        },
};
