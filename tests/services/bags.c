#include "bags.h"

#include <stdlib.h>

#include "tickyard/mail.tyd.h"

size_t sword_slots = 3;

char *entry_spell(char *end, Goods__Way way, bool is_taken, const Goods__Good *good,
                  const char *other) {
    return end + sprintf(end, "%c%c%s:%s%c%s;", "TM"[way], "+-"[is_taken], good -> kind,
                         goods_spelt((Goods__Good *[]){(Goods__Good *)good}, 1), "<>"[is_taken],
                         other);
}

static tyd_status note(tyd_ctx *ctx, const char *entry) {
    Bags__Bag *bag = tyd_saved(ctx);
    char *longer;
    if (asprintf(&longer, "%s%s", bag->ledger, entry) < 0) return TYD_NO_MEMORY;
    tyd_status status = tyd_set_text(ctx, &bag->ledger, tyd_text(longer));
    free(longer);
    return status;
}

static tyd_status take(tyd_ctx *ctx, void *state, const Goods__Taking *order, Goods__Good *good) {
    Bags__Bag *bag = tyd_saved(ctx);
    if (strcmp(order->kind, "cursed") == 0) return GOODS__REFUSAL__GOODS_WITHHELD;
    if (strcmp(order->kind, "mute") == 0) return TYD_OK;
    if (order->item[0]) {
        size_t place = strtoul(order->item, NULL, 10);
        if (place >= bag->n_swords) return GOODS__REFUSAL__TOO_FEW_GOODS;
        good->kind = "sword";
        good->count = 1;
        TYD_TRY(tyd_set_bytes(ctx, &good->state, tyd_text(bag->swords[place])));
        TYD_REMOVE(ctx, bag, swords, place);
    } else {
        bag->gold -= order->count;
        if (bag->gold < 0) return GOODS__REFUSAL__TOO_FEW_GOODS;
        good->kind = order->kind;
        good->count = order->count;
    }
    char entry[256];
    entry_spell(entry, order->way, true, good, order->to);
    return note(ctx, entry);
}

static tyd_status post_gold(tyd_ctx *ctx, tyd_bytes to, uint32_t count, bool is_sent) {
    Goods__Good gold = GOODS__GOOD__INIT;
    gold.kind = "gold";
    gold.count = count;
    Mail__GameLetter letter = MAIL__GAME_LETTER__INIT;
    letter.from_name = "The king";
    letter.subject = "Well done";
    letter.goods = (Goods__Good *[]){&gold};
    letter.n_goods = 1;
    return is_sent ? mail_admin_post_send_to(ctx, "mailbox", to, &letter)
                   : mail_admin_post_call_to(ctx, "mailbox", to, &letter);
}

static tyd_status give(tyd_ctx *ctx, void *state, const Goods__Giving *order) {
    Bags__Bag *bag = tyd_saved(ctx);
    if (strcmp(order->kind, "crate") == 0)
        return post_gold(ctx, tyd_actor_key(ctx), order->count, false);
    if (order->state.len > 0) {
        if (bag->n_swords >= sword_slots) return GOODS__REFUSAL__NO_ROOM_FOR_GOODS;
        tyd_bytes name = tyd_bytes_of(order->state.data, order->state.len);
        TYD_TRY(tyd_set_text(ctx, TYD_APPEND(ctx, bag, swords), name));
    } else {
        bag->gold += order->count;
    }
    char entry[256];
    Goods__Good good = {.kind = order->kind, .count = order->count, .state = order->state};
    entry_spell(entry, order->way, false, &good, order->from);
    return note(ctx, entry);
}

static tyd_status look(tyd_ctx *ctx, void *state, Bags__Bag *reply) {
    *reply = *(Bags__Bag *)tyd_saved(ctx);
    return TYD_OK;
}

static tyd_status rotate(tyd_ctx *ctx, void *state) {
    Bags__Bag *bag = tyd_saved(ctx);
    if (bag->n_swords == 0) return TYD_OK;
    tyd_bytes first = tyd_text(bag->swords[0]);
    TYD_TRY(tyd_set_text(ctx, TYD_APPEND(ctx, bag, swords), first));
    return TYD_REMOVE(ctx, bag, swords, 0) ? TYD_OK : TYD_FAILED;
}

static tyd_status reward(tyd_ctx *ctx, void *state, const Bags__Prize *prize) {
    char entry[16];
    sprintf(entry, "*%u;", prize->gold);
    TYD_TRY(note(ctx, entry));
    TYD_TRY(post_gold(ctx, tyd_text(prize->to), prize->gold, prize->is_sent));
    return prize->is_undone ? TYD_REFUSED : TYD_OK;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    Bags__Bag *bag = tyd_saved(ctx);
    tyd_bytes key = tyd_actor_key(ctx);
    if (!tyd_saved_is_new(ctx)) return TYD_OK;
    bag->gold = FIRST_GOLD;
    for (int i = 1; i <= FIRST_SWORDS; i++) {
        char name[64];
        sprintf(name, "%.*s%d", (int)key.size, (const char *)key.data, i);
        TYD_TRY(tyd_set_text(ctx, TYD_APPEND(ctx, bag, swords), tyd_text(name)));
    }
    return TYD_OK;
}

static tyd_status pass_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_client_info caller;
    tyd_bytes reply;
    if (tyd_client_describe(ctx, msg->client, &caller) != TYD_OK) return TYD_OK;
    tyd_status status =
        tyd_call_to(ctx, "player", tyd_text(caller.account), msg->opcode, msg->body, &reply);
    return status == TYD_OK ? tyd_reply(ctx, msg, reply) : tyd_reply_status(ctx, msg, status);
}

static const tyd_actor_def player_actor = {
    .name = "player",
    .is_persistent = true,
    .saved = &bags__bag__descriptor,
    .on_start = start,
    .handlers =
        TYD_HANDLERS({GOODS_TAKE(take)}, {GOODS_GIVE(give), .awaits = true}, {BAGS_LOOK(look)},
                     {BAGS_ROTATE(rotate)}, {BAGS_REWARD(reward), .awaits = true})};

#define PASSED_ON(rpc) \
    { .opcode = (rpc), .fn = pass_on, .from_client = true, .awaits = true, .max_size = 400 }

static const tyd_actor_def hand_actor = {.name = "hand",
                                         .route = TYD_PER_CLIENT,
                                         .handlers = TYD_HANDLERS(PASSED_ON(BAGS_LOOK_OPCODE),
                                                                  PASSED_ON(BAGS_ROTATE_OPCODE),
                                                                  PASSED_ON(BAGS_REWARD_OPCODE))};

const tyd_module_def bags_module =
    TYD_MODULE_DEF(.name = "bags", .opcodes = TYD_OPCODES({900, 999}, {5900, 5999}),
                   .schemas = TYD_SCHEMAS(&tickyard_goods_schema, &bags_schema),
                   .actors = TYD_ACTORS(&player_actor, &hand_actor));

const char *bag_of(player *self) {
    static char text[256];
    OK(ask(self, BAGS_LOOK_OPCODE, NULL));
    const Bags__Bag *bag = reply_as(self, &bags__bag__descriptor);
    char *end = text + sprintf(text, "%lld", (long long)bag->gold);
    for (size_t i = 0; i < bag->n_swords; i++) end += sprintf(end, " %s", bag->swords[i]);
    return text;
}

const char *goods_spelt(Goods__Good *const *goods, size_t count) {
    static char text[256];
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < count; i++) {
        ProtobufCBinaryData state = goods[i]->state;
        if (i > 0) *end++ = ' ';
        end += state.len ? sprintf(end, "%.*s", (int)state.len, (char *)state.data)
                         : sprintf(end, "%u", goods[i]->count);
    }
    return text;
}
