/* Turns requests into their answers. */
#include "request/answers.h"

#include "scheduler/delivery.h"

static struct envelope *turn_into_answer(struct shard *shard, struct envelope *request,
                                         tyd_status status) {
    envelope_drop_body(&shard->heap, request);
    address_answer(request, request);
    request->status = status_on_wire(status);
    return request;
}

void request_answer_with(struct shard *shard, struct envelope *request, tyd_status status) {
    dispatch(shard, turn_into_answer(shard, request, status));
}

struct envelope *request_close(struct shard *shard, struct envelope *request, tyd_status status,
                               bool is_answered) {
    if (request->kind == KIND_FRAME) {
        request->token = response_token(is_answered ? 0 : (uint32_t)request->token,
                                        frame_cost(envelope_body(request).size));
    } else if (is_answered) {
        envelope_free(shard, request);
        return NULL;
    }
    return turn_into_answer(shard, request, status == TYD_OK ? TYD_NO_REPLY : status);
}

void request_finish(struct shard *shard, struct envelope *request, tyd_status status,
                    bool is_answered) {
    struct envelope *answer = request_close(shard, request, status, is_answered);
    if (answer) dispatch(shard, answer);
}

void request_bounce(struct shard *shard, struct envelope *request, tyd_status reason) {
    if (reason != STATUS_GIVE_WAY) count_undelivered(shard, reason);
    request_finish(shard, request, reason, false);
}

void request_bounce_uncounted(struct shard *shard, struct envelope *request, tyd_status reason) {
    (reason == TYD_NO_MEMORY ? request_bounce : request_answer_with)(shard, request, reason);
}

void request_discard(struct shard *shard, struct envelope *request) {
    request_answer_with(shard, request, TYD_CANCELLED);
}

void answer_bounce(struct shard *shard, struct envelope *answer, tyd_status reason) {
    if ((uint32_t)answer->token != 0) counter_add(&shard->metrics.late_replies, 1);
    envelope_free(shard, answer);
}
