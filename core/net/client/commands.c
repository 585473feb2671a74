/* Gives and obeys each order about one client. */
#include "net/client/commands.h"

#include <tickyard/persistent.h>

#include "net/client/client.h"
#include "net/client/groups.h"
#include "net/client/routes.h"
#include "net/client/session.h"
#include "net/transport/connection_transfer.h"
#include "persist/keys.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"

tyd_status tyd_client_describe(const tyd_ctx *ctx, tyd_client id, tyd_client_info *info) {
    const struct gateway *gateway = ctx->shard->gateway;
    if (!info) return TYD_INVALID;
    const struct client *client = gateway ? client_find(gateway, id.bits) : NULL;
    if (!client || client->has_ended) return TYD_NOT_FOUND;
    *info = client_info(gateway, client);
    return TYD_OK;
}

/* An extension that a reload adds starts long after the spawn. */
tyd_client tyd_start_client(const tyd_ctx *ctx) {
    if (!ctx->start && !ctx->starts_part) return (tyd_client){0};
    return gateway_owner_of(ctx->shard->gateway, ctx->self);
}

tyd_status tyd_client_push(tyd_ctx *ctx, tyd_client client, uint16_t opcode, tyd_bytes body) {
    if (!body_is_valid(body) || opcode < FIRST_MODULE_OPCODE) return TYD_INVALID;
    struct envelope *push = envelope_with(ctx->shard, KIND_PUSH, client.bits, opcode, body);
    return client_command(ctx, context_sign(ctx, push));
}

static struct envelope *fill_order(const tyd_ctx *ctx, struct envelope *order, uint16_t handler,
                                   uint64_t token) {
    if (!context_sign(ctx, order)) return NULL;
    order->handler = handler;
    order->token = token;
    return order;
}

static struct envelope *new_order(const tyd_ctx *ctx, envelope_kind kind, uint64_t client,
                                  uint16_t handler, uint64_t token) {
    return fill_order(ctx, envelope_new(ctx->shard, kind, client), handler, token);
}

static tyd_status bind_if(tyd_ctx *ctx, tyd_client client, const char *type_name, tyd_actor actor,
                          tyd_bytes condition) {
    const struct runtime_shared *shared = ctx->shard->shared;
    const struct actor_type *type = catalog_find_type(ctx->shard->catalog, type_name);
    if (!type || type->def.route != TYD_BOUND ||
        !(!actor.bits || id_is_near(shared, actor.bits) || id_is_far(shared, actor.bits)))
        return TYD_INVALID;
    struct envelope *order = envelope_with(ctx->shard, KIND_BIND, client.bits, 0, condition);
    return client_command(ctx, fill_order(ctx, order, type->index, actor.bits));
}

tyd_status tyd_client_bind(tyd_ctx *ctx, tyd_client client, const char *type, tyd_actor actor) {
    return bind_if(ctx, client, type, actor, TYD_NO_BODY);
}

/* Each node has an id of its own for a persistent actor. */
tyd_status tyd_client_rebind(tyd_ctx *ctx, tyd_client client, const char *type, tyd_actor from,
                             tyd_actor to) {
    return from.bits & ID_IS_KEYED ? TYD_INVALID : bind_if(ctx, client, type, to, TYD_BODY(from));
}

tyd_status tyd_client_bind_to(tyd_ctx *ctx, tyd_client client, const char *type, tyd_bytes key) {
    struct envelope *unpin;
    TYD_TRY(keys_pin(ctx, type, key, &unpin));
    return keys_unpin_behind(ctx, unpin, client.bits,
                             tyd_client_bind(ctx, client, type, (tyd_actor){unpin->token}));
}

tyd_status tyd_client_kick(tyd_ctx *ctx, tyd_client client, tyd_status why) {
    return client_command(
        ctx, new_order(ctx, KIND_KICK, client.bits, TYD_PARTED_KICKED, status_on_wire(why)));
}

/* In place of a tyd_second_login. */
enum { LOGIN_IS_UNDONE = UINT16_MAX };

/* TYD_OK too if the client has it already. */
static tyd_status claim(struct names *accounts, const actor_name *account, uint64_t client) {
    uint64_t holder = names_find(accounts, account->text).bits;
    if (holder == client) return TYD_OK;
    if (id_node(client) != accounts->node)
        return holder ? TYD_EXISTS : TYD_OK; /* its node claims */
    return names_add(accounts, account, client);
}

static tyd_status check_login(const tyd_ctx *ctx, tyd_client client) {
    struct shard *shard = ctx->shard;
    const struct gateway *gateway = shard->gateway;
    if (!gateway || !gateway->admission->has_accounts) {
        shard_warn(shard, ctx->handler->module,
                   "there is no login gate to open; give the module .login_gate = true");
        return TYD_INVALID;
    }
    if (!id_is_here(shard, client.bits)) return delivery_check_way(shard, client.bits, false);
    return client_is_reachable(client_find(gateway, client.bits)) ? TYD_OK : TYD_NOT_FOUND;
}

static bool describe_login(const tyd_login_def *def, struct login *login) {
    const char *name = def->name ? def->name : def->account;
    if (!name[0] || strlen(name) > TYD_LOGIN_NAME_MAX) return false;
    memcpy(login->name, name, strlen(name));
    return name_from_text(&login->account, def->account);
}

tyd_client tyd_client_find(const tyd_ctx *ctx, const char *account) {
    const struct gateway *gateway = ctx->shard->gateway;
    bool may_have = account && gateway && gateway->admission->has_accounts;
    return (tyd_client){may_have ? names_find(&gateway->admission->accounts, account).bits : 0};
}

tyd_status tyd_client_login(tyd_ctx *ctx, tyd_client client, const tyd_login_def *def) {
    if (!def) return TYD_INVALID;
    struct login login = {.name = ""};
    if (def->account ? !describe_login(def, &login) : def->name != NULL) return TYD_INVALID;
    if ((unsigned)def->second > TYD_REFUSE_SECOND) return TYD_INVALID;
    tyd_status status = check_login(ctx, client);
    if (status != TYD_OK) return status;

    tyd_bytes body = def->account ? TYD_BODY(login) : TYD_NO_BODY;
    struct envelope *order =
        context_sign(ctx, envelope_with(ctx->shard, KIND_LOGIN, client.bits, 0, body));
    if (!order) return TYD_NO_MEMORY;
    order->handler = (uint16_t)def->second;
    /* The client's core has the last word, but this caller wants an answer now. */
    if (def->account && def->second == TYD_REFUSE_SECOND)
        status = claim(&ctx->shard->gateway->admission->accounts, &login.account, client.bits);
    if (status != TYD_OK) {
        envelope_free(ctx->shard, order);
        return status;
    }
    if (id_is_here(ctx->shard, client.bits) && !ctx->output)
        return dispatch_or_refuse(ctx->shard, order);
    output_dispatch(ctx, order);
    return TYD_OK;
}

/* Only the client's core knows whether it had the account before. */
void client_login_discard(struct shard *shard, struct envelope *order) {
    order->handler = LOGIN_IS_UNDONE;
    dispatch(shard, order);
}

/* Nothing may fail once the first client has lost the account, so its kick is made before. */
static tyd_status seize(struct gateway *gateway, const actor_name *account, uint64_t client) {
    struct envelope *kick = envelope_new(gateway->shard, KIND_KICK, 0);
    if (!kick) return TYD_NO_MEMORY;
    kick->handler = TYD_PARTED_REPLACED;
    kick->token = TYD_OK;
    tyd_status status = names_seize(&gateway->admission->accounts, account, client, &kick->to);
    (kick->to && kick->to != client ? dispatch : envelope_free)(gateway->shard, kick);
    return status;
}

static tyd_status take_account(struct gateway *gateway, struct client *client,
                               const struct envelope *order) {
    struct login *login = malloc(sizeof *login);
    if (!login) return TYD_NO_MEMORY;
    memcpy(login, envelope_body(order).data, sizeof *login);
    tyd_status status = order->handler == TYD_REPLACE_FIRST
                            ? seize(gateway, &login->account, order->to)
                            : claim(&gateway->admission->accounts, &login->account, order->to);
    if (status == TYD_OK) {
        client_log_in(gateway, client, login);
        return TYD_OK;
    }
    free(login);
    /* Its caller was told that it had the account, which another has taken since. */
    if (status == TYD_EXISTS) client_end(gateway, client, TYD_PARTED_REPLACED, TYD_OK);
    return status;
}

static tyd_status take_login(struct gateway *gateway, struct client *client,
                             const struct envelope *order) {
    if (order->handler == LOGIN_IS_UNDONE) {
        const struct login *login = order->size > 0 ? envelope_body(order).data : NULL;
        if (login && !(client && client_has_account(client, login)))
            names_give_up(&gateway->admission->accounts, &login->account, order->to);
        return TYD_OK;
    }
    if (order->size == 0) {
        if (client) client_log_in(gateway, client, NULL);
        return client ? TYD_OK : TYD_NOT_FOUND;
    }
    const struct login *login = envelope_body(order).data;
    bool had_it = client && client_has_account(client, login);
    tyd_status status = client ? take_account(gateway, client, order) : TYD_NOT_FOUND;
    if (status != TYD_OK && !had_it)
        names_give_up(&gateway->admission->accounts, &login->account, order->to);
    return status;
}

/* While a second login's kick crossed, the client may have taken its account back, or another.
 * One that is moving loses it to itself. */
static void take_kick(struct gateway *gateway, struct client *client,
                      const struct envelope *order) {
    bool is_outdated =
        order->handler == TYD_PARTED_REPLACED &&
        (!client->login || client->move == IS_OFFERED ||
         names_find(&gateway->admission->accounts, client->login->account.text).bits == order->to);
    if (!is_outdated) client_end(gateway, client, order->handler, (tyd_status)order->token);
}

static FLATTEN void send_envelope(struct gateway *gateway, struct client *client,
                                  const struct envelope *envelope, uint16_t status,
                                  uint32_t request) {
    tyd_bytes body = envelope_body(envelope);
    client_send(gateway, client,
                (frame_header){(uint32_t)body.size, envelope->opcode, status, request}, body.data);
}

static tyd_status take_response(struct gateway *gateway, const struct envelope *response) {
    struct client *client = client_find(gateway, response->to);
    bool is_reachable = client_is_reachable(client);
    if (client) client_return_credit(gateway, client, (uint32_t)(response->token >> 32));
    if (!is_reachable) return TYD_NOT_FOUND;
    if (client->connection) connection_mark_dirty(&gateway->transport, client->connection);
    uint32_t request = (uint32_t)response->token;
    if (!request) return TYD_OK;
    client->credit.open_requests--;
    send_envelope(gateway, client, response, response->status, request);
    return TYD_OK;
}

static tyd_status take_order(struct gateway *gateway, const struct envelope *order) {
    struct client *client = client_find(gateway, order->to);
    /* The node that it is moving to would not learn of a change. */
    bool is_change = order->kind != KIND_PUSH && order->kind != KIND_KICK;
    if (!client_is_reachable(client) || (client->move == IS_OFFERED && is_change)) client = NULL;
    if (order->kind == KIND_JOIN) return groups_join(gateway, client, order);
    if (order->kind == KIND_LOGIN) return take_login(gateway, client, order);
    if (!client) return TYD_NOT_FOUND;
    switch (order->kind) {
    case KIND_PUSH: send_envelope(gateway, client, order, TYD_OK, 0); break;
    case KIND_LEAVE: groups_leave(gateway, client, order); break;
    case KIND_KICK: take_kick(gateway, client, order); break;
    default:
        return routes_bind(gateway, client, order->handler, order->token, envelope_body(order));
    }
    return TYD_OK;
}

tyd_status client_commands_receive(struct shard *shard, struct envelope *envelope) {
    struct gateway *gateway = shard->gateway;
    if (UNLIKELY(!gateway)) return TYD_NOT_FOUND; /* modules are being prepared */
    tyd_status status = TYD_OK;
    switch (envelope->kind) {
    case KIND_RESPONSE: status = take_response(gateway, envelope); break;
    case KIND_BROADCAST: groups_broadcast(gateway, envelope); break;
    case KIND_MAKE_ROOM: clients_make_room(gateway, false); break;
    case KIND_ADOPT: transfer_receive(&gateway->transport, envelope); break;
    default: status = take_order(gateway, envelope); break;
    }
    if (status == TYD_OK) envelope_free(gateway->shard, envelope);
    return status;
}
