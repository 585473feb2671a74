/* Keeps letters, and sends back those that expire. It calls nobody, so game code may call it from
 * any transaction, even from within Give. */
#include "mailbox.h"

#include <string.h>

#include "common/callers.h"
#include "common/goods/holder.h"
#include "common/seconds.h"
#include "mailbox.tyd.h"
#include "metrics.h"
#include "wording.h"

enum { OP_EXPIRE = 810 };
enum { PAGE_LETTERS = 20, MINUTE = 60 };

/* Players can fill a box to the first, and the game to the second. Parcels that come back go on
 * top, so there are at most 250 letters, of 10 KB each: within the 4 MiB that an actor may save. */
enum { PLAYERS_LIMIT = 100, GAMES_LIMIT = 200, PARCELS_MAX = 50, FROM_ONE_SENDER_MAX = 20 };

static bool is_players(const Mail__Letter *letter) {
    return letter->from[0] && !letter->is_returned;
}

/* Goods that have nowhere to go back to wait for good. */
static void set_expiry(const tyd_ctx *ctx, Mail__Letter *letter) {
    bool lasts = letter->n_goods > 0 && !is_players(letter);
    letter->expires_at = lasts ? 0 : seconds_now(ctx) + tyd_setting_integer(ctx, "keep_seconds");
}

static tyd_status tell(tyd_ctx *ctx, tyd_client client, Mail__Letter *arrived) {
    const Mail__Box *box = tyd_saved(ctx);
    Mail__MailNews news = MAIL__MAIL_NEWS__INIT;
    news.letters = (uint32_t)box->n_letters;
    for (size_t i = 0; i < box->n_letters; i++) {
        news.unread += !box->letters[i]->is_read;
        news.with_goods += box->letters[i]->n_goods > 0;
    }
    news.arrived = arrived;
    if (arrived) news.has_arrived_case = MAIL__MAIL_NEWS__HAS_ARRIVED_ARRIVED;
    return unless_away(mail_news_push(ctx, client, &news));
}

static tyd_status schedule(tyd_ctx *ctx) {
    const Mail__Box *box = tyd_saved(ctx);
    int64_t first = 0;
    for (size_t i = 0; i < box->n_letters; i++) {
        int64_t at = box->letters[i]->expires_at;
        if (at > 0 && (!first || at < first)) first = at;
    }
    tyd_wall_time due;
    bool is_set = tyd_durable_due(ctx, "expiry", &due) == TYD_OK;
    if (!first) return is_set ? tyd_durable_cancel(ctx, "expiry") : TYD_OK;
    if (is_set && due == TYD_SEC(first)) return TYD_OK;
    tyd_durable_def expiry = {.name = "expiry", .handler = "expire", .at = TYD_SEC(first)};
    return tyd_durable_start(ctx, &expiry);
}

/* Every change to the letters ends with this. */
static tyd_status changed(tyd_ctx *ctx, Mail__Letter *arrived) {
    account_id owner = own_account(ctx);
    TYD_TRY(schedule(ctx));
    return tell(ctx, tyd_client_find(ctx, owner.text), arrived);
}

static tyd_status file(tyd_ctx *ctx, const Mail__Letter *given) {
    Mail__Box *box = tyd_saved(ctx);
    Mail__Letter *letter = TYD_APPEND(ctx, box, letters);
    if (!letter) return TYD_NO_MEMORY;
    *letter = *given;
    letter->id = ++box->last_id;
    letter->arrived_at = seconds_now(ctx);
    letter->is_read = false;
    set_expiry(ctx, letter);
    return changed(ctx, letter);
}

/* A parcel is sent back in the commit that takes it out, and so is never in both boxes or none. */
static tyd_status take_out(tyd_ctx *ctx, size_t place) {
    Mail__Box *box = tyd_saved(ctx);
    const Mail__Letter *letter = box->letters[place];
    if (letter->n_goods > 0) {
        account_id owner = own_account(ctx);
        Mail__Letter back = *letter;
        back.from = owner.text;
        back.from_name = box->name;
        back.is_returned = true;
        TYD_TRY(mailbox_take_back_send_to(ctx, MAILBOX, tyd_text(letter->from), &back));
    }
    return TYD_REMOVE(ctx, box, letters, place) ? TYD_OK : TYD_NO_MEMORY;
}

static tyd_status expire(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Mail__Box *box = tyd_saved(ctx);
    for (size_t i = box->n_letters; i-- > 0;) {
        int64_t at = box->letters[i]->expires_at;
        if (at > 0 && at <= seconds_now(ctx)) TYD_TRY(take_out(ctx, i));
    }
    return changed(ctx, NULL);
}

static tyd_status greet(tyd_ctx *ctx, void *state, const Mail__Reader *reader) {
    return tell(ctx, (tyd_client){reader->client}, NULL);
}

/* By the receipts, so that a new login does not start the count afresh. */
static bool is_too_soon(const tyd_ctx *ctx, const Mail__Box *box) {
    size_t most = (size_t)tyd_setting_integer(ctx, "letters_per_minute");
    if (box->n_receipts < most) return false;
    int64_t then = box->receipts[box->n_receipts - most]->sent_at;
    return then <= seconds_now(ctx) && then > seconds_now(ctx) - MINUTE;
}

static tyd_status record(tyd_ctx *ctx, void *state, const Mail__Receipt *given,
                         Mail__Recorded *reply) {
    Mail__Box *box = tyd_saved(ctx);
    for (size_t i = 0; i < box->n_receipts; i++) {
        if (box->receipts[i]->draft != given->draft) continue;
        reply->is_repeat = true;
        return box->receipts[i]->digest == given->digest ? TYD_OK : MAIL__REFUSAL__DRAFT_ID_USED;
    }
    if (is_too_soon(ctx, box)) return MAIL__REFUSAL__MAILING_TOO_FAST;
    if (given->is_parcel && box->parcels >= PARCELS_MAX) return MAIL__REFUSAL__TOO_MANY_PARCELS;
    box->parcels += given->is_parcel != 0;
    if (box->n_receipts >= RECEIPTS_MAX) TYD_REMOVE(ctx, box, receipts, 0);
    Mail__Receipt *receipt = TYD_APPEND(ctx, box, receipts);
    if (!receipt) return TYD_NO_MEMORY;
    *receipt = *given;
    receipt->sent_at = seconds_now(ctx);
    return TYD_OK;
}

static tyd_status deliver(tyd_ctx *ctx, void *state, const Mail__Delivery *delivery) {
    Mail__Box *box = tyd_saved(ctx);
    size_t from_sender = 0;
    for (size_t i = 0; i < box->n_letters; i++) {
        const Mail__Letter *each = box->letters[i];
        from_sender += is_players(each) && strcmp(each->from, delivery->letter->from) == 0;
    }
    if (box->n_letters >= PLAYERS_LIMIT || from_sender >= FROM_ONE_SENDER_MAX)
        return MAIL__REFUSAL__MAILBOX_FULL;
    box->name = delivery->to_name;
    return file(ctx, delivery->letter);
}

/* A full box is no refusal, which would use up a reward that came by a send. */
static tyd_status post(tyd_ctx *ctx, void *state, const Mail__GameLetter *given) {
    const Mail__Box *box = tyd_saved(ctx);
    Mail__Letter letter = MAIL__LETTER__INIT;
    if (tyd_actor_key(ctx).size > TYD_NAME_MAX) return MAIL__REFUSAL__NO_SUCH_RECIPIENT;
    TYD_TRY(letter_word(ctx, &letter, given->subject, given->text));
    TYD_TRY(letter_sign(ctx, &letter, given->from_name));
    TYD_TRY(goods_check(given->goods, given->n_goods));
    if (box->n_letters >= GAMES_LIMIT) return TYD_FULL;
    letter.goods = given->goods;
    letter.n_goods = given->n_goods;
    TYD_TRY(file(ctx, &letter));
    return tyd_metric_add(ctx, METRIC_POSTED, 1);
}

static tyd_status take_back(tyd_ctx *ctx, void *state, const Mail__Letter *letter) {
    TYD_TRY(file(ctx, letter));
    return tyd_metric_add(ctx, METRIC_RETURNED, 1);
}

static tyd_status settle(tyd_ctx *ctx, void *state) {
    Mail__Box *box = tyd_saved(ctx);
    if (box->parcels > 0) box->parcels--;
    return TYD_OK;
}

static tyd_status list(tyd_ctx *ctx, void *state, const Mail__LetterQuery *query,
                       Mail__Letters *page) {
    const Mail__Box *box = tyd_saved(ctx);
    for (size_t i = box->n_letters; i-- > 0;) {
        if (query->before && box->letters[i]->id >= query->before) continue;
        page->has_more = page->n_letters == PAGE_LETTERS;
        if (page->has_more) break;
        Mail__Letter *last = TYD_APPEND(ctx, page, letters);
        if (!last) return TYD_NO_MEMORY;
        *last = *box->letters[i];
    }
    return TYD_OK;
}

/* NULL if there is none. */
static Mail__Letter *find(const tyd_ctx *ctx, const Mail__LetterId *wanted, size_t *place) {
    const Mail__Box *box = tyd_saved(ctx);
    for (*place = 0; *place < box->n_letters; ++*place) {
        if (box->letters[*place]->id == wanted->id) return box->letters[*place];
    }
    return NULL;
}

static tyd_status mark_read(tyd_ctx *ctx, void *state, const Mail__LetterId *wanted) {
    size_t place;
    Mail__Letter *letter = find(ctx, wanted, &place);
    if (!letter) return MAIL__REFUSAL__NO_SUCH_LETTER;
    letter->is_read = true;
    return changed(ctx, NULL);
}

static tyd_status unpack(tyd_ctx *ctx, void *state, const Mail__LetterId *wanted,
                         Mail__Letter *reply) {
    size_t place;
    Mail__Letter *letter = find(ctx, wanted, &place);
    if (!letter) return MAIL__REFUSAL__NO_SUCH_LETTER;
    if (letter->n_goods == 0) return MAIL__REFUSAL__NOTHING_TO_CLAIM;
    *reply = *letter;
    letter->n_goods = 0;
    letter->is_read = true;
    if (letter->is_returned) {
        TYD_TRY(settle(ctx, state));
        TYD_TRY(take_out(ctx, place)); /* its place is free for another parcel */
    } else if (is_players(letter)) {
        TYD_TRY(mailbox_settle_send_to(ctx, MAILBOX, tyd_text(letter->from)));
    } else {
        set_expiry(ctx, letter);
    }
    return changed(ctx, NULL);
}

static tyd_status send_back(tyd_ctx *ctx, void *state, const Mail__LetterId *wanted) {
    size_t place;
    const Mail__Letter *letter = find(ctx, wanted, &place);
    if (!letter) return MAIL__REFUSAL__NO_SUCH_LETTER;
    if (!is_players(letter) || letter->n_goods == 0) return MAIL__REFUSAL__CANNOT_SEND_BACK;
    TYD_TRY(take_out(ctx, place));
    return changed(ctx, NULL);
}

static tyd_status discard(tyd_ctx *ctx, void *state, const Mail__LetterId *wanted) {
    size_t place;
    const Mail__Letter *letter = find(ctx, wanted, &place);
    if (!letter) return MAIL__REFUSAL__NO_SUCH_LETTER;
    if (letter->n_goods > 0) return MAIL__REFUSAL__LETTER_HAS_GOODS;
    TYD_TRY(take_out(ctx, place));
    return changed(ctx, NULL);
}

const tyd_actor_def mailbox_actor = {
    .name = MAILBOX,
    .is_persistent = true,
    .saved = &mail__box__descriptor,
    .on_undelivered = log_unless_away,
    .handlers = TYD_HANDLERS({MAILBOX_GREET(greet)}, {MAILBOX_RECORD(record)},
                             {MAILBOX_DELIVER(deliver)}, {MAIL_ADMIN_POST(post), .name = "post"},
                             {MAILBOX_TAKE_BACK(take_back), .name = "take_back"},
                             {MAILBOX_SETTLE(settle), .name = "settle"}, {MAIL_LIST(list)},
                             {MAIL_MARK_READ(mark_read)}, {MAILBOX_UNPACK(unpack)},
                             {MAIL_SEND_BACK(send_back)}, {MAIL_DISCARD(discard)},
                             {.opcode = OP_EXPIRE, .fn = expire, .name = "expire"}),
};
