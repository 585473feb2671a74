/* A player's bag and worn items, and the stats that they give. */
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
    return place < own->n_bag && place < BAG_SIZE ? own->bag[place] : "";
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
    for (size_t i = 0; i < SLOTS; i++) {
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
    TYD_TRY(tyd_unit_set_base(ctx, self->body, "damage", total.damage));
    TYD_TRY(tyd_unit_set_base(ctx, self->body, "max_hp", total.max_hp));
    return tyd_unit_set_base(ctx, self->body, "speed", total.speed);
}

static void write_stats(tyd_writer *out, stats values) {
    tyd_write_f32(out, (float)tyd_fixed_to_double(values.damage));
    tyd_write_f32(out, (float)tyd_fixed_to_double(values.max_hp));
    tyd_write_f32(out, (float)tyd_fixed_to_double(values.speed));
}

static void write_item(tyd_writer *out, const item *row) {
    tyd_write_text(out, row->name);
    tyd_write_u8(out, (uint8_t)row->slot);
    write_stats(out, row->bonus);
}

tyd_status gear_push_profile(tyd_ctx *ctx, const player *self) {
    if (!self->client.bits) return TYD_OK;
    const Profile *own = tyd_saved(ctx);
    uint8_t room[(1 + SLOTS + BAG_SIZE) * (sizeof(row_name) + 16)];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_u32(&out, own->kills);
    tyd_write_u32(&out, own->kills_today);
    write_stats(&out, stats_of(ctx, own));
    for (size_t i = 0; i < SLOTS; i++) write_item(&out, item_named(ctx, worn_at(own, i)));
    for (size_t i = 0; i < BAG_SIZE; i++) write_item(&out, item_named(ctx, bag_at(own, i)));
    return unless_gone(tyd_client_push(ctx, self->client, PUSH_PROFILE, tyd_written(&out)));
}

/* The mailbox is held during the call, so the place in the bag is still free after it. The ground
 * is not saved, so if this is undone, the item is gone. */
static tyd_status pick_up(tyd_ctx *ctx, player *self, uint32_t loot) {
    Profile *own = tyd_saved(ctx);
    size_t place = 0;
    while (place < BAG_SIZE && item_named(ctx, bag_at(own, place))->name[0]) place++;
    if (place == BAG_SIZE) return REFUSED_NO_ROOM;

    grab hand = {self->body, loot};
    tyd_bytes name;
    TYD_TRY(tyd_call(ctx, self->zone, OP_TAKE_LOOT, TYD_BODY(hand), &name));
    return gear_put_in_bag(ctx, own, place, name.data);
}

/* What was in the slot takes the item's place in the bag. */
static tyd_status wear(tyd_ctx *ctx, player *self, uint32_t place) {
    Profile *own = tyd_saved(ctx);
    const item *row = item_named(ctx, bag_at(own, place));
    if (!row->name[0]) return REFUSED_NOT_THERE;
    TYD_TRY(gear_put_in_bag(ctx, own, place, worn_at(own, row->slot)));
    TYD_TRY(gear_put_on(ctx, own, row->slot, row->name));
    tyd_metric_add(ctx, METRIC_ITEMS_WORN, 1);
    return gear_dress_body(ctx, self);
}

static tyd_status discard(tyd_ctx *ctx, player *self, uint32_t place) {
    Profile *own = tyd_saved(ctx);
    return bag_at(own, place)[0] ? gear_put_in_bag(ctx, own, place, "") : REFUSED_NOT_THERE;
}

typedef tyd_status gear_change(tyd_ctx *ctx, player *self, uint32_t number);

/* Each request's body is one number, of the size that its handler states. The reply waits for the
 * disk, so no crash undoes a change that the client has seen succeed. */
static tyd_status change(tyd_ctx *ctx, player *self, const tyd_msg *msg, gear_change *make) {
    tyd_reader body = tyd_reader_of(msg->body);
    uint32_t number = (uint32_t)tyd_read_unsigned(&body, msg->body.size);
    tyd_status status = player_may_act(ctx, self);
    if (status == TYD_OK) status = make(ctx, self, number);
    if (status == TYD_OK) status = gear_push_profile(ctx, self);
    return answer(ctx, msg, status);
}

tyd_status gear_pick_up(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return change(ctx, state, msg, pick_up);
}

tyd_status gear_wear(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return change(ctx, state, msg, wear);
}

tyd_status gear_discard(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return change(ctx, state, msg, discard);
}
