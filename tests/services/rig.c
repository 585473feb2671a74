#include "rig.h"

#include <ctype.h>
#include <tickyard/cluster.h>
#include <tickyard/metrics.h>

#include "../support/leaks.h"

enum { OP_LOG_IN = 60000, OP_RUN };
#define MOMENT TYD_MS(20)
#define PATIENCE TYD_SEC(60)

struct rig rig;

typedef struct block {
    struct block *earlier;
    max_align_t bytes[];
} block;

static block *blocks;

static void *take(void *unused, size_t size) {
    block *fresh = calloc(1, sizeof *fresh + size);
    fresh->earlier = blocks;
    blocks = fresh;
    return fresh->bytes;
}

static void keep(void *unused, void *bytes) {}

static tyd_bytes copy_of(tyd_bytes bytes) {
    void *copy = take(NULL, bytes.size);
    if (bytes.size > 0) memcpy(copy, bytes.data, bytes.size);
    return tyd_bytes_of(copy, bytes.size);
}

static tyd_bytes encode(const ProtobufCMessage *message) {
    if (!message) return TYD_NO_BODY;
    uint8_t *bytes = take(NULL, protobuf_c_message_get_packed_size(message));
    return tyd_bytes_of(bytes, protobuf_c_message_pack(message, bytes));
}

void *decode_as(tyd_bytes body, const ProtobufCMessageDescriptor *descriptor) {
    void *message = protobuf_c_message_unpack(descriptor, &(ProtobufCAllocator){take, keep, NULL},
                                              body.size, body.data);
    if (!message) cr_assert_fail("a body is no %s", descriptor->name);
    return message;
}

static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char account[TYD_NAME_MAX + 1] = "", name[sizeof account];
    memcpy(account, msg->body.data, msg->body.size);
    for (size_t i = 0; i < sizeof name; i++) name[i] = (char)toupper(account[i]);
    tyd_login_def login = {account, .name = name};
    return tyd_reply_status(ctx, msg, tyd_client_login(ctx, msg->client, &login));
}

typedef struct {
    rig_script *script;
    void *data;
    tyd_status status;
    bool is_done;
} errand;

static tyd_status run(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    errand *given = *(void *const *)msg->body.data;
    given->status = given->script(ctx, given->data);
    given->is_done = true;
    return TYD_OK;
}

static const tyd_actor_def usher = {.name = "usher",
                                    .route = TYD_PER_CLIENT,
                                    .handlers = TYD_HANDLERS({.opcode = OP_LOG_IN,
                                                              .fn = log_in,
                                                              .from_client = true,
                                                              .before_login = true,
                                                              .max_size = TYD_NAME_MAX})};
static const tyd_actor_def runner = {
    .name = "runner",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({.opcode = OP_RUN, .fn = run, .awaits = true})};
static const tyd_module_def helpers =
    TYD_MODULE_DEF(.name = "rig", .opcodes = TYD_OPCODES({OP_LOG_IN, OP_RUN}), .login_gate = true,
                   .actors = TYD_ACTORS(&usher, &runner));

static tyd_sim *any_node(void) {
    for (size_t i = 0; i < RIG_NODES_MAX; i++) {
        if (rig.nodes[i]) return rig.nodes[i];
    }
    return NULL;
}

void pass(tyd_duration duration) {
    tyd_sim_advance(any_node(), duration);
}

static void must(tyd_status status, const tyd_error *error) {
    if (status != TYD_OK) cr_assert_fail("%s", error->message);
}

void rig_start(size_t node) {
    tyd_limits small = {
        .names = 1024, .accounts = 1024, .clients = 1024, .store_requests = rig.def.store_requests};
    tyd_error error;
    tyd_sim_def def = {rig.def.seed + node,
                       rig.def.cores ? rig.def.cores : 2,
                       rig.def.log_level ? rig.def.log_level : TYD_LOG_WARNING,
                       &small,
                       rig.def.stalls,
                       rig.cluster ? NULL : rig.def.data,
                       rig.cluster};
    must(tyd_sim_create(&def, &rig.nodes[node], &error), &error);
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[node]);
    for (const tyd_load_def *each = rig.def.modules; each->path || each->module; each++)
        must(tyd_runtime_load(runtime, each, &error), &error);
    must(tyd_runtime_load(runtime, &(tyd_load_def){.module = &helpers}, &error), &error);
    must(tyd_runtime_start(runtime, &error), &error);
}

static uint64_t metric_of(tyd_sim *node, const char *name) {
    int64_t value;
    OK(tyd_metric_read(tyd_sim_runtime(node), TYD_ALL_CORES, name, &value));
    return (uint64_t)value;
}

uint64_t rig_metric(const char *name) {
    uint64_t sum = 0;
    for (size_t i = 0; i < RIG_NODES_MAX; i++)
        sum += rig.nodes[i] ? metric_of(rig.nodes[i], name) : 0;
    return sum;
}

struct player {
    player *earlier;
    tyd_sim *node;
    tyd_sim_client *client;
    uint32_t asked;
    bool is_closed;
    tyd_bytes reply;
    struct heard {
        struct heard *next;
        tyd_frame frame;
    } * heard, **end;
};

static player *players;

static void read_frames(player *self) {
    tyd_frame frame;
    tyd_status status = TYD_STOPPED;
    while (!self->is_closed && (status = tyd_sim_receive(self->client, &frame)) == TYD_OK) {
        struct heard *last = *self->end = take(NULL, sizeof *last);
        last->frame = frame;
        last->frame.body = copy_of(frame.body);
        self->end = &last->next;
    }
    self->is_closed = status == TYD_STOPPED;
}

void rig_stop(size_t node) {
    tyd_runtime_stop(tyd_sim_runtime(rig.nodes[node]), NULL);
    for (player *each = players; each; each = each->earlier) {
        if (each->node != rig.nodes[node]) continue;
        read_frames(each);
        each->is_closed = true;
    }
    tyd_sim_destroy(rig.nodes[node]);
    rig.nodes[node] = NULL;
}

void rig_crash(size_t node) {
    if (rig.cluster) forgive_leaks(); /* no stop hook runs to free what its actors have allocated */
    for (player *each = players; each; each = each->earlier) {
        if (each->node != rig.nodes[node]) continue;
        read_frames(each);
        each->is_closed = true;
    }
    rig.cluster ? (void)tyd_sim_crash(rig.nodes[node])
                : tyd_sim_set_store(rig.nodes[node], TYD_SIM_STORE_DOWN, 0);
    tyd_sim_destroy(rig.nodes[node]);
    rig.nodes[node] = NULL;
}

void rig_open(rig_def def) {
    tyd_error error;
    rig = (struct rig){.def = def};
    if (def.nodes) must(tyd_sim_cluster_create(def.seed, def.data, &rig.cluster, &error), &error);
    for (size_t i = 0; i < (def.nodes ? def.nodes : 1); i++) rig_start(i);
    if (def.nodes > 1) pass(TYD_SEC(2)); /* for each to take its share */
}

void rig_close(void) {
    EXPECT(rig_metric("handler_errors"), rig.expected_errors);
    for (size_t i = 0; i < RIG_NODES_MAX; i++) {
        if (rig.nodes[i]) rig_stop(i);
    }
    tyd_sim_cluster_destroy(rig.cluster);
    players = NULL;
    for (block *last; (last = blocks); free(last)) blocks = last->earlier;
}

#define WAIT_UNTIL(condition)                                                                      \
    for (tyd_duration waited = 0; pass(waited ? TYD_MS(1) : 0), !(condition); waited += TYD_MS(1)) \
        if (waited > PATIENCE) cr_assert_fail("a virtual minute has passed without " #condition)

tyd_status run_on(size_t node, rig_script *script, void *data) {
    errand job = {script, .data = data};
    void *address = &job;
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[node]);
    OK(tyd_post(runtime, tyd_runtime_find(runtime, "runner"), OP_RUN, TYD_BODY(address)));
    WAIT_UNTIL(job.is_done);
    return job.status;
}

typedef struct {
    const char *name;
    uint16_t opcode;
    tyd_bytes body;
} service_call;

static tyd_status call(tyd_ctx *ctx, void *data) {
    service_call *self = data;
    tyd_bytes reply;
    TYD_TRY(tyd_call(ctx, tyd_find(ctx, self->name), self->opcode, self->body, &reply));
    self->body = copy_of(reply);
    return TYD_OK;
}

tyd_status call_service(const char *name, uint16_t opcode, const void *request, tyd_bytes *reply) {
    service_call wanted = {name, opcode, encode(request)};
    size_t node = 0;
    while (!rig.nodes[node]) node++;
    tyd_status status = run_on(node, call, &wanted);
    if (reply) *reply = wanted.body;
    return status;
}

player *connect_to(size_t node) {
    player *self = take(NULL, sizeof *self);
    *self = (player){players, rig.nodes[node], .end = &self->heard};
    OK(tyd_sim_connect(self->node, &self->client));
    return players = self;
}

static uint32_t send_bytes(player *self, uint16_t opcode, tyd_bytes body) {
    self->asked++;
    if (!self->is_closed) tyd_sim_send(self->client, (tyd_frame){opcode, 0, self->asked, body});
    return self->asked;
}

uint32_t tell_login(player *self, const char *account) {
    return send_bytes(self, OP_LOG_IN, tyd_text(account));
}

player *join_on(size_t node, const char *account) {
    player *self = connect_to(node);
    OK(await_answer(self, tell_login(self, account)));
    pass(MOMENT);
    return self;
}

void leave(player *self) {
    if (!self->is_closed) tyd_sim_disconnect(self->client);
    self->is_closed = true;
    pass(MOMENT);
}

uint32_t tell(player *self, uint16_t opcode, const void *request) {
    return send_bytes(self, opcode, encode(request));
}

/* An opcode of 0 stands for any. */
static const tyd_frame *take_frame(player *self, uint32_t request, uint16_t opcode) {
    read_frames(self);
    for (struct heard **link = &self->heard, *each; (each = *link); link = &each->next) {
        if (each->frame.request != request || (opcode && each->frame.opcode != opcode)) continue;
        *link = each->next;
        if (!each->next) self->end = link;
        return &each->frame;
    }
    return NULL;
}

bool take_answer(player *self, uint32_t request, tyd_status *status) {
    const tyd_frame *answer = take_frame(self, request, 0);
    self->reply = answer ? answer->body : TYD_NO_BODY;
    *status = answer ? answer->status : TYD_STOPPED;
    return answer || self->is_closed;
}

tyd_status await_answer(player *self, uint32_t request) {
    tyd_status status;
    WAIT_UNTIL(take_answer(self, request, &status));
    return status;
}

tyd_status ask(player *self, uint16_t opcode, const void *request) {
    return await_answer(self, tell(self, opcode, request));
}

void *reply_as(player *self, const ProtobufCMessageDescriptor *descriptor) {
    return decode_as(self->reply, descriptor);
}

void *take_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor) {
    const tyd_frame *push = take_frame(self, 0, opcode);
    return push ? decode_as(push->body, descriptor) : NULL;
}

void *next_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor) {
    pass(MOMENT);
    return take_push(self, opcode, descriptor);
}

void *last_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor) {
    pass(MOMENT);
    const tyd_frame *last = NULL;
    for (const tyd_frame *each; (each = take_frame(self, 0, opcode));) last = each;
    return last ? decode_as(last->body, descriptor) : NULL;
}

bool is_closed(player *self) {
    pass(MOMENT);
    read_frames(self);
    return self->is_closed;
}
