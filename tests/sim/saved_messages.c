/* What game code can do to a saved message, and what is refused. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "relic.pb-c.h"
#include "vault.h"

TestSuite(saved_messages, .init = cr_redirect_stderr, .fini = close_vaults);

#define RELIC ((Relic *)tyd_saved(ctx))
#define EXPECT_TEXT(text, expected) EXPECT(strcmp(text, expected), 0)

/* The check runs in the next handler, and again after a crash. */
static void expect_kept(script *change, script *check) {
    ask_vault_to("ann", change);
    ask_vault_to("ann", check);
    EXPECT_SAID(TYD_OK, TYD_OK);
    crash_for(0);
    ask_vault_to("ann", check);
    EXPECT_SAID(TYD_OK);
}

static void open_relics(void) {
    plan.def.saved = &relic__descriptor;
    open_vaults();
}

static tyd_status fill(tyd_ctx *ctx) {
    Vault *self = SAVED;
    for (uint32_t i = 0; i < 100; i++) {
        Item *item = TYD_APPEND(ctx, self, items);
        item->count = i;
        OK(tyd_set_text(ctx, &item->name, tyd_text((char[]){(char)('a' + i % 26), 0})));
        *(int64_t *)TYD_APPEND(ctx, self, marks) = i;
    }
    ((Item *)TYD_NESTED(ctx, self, favourite))->count = 5;
    EXPECT(((Item *)TYD_NESTED(ctx, self, favourite))->count, 5);
    return tyd_set_bytes(ctx, &self->seal, tyd_bytes_of("a\0b", 3));
}

static tyd_status check_filled(tyd_ctx *ctx) {
    const Vault *self = SAVED;
    EXPECT(self->n_items + self->n_marks, 200);
    for (int i = 0; i < 100; i++)
        EXPECT(self->items[i]->count + self->marks[i] + self->items[i]->name[0],
               2 * i + 'a' + i % 26);
    EXPECT(self->favourite->count, 5);
    EXPECT(self->seal.len == 3 && self->seal.data[2] == 'b', true);
    return TYD_OK;
}

static tyd_status thin_out(tyd_ctx *ctx) {
    Vault *self = SAVED;
    EXPECT(TYD_REMOVE(ctx, self, items, 100), false);
    EXPECT(TYD_REMOVE(ctx, self, items, 0) && TYD_REMOVE(ctx, self, marks, 50), true);
    *(int64_t *)TYD_APPEND(ctx, self, marks) = -1;
    self->items[1]->count = 77;
    self->favourite = NULL;
    return TYD_OK;
}

static tyd_status check_thinned(tyd_ctx *ctx) {
    const Vault *self = SAVED;
    EXPECT(self->n_items, 99);
    EXPECT(self->items[0]->count == 1 && self->items[1]->count == 77 && !self->favourite, true);
    EXPECT(self->marks[50] == 51 && self->marks[99] == -1, true);
    return TYD_OK;
}

static tyd_status thin_out_and_refuse(tyd_ctx *ctx) {
    OK(thin_out(ctx));
    return TYD_REFUSED;
}

Test(saved_messages, lists_and_nested_messages_grow_shrink_and_are_undone) {
    open_vaults();
    expect_kept(fill, check_filled);
    run_in_vault("ann", thin_out_and_refuse);
    run_in_vault("ann", check_filled);
    expect_kept(thin_out, check_thinned);
}

static tyd_status assign_directly(tyd_ctx *ctx) {
    static char name[8];
    static Item item = ITEM__INIT;
    item.name = strcpy(name, "sword");
    SAVED->favourite = &item;
    SAVED->motto = (char *)(uintptr_t) "onward";
    SAVED->seal =
        (ProtobufCBinaryData){own_message->body.size, (uint8_t *)(uintptr_t)own_message->body.data};
    return TYD_OK;
}

static tyd_status check_assigned(tyd_ctx *ctx) {
    EXPECT_TEXT(SAVED->motto, "onward");
    EXPECT_TEXT(SAVED->favourite->name, "sword");
    EXPECT(memcmp(SAVED->seal.data, SCRIPT_BODY(assign_directly).data, SAVED->seal.len), 0);
    SAVED->motto[0] = 'o'; /* which no literal would allow */
    return TYD_OK;
}

Test(saved_messages, literals_and_bodies_that_are_assigned_directly_become_its_own) {
    open_vaults();
    expect_kept(assign_directly, check_assigned);
}

static tyd_status share_an_item(tyd_ctx *ctx) {
    SAVED->favourite = TYD_APPEND(ctx, SAVED, items);
    SAVED->favourite->count = 1;
    return TYD_OK;
}

static tyd_status change_one_of_them(tyd_ctx *ctx) {
    SAVED->favourite->count++;
    EXPECT(SAVED->items[0]->count, 1);
    return TYD_OK;
}

Test(saved_messages, a_message_that_two_fields_share_becomes_two) {
    open_vaults();
    expect_kept(share_an_item, change_one_of_them);
}

static tyd_status set_bad_texts(tyd_ctx *ctx) {
    say(ctx, tyd_set_text(ctx, &SAVED->motto, tyd_bytes_of("a\0b", 3)));
    say(ctx, tyd_set_text(ctx, &SAVED->motto, tyd_text("\xff")));
    return say(ctx, SAVED->motto[0]);
}

Test(saved_messages, a_text_must_be_utf_8_with_no_zero) {
    open_vaults();
    run_in_vault("ann", set_bad_texts);
    EXPECT_SAID(TYD_INVALID, TYD_INVALID, 0);
}

static tyd_status set_optionals_and_a_oneof(tyd_ctx *ctx) {
    EXPECT(RELIC->charges, 3);
    RELIC->gold = 9;
    RELIC->charges = 0;
    RELIC->power_case = RELIC__POWER_STRENGTH;
    RELIC->strength = 5;
    RELIC->power_case = RELIC__POWER_SPELL;
    Branch *spell = TYD_NESTED(ctx, RELIC, spell);
    OK(tyd_set_text(ctx, TYD_APPEND(ctx, RELIC, owners), tyd_text("ann")));
    return tyd_set_text(ctx, &spell->label, tyd_text("frost"));
}

static tyd_status check_relic(tyd_ctx *ctx) {
    EXPECT(RELIC->charges == 0 && RELIC->power_case == RELIC__POWER_SPELL, true);
    EXPECT_TEXT(RELIC->spell->label, "frost");
    EXPECT_TEXT(RELIC->owners[0], "ann");
    return RELIC->gold >= 9 ? TYD_OK : TYD_FAILED;
}

Test(saved_messages, an_optional_needs_no_has_and_a_oneof_can_change_its_case) {
    open_relics();
    expect_kept(set_optionals_and_a_oneof, check_relic);
}

static tyd_status earn_as_the_earlier_build(tyd_ctx *ctx) {
    PlainRelic *self = tyd_saved(ctx);
    self->warmth++;
    return say(ctx, ++self->gold);
}

Test(saved_messages, a_build_keeps_the_fields_that_it_does_not_know) {
    open_relics();
    run_in_vault("ann", set_optionals_and_a_oneof);
    plan.def.saved = &plain_relic__descriptor;
    restart_after(0);
    run_in_vault("ann", earn_as_the_earlier_build);
    plan.def.saved = &relic__descriptor;
    reload_vaults();
    ask_vault_to("ann", check_relic);
    EXPECT_SAID(10, TYD_OK);
}

Test(saved_messages, a_build_that_contradicts_the_store_is_refused_by_name) {
    open_relics();
    run_in_vault("ann", set_optionals_and_a_oneof);
    plan.def.saved = &vault__descriptor;
    tyd_error error;
    cr_assert_neq(try_to_reload_vaults(&error), TYD_OK);
    cr_assert(strstr(error.message, "charges"), "%s", error.message);
}

static int flaw;

static tyd_status make_a_flaw(tyd_ctx *ctx) {
    static Branch blank;
    Branch *tree = TYD_NESTED(ctx, RELIC, tree);
    RELIC->gold++;
    switch (flaw) {
    case 0: TYD_APPEND(ctx, tree, twigs), tree->twigs[0] = tree; break;
    case 1: TYD_APPEND(ctx, tree, twigs), tree->twigs[0] = NULL; break;
    case 2: *(char **)TYD_APPEND(ctx, RELIC, owners) = NULL; break;
    case 3: RELIC->n_owners++; break;
    case 4: RELIC->strength = 5; break;
    default: RELIC->tree = &blank; break;
    }
    return TYD_OK;
}

static tyd_status say_relics_gold(tyd_ctx *ctx) {
    return say(ctx, RELIC->gold);
}

Test(saved_messages, one_that_cannot_be_encoded_is_undone_and_the_log_names_the_field) {
    open_relics();
    for (flaw = 0; flaw < 6; flaw++) {
        ask_vault_to("ann", make_a_flaw);
        run_in_vault("ann", say_relics_gold);
        EXPECT_SAID(TYD_INVALID, 0);
    }
    expect_log("twigs nests over 32 deep");
    expect_log("owners has an item that is NULL");
}

static const char large[TYD_VALUE_MAX - 256];

static tyd_status nearly_fill(tyd_ctx *ctx) {
    return tyd_set_bytes(ctx, &SAVED->seal, TYD_BODY(large));
}

static tyd_status check_size(tyd_ctx *ctx) {
    return SAVED->seal.len == sizeof large ? TYD_OK : TYD_FAILED;
}

static tyd_status take_without_end(tyd_ctx *ctx) {
    while (nearly_fill(ctx) == TYD_OK) SAVED->gold++;
    return say(ctx, SAVED->gold);
}

Test(saved_messages, it_may_have_nearly_4_mib_but_a_handler_that_takes_over_64_is_undone) {
    open_vaults();
    expect_kept(nearly_fill, check_size);
    ask_vault_to("ann", take_without_end);
    EXPECT_SAID(16, TYD_NO_MEMORY);
    EXPECT(GOLD("ann"), 0);
}
