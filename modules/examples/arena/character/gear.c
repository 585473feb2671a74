/* A player's bag and worn items, the stats that they give, and the bag as goods to trade and mail.
 */
#include <strings.h>

#include "character.h"

static const stats naked = {TYD_FIXED(12), TYD_FIXED(100), TYD_FIXED(6)};

/* An empty place is an item with no name, and so is one whose row has been taken out. */
static const item *item_named(tyd_ctx *ctx, const char *name) {
    static const item nothing = {.name = ""};
    const item *row = tyd_table_find(tyd_table_get(ctx, "items"), name);
    return row ? row : &nothing;
}

/* A list may be shorter than the places that there are, and after an edit, longer. */
static const char *worn_at(const Profile *own, size_t place) {
    return place < own->n_worn ? own->worn[place] : "";
}

static const char *bag_at(const Profile *own, size_t place) {
    return place < own->n_bag && place < LIMIT__BAG_SIZE ? own->bag[place] : "";
}

tyd_status gear_put_on(tyd_ctx *ctx, Profile *own, size_t place, const char *name) {
    while (own->n_worn <= place) {
        if (!TYD_APPEND(ctx, own, worn)) return TYD_NO_MEMORY;
    }
    return tyd_set_text(ctx, &own->worn[place], tyd_text(name));
}

tyd_status gear_put_in_bag(tyd_ctx *ctx, Profile *own, size_t place, const char *name) {
    while (own->n_bag <= place) {
        if (!TYD_APPEND(ctx, own, bag)) return TYD_NO_MEMORY;
    }
    return tyd_set_text(ctx, &own->bag[place], tyd_text(name));
}

static stats stats_of(tyd_ctx *ctx, const Profile *own) {
    stats total = naked;
    for (size_t i = 0; i < LIMIT__SLOTS; i++) {
        const stats *bonus = &item_named(ctx, worn_at(own, i))->bonus;
        total.damage += bonus->damage;
        total.max_hp += bonus->max_hp;
        total.speed += bonus->speed;
    }
    return total;
}

tyd_status gear_dress_body(tyd_ctx *ctx, const player *self) {
    if (!self->body.bits) return TYD_OK; /* it is dressed when it arrives */
    stats total = stats_of(ctx, tyd_saved(ctx));
    tyd_status status = tyd_unit_set_base(ctx, self->body, "damage", total.damage);
    if (status == TYD_OK) status = tyd_unit_set_base(ctx, self->body, "max_hp", total.max_hp);
    if (status == TYD_OK) status = tyd_unit_set_base(ctx, self->body, "speed", total.speed);
    return unless_gone(status);
}

static float as_float(tyd_fixed value) {
    return (float)tyd_fixed_to_double(value);
}

static tyd_status describe_item(Item *shown, const item *row) {
    if (!shown) return TYD_NO_MEMORY;
    shown->name = (char *)row->name;
    shown->slot = row->slot;
    shown->damage = as_float(row->bonus.damage);
    shown->max_hp = as_float(row->bonus.max_hp);
    shown->speed = as_float(row->bonus.speed);
    return TYD_OK;
}

tyd_status gear_push_sheet(tyd_ctx *ctx, const player *self) {
    if (!self->client.bits) return TYD_OK;
    const Profile *own = tyd_saved(ctx);
    stats total = stats_of(ctx, own);
    Sheet sheet = SHEET__INIT;
    sheet.kills = own->kills;
    sheet.kills_today = own->kills_today;
    sheet.damage = as_float(total.damage);
    sheet.max_hp = as_float(total.max_hp);
    sheet.speed = as_float(total.speed);
    for (size_t i = 0; i < LIMIT__SLOTS; i++)
        TYD_TRY(describe_item(TYD_APPEND(ctx, &sheet, worn), item_named(ctx, worn_at(own, i))));
    for (size_t i = 0; i < LIMIT__BAG_SIZE; i++)
        TYD_TRY(describe_item(TYD_APPEND(ctx, &sheet, bag), item_named(ctx, bag_at(own, i))));
    return unless_away(sheet_push(ctx, self->client, &sheet));
}

/* The first place in the bag that has this item, or with "" is empty. BAG_SIZE if there is none. */
static size_t place_of(tyd_ctx *ctx, const Profile *own, const char *name) {
    size_t place = 0;
    while (place < LIMIT__BAG_SIZE && strcmp(item_named(ctx, bag_at(own, place))->name, name) != 0)
        place++;
    return place;
}

/* The replies to these three wait for the disk, so no crash undoes a change that the client has
 * seen succeed. */

/* The mailbox is held during the call, so the place in the bag is still free after it. The ground
 * is not saved, so if this is undone, the item is gone. */
tyd_status gear_pick_up(tyd_ctx *ctx, void *state, const PickUpRequest *request) {
    player *self = state;
    TYD_TRY(player_may_act(ctx, self));
    Profile *own = tyd_saved(ctx);
    size_t place = place_of(ctx, own, "");
    if (place == LIMIT__BAG_SIZE) return REFUSAL__NO_ROOM;

    grab hand = {self->body, request->loot};
    tyd_bytes name;
    TYD_TRY(refuse_if_away(tyd_call(ctx, self->zone, OP_TAKE_LOOT, TYD_BODY(hand), &name)));
    TYD_TRY(gear_put_in_bag(ctx, own, place, name.data));
    return gear_push_sheet(ctx, self);
}

static bool holds(const Profile *own, const BagRequest *request) {
    const char *name = bag_at(own, request->place);
    return name[0] && (!request->item[0] || strcasecmp(name, request->item) == 0);
}

tyd_status gear_wear(tyd_ctx *ctx, void *state, const BagRequest *request) {
    TYD_TRY(player_may_act(ctx, state));
    Profile *own = tyd_saved(ctx);
    const item *row = item_named(ctx, bag_at(own, request->place));
    if (!holds(own, request) || !row->name[0]) return REFUSAL__NOT_THERE;
    TYD_TRY(gear_put_in_bag(ctx, own, request->place, worn_at(own, row->slot)));
    TYD_TRY(gear_put_on(ctx, own, row->slot, row->name));
    tyd_metric_add(ctx, METRIC_ITEMS_WORN, 1);
    TYD_TRY(gear_dress_body(ctx, state));
    return gear_push_sheet(ctx, state);
}

tyd_status gear_discard(tyd_ctx *ctx, void *state, const BagRequest *request) {
    TYD_TRY(player_may_act(ctx, state));
    Profile *own = tyd_saved(ctx);
    if (!holds(own, request)) return REFUSAL__NOT_THERE;
    TYD_TRY(gear_put_in_bag(ctx, own, request->place, ""));
    return gear_push_sheet(ctx, state);
}

/* Trade and mail call these two. A refusal undoes what they have changed, and so does any later one
 * in the same swap. A good's kind is an item's name. */

tyd_status gear_take(tyd_ctx *ctx, void *state, const Goods__Taking *order, Goods__Good *taken) {
    Profile *own = tyd_saved(ctx);
    for (uint32_t i = 0; i < order->count; i++) {
        size_t place = place_of(ctx, own, order->kind);
        if (place == LIMIT__BAG_SIZE) return GOODS__REFUSAL__TOO_FEW_GOODS;
        TYD_TRY(gear_put_in_bag(ctx, own, place, ""));
    }
    taken->kind = order->kind;
    taken->count = order->count;
    return gear_push_sheet(ctx, state);
}

/* One that the tables lack would count as nothing, so it stays in its letter. */
tyd_status gear_give(tyd_ctx *ctx, void *state, const Goods__Giving *order) {
    Profile *own = tyd_saved(ctx);
    if (!item_named(ctx, order->kind)->name[0]) return GOODS__REFUSAL__GOODS_WITHHELD;
    for (uint32_t i = 0; i < order->count; i++) {
        size_t place = place_of(ctx, own, "");
        if (place == LIMIT__BAG_SIZE) return GOODS__REFUSAL__NO_ROOM_FOR_GOODS;
        TYD_TRY(gear_put_in_bag(ctx, own, place, order->kind));
    }
    return gear_push_sheet(ctx, state);
}
