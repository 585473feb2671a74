#include "bazaar.h"

#include "tickyard/mail.tyd.h"
#include "tickyard/trade.tyd.h"

enum { PENDING_MAX = 3, KNOWN_MAX = 8, TALLIES_MAX = 64, OP_LOGIN = 1 };

char *const bazaar_accounts[BAZAAR_PLAYERS] = {"ann", "bob", "cy", "dee"};
struct bazaar bazaar;

typedef struct {
    uint32_t request; /* or 0 */
    uint16_t opcode;
    uint32_t tag;
    bool is_repeat;
} pending;

typedef struct {
    size_t number;
    player *link;
    bool is_in;
    pending waits[PENDING_MAX];
    uint64_t invitation;
    const Trade__TradeView *view;
    const Mail__Letter *known[KNOWN_MAX];
    uint32_t unsure_letter, last_letter; /* tags */
} dealer;

static dealer dealers[BAZAAR_PLAYERS];

static struct {
    const char *what;
    uint64_t count;
} tallies[TALLIES_MAX];

static size_t tally_place(const char *what) {
    size_t place = 0;
    while (tallies[place].what && strcmp(tallies[place].what, what) != 0) place++;
    tallies[place].what = what;
    return place;
}

void tally(const char *what) {
    tallies[tally_place(what)].count++;
}

uint64_t tally_of(const char *what) {
    return tallies[tally_place(what)].count;
}

void tallies_print(void) {
    for (size_t i = 0; tallies[i].what; i++)
        printf("%10llu %s\n", (unsigned long long)tallies[i].count, tallies[i].what);
}

void bazaar_open(uint64_t seed) {
    bazaar = (struct bazaar){.chance = seed};
    for (size_t i = 0; i < BAZAAR_PLAYERS; i++) dealers[i] = (dealer){.number = i};
}

uint64_t bazaar_draw(uint64_t bound) {
    bazaar.chance = bazaar.chance * 6364136223846793005U + 1442695040888963407U;
    return (bazaar.chance >> 33) % bound;
}

static size_t draw_other(const dealer *self) {
    return (self->number + 1 + bazaar_draw(BAZAAR_PLAYERS - 1)) % BAZAAR_PLAYERS;
}

static void note_letter(dealer *self, const Mail__Letter *letter) {
    if (letter->n_goods > 0) self->known[letter->id % KNOWN_MAX] = letter;
}

static verdict verdict_of(tyd_status status) {
    return status == TYD_OK ? DONE : tyd_is_refusal(status) ? NOT_DONE : UNSURE;
}

static void note_sending(dealer *self, const pending *wait, tyd_status status) {
    parcel *sent = &bazaar.parcels[wait->tag];
    verdict told = verdict_of(status);
    /* An earlier try may still be under way, so a repeat's refusal proves nothing. */
    if (told == DONE || !wait->is_repeat) sent->told = told;
    if (told == DONE) self->last_letter = wait->tag;
    if (told == DONE && wait->is_repeat) tally("repeats acknowledged");
    if (told == UNSURE) self->unsure_letter = wait->tag;
}

static void note_answer(dealer *self, const pending *wait, tyd_status status) {
    bool is_outage = status == TYD_TIMEOUT || status == TYD_UNAVAILABLE || status == TYD_STOPPED ||
                     status == TYD_STORE_FAILED;
    if (verdict_of(status) == UNSURE && !is_outage)
        cr_assert_fail("opcode %u has got %s", wait->opcode, tyd_status_name(status));
    if (status == GOODS__REFUSAL__NO_ROOM_FOR_GOODS) tally("claims with no room");
    if (wait->opcode == OP_LOGIN) self->is_in = status == TYD_OK;
    if (wait->opcode == MAIL_SEND_OPCODE) note_sending(self, wait, status);
    if (wait->opcode == BAGS_REWARD_OPCODE) bazaar.parcels[wait->tag].told = verdict_of(status);
    if (status != TYD_OK) return;
    if (wait->opcode == MAIL_CLAIM_OPCODE) bazaar.parcels[wait->tag].claims[self->number]++;
    if (wait->opcode == MAIL_LIST_OPCODE) {
        const Mail__Letters *page = reply_as(self->link, &mail__letters__descriptor);
        for (size_t i = 0; i < page->n_letters; i++) note_letter(self, page->letters[i]);
    }
}

/* Of the deals that it has confirmed in a trade that is swapped, the last is the one. */
static void note_ending(dealer *self, const Trade__TradeEnded *end) {
    tally(protobuf_c_enum_descriptor_get_value(&trade__ending__descriptor, end->ending)->name);
    if (self->view && self->view->trade == end->trade) self->view = NULL;
    if (end->ending == TRADE__ENDING__INTERRUPTED) return;
    bool is_owed = end->ending == TRADE__ENDING__SWAPPED;
    for (size_t i = bazaar.deal_count; i-- > 0;) {
        deal *each = &bazaar.deals[i];
        if (each->player != self->number || each->trade != end->trade) continue;
        each->told = is_owed ? DONE : NOT_DONE;
        is_owed = false;
    }
    if (is_owed) cr_assert_fail("%s has confirmed nothing", bazaar_accounts[self->number]);
}

#define PUSHES(type, each, name, descriptor) \
    for (const type *(each); ((each) = take_push(self->link, name##_OPCODE, &(descriptor)));)

static void listen_to(dealer *self) {
    for (pending *wait = self->waits; wait < self->waits + PENDING_MAX; wait++) {
        tyd_status status;
        if (!wait->request || !take_answer(self->link, wait->request, &status)) continue;
        note_answer(self, wait, status);
        wait->request = 0;
    }
    PUSHES(Trade__TradeInvitation, asked, TRADE_INVITATION, trade__trade_invitation__descriptor) {
        self->invitation = asked->trade;
    }
    PUSHES(Trade__TradeView, view, TRADE_VIEW, trade__trade_view__descriptor) {
        self->view = view;
        if (view->mine->hitch == GOODS__REFUSAL__GOODS_DIFFER) tally("lookalikes stopped");
        if (view->mine->hitch == GOODS__REFUSAL__TOO_FEW_GOODS) tally("offers spent meanwhile");
    }
    PUSHES(Trade__TradeEnded, end, TRADE_ENDED, trade__trade_ended__descriptor) {
        note_ending(self, end);
    }
    PUSHES(Mail__MailNews, news, MAIL_NEWS, mail__mail_news__descriptor) {
        if (news->has_arrived_case) note_letter(self, news->arrived);
    }
}

static void start_request(dealer *self, pending *wait, uint16_t opcode, const void *request) {
    wait->opcode = opcode;
    wait->request = tell(self->link, opcode, request);
}

/* The gold comes last, and half of them have a sword before it. */
#define PICKS_FOR(request, tag)                  \
    Goods__Pick *both[] = {SWORD(0), GOLD(tag)}; \
    (request).n_picks = 1 + (tag) % 2;           \
    (request).picks = both + 2 - (request).n_picks

static void send_letter(dealer *self, pending *wait, uint32_t again) {
    *wait = (pending){.tag = again ? again : ++bazaar.last_tag, .is_repeat = again};
    if (!again) bazaar.parcels[wait->tag] = (parcel){LETTER, self->number, draw_other(self)};
    if (again == self->unsure_letter) self->unsure_letter = 0;
    Mail__Draft draft = MAIL__DRAFT__INIT;
    draft.id = wait->tag;
    draft.to = bazaar_accounts[bazaar.parcels[wait->tag].to];
    draft.subject = "Goods";
    PICKS_FOR(draft, wait->tag);
    start_request(self, wait, MAIL_SEND_OPCODE, &draft);
}

static void award(dealer *self, pending *wait) {
    Bags__Prize prize = BAGS__PRIZE__INIT;
    size_t to = bazaar_draw(BAZAAR_PLAYERS);
    prize.gold = wait->tag = ++bazaar.last_tag;
    prize.to = bazaar_accounts[to];
    prize.is_sent = bazaar_draw(2) == 0;
    prize.is_undone = bazaar_draw(4) == 0;
    bazaar.parcels[wait->tag] = (parcel){PRIZE, self->number, to};
    start_request(self, wait, BAGS_REWARD_OPCODE, &prize);
}

/* It forgets none, so many are claimed again, or after they have gone back. */
static void open_letter(dealer *self, pending *wait) {
    const Mail__Letter *letter = self->known[bazaar_draw(KNOWN_MAX)];
    if (!letter) {
        start_request(self, wait, MAIL_LIST_OPCODE, NULL);
        return;
    }
    static const uint16_t uses[] = {MAIL_CLAIM_OPCODE, MAIL_CLAIM_OPCODE, MAIL_CLAIM_OPCODE,
                                    MAIL_SEND_BACK_OPCODE, MAIL_DISCARD_OPCODE};
    Mail__LetterId id = MAIL__LETTER_ID__INIT;
    id.id = letter->id;
    wait->tag = letter->goods[letter->n_goods - 1]->count;
    start_request(self, wait, uses[bazaar_draw(sizeof uses / sizeof *uses)], &id);
}

static void confirm_view(dealer *self, pending *wait) {
    const Trade__Side *mine = self->view->mine, *theirs = self->view->theirs;
    deal seen = {self->number, self->view->trade};
    char *end = seen.entries;
    for (size_t i = 0; i < mine->n_goods; i++)
        end = entry_spell(end, GOODS__WAY__BY_TRADE, true, mine->goods[i], theirs->account);
    for (size_t i = 0; i < theirs->n_goods; i++)
        end = entry_spell(end, GOODS__WAY__BY_TRADE, false, theirs->goods[i], theirs->account);
    size_t place = 0;
    while (place < bazaar.deal_count && strcmp(bazaar.deals[place].entries, seen.entries) != 0)
        place++;
    if (place == BAZAAR_DEALS_MAX) return;
    if (place == bazaar.deal_count) bazaar.deals[bazaar.deal_count++] = seen;
    Trade__Confirmation confirmation = TRADE__CONFIRMATION__INIT;
    confirmation.trade = self->view->trade;
    confirmation.revision = self->view->revision;
    start_request(self, wait, TRADE_CONFIRM_OPCODE, &confirmation);
}

static void haggle(dealer *self, pending *wait) {
    const Trade__TradeView *view = self->view;
    Trade__TradeId id = TRADE__TRADE_ID__INIT;
    id.trade = view ? view->trade : self->invitation;
    if (!id.trade) {
        Trade__Partner partner = TRADE__PARTNER__INIT;
        partner.account = bazaar_accounts[draw_other(self)];
        if (bazaar_draw(3) == 0) start_request(self, wait, TRADE_INVITE_OPCODE, &partner);
    } else if (!view || bazaar_draw(30) == 0) {
        self->invitation = 0;
        start_request(self, wait, view ? TRADE_CANCEL_OPCODE : TRADE_ACCEPT_OPCODE, &id);
    } else if (view->mine->n_goods == 0 || bazaar_draw(8) == 0) {
        Trade__TradeOffer offer = TRADE__TRADE_OFFER__INIT;
        uint32_t tag = ++bazaar.last_tag;
        offer.trade = id.trade;
        PICKS_FOR(offer, tag);
        start_request(self, wait, TRADE_OFFER_OPCODE, &offer);
    } else if (view->theirs->n_goods > 0) {
        confirm_view(self, wait);
    }
}

static void act(dealer *self, pending *wait) {
    uint64_t choice = bazaar_draw(32);
    if (self->unsure_letter || (choice == 0 && self->last_letter)) {
        send_letter(self, wait, self->unsure_letter ? self->unsure_letter : self->last_letter);
    } else if (choice < 4) {
        send_letter(self, wait, 0);
    } else if (choice < 10) {
        open_letter(self, wait);
    } else if (choice < 11) {
        award(self, wait);
    } else if (choice < 13) {
        start_request(self, wait, BAGS_ROTATE_OPCODE, NULL);
    } else {
        haggle(self, wait);
    }
}

/* The old connection stays open, and its requests under way, until the login replaces it. */
static void log_in_afresh(dealer *self) {
    size_t node = bazaar_draw(RIG_NODES_MAX);
    if (!rig.nodes[node]) return;
    for (const pending *wait = self->waits; wait < self->waits + PENDING_MAX; wait++) {
        if (wait->request) note_answer(self, wait, TYD_STOPPED);
    }
    *self = (dealer){self->number, connect_to(node), .unsure_letter = self->unsure_letter};
    self->waits[0] = (pending){tell_login(self->link, bazaar_accounts[self->number]), OP_LOGIN};
}

void bazaar_step(void) {
    for (dealer *self = dealers; self < dealers + BAZAAR_PLAYERS; self++) {
        tyd_status ignored;
        if (self->link) listen_to(self);
        bool is_cut_off = !self->link || take_answer(self->link, UINT32_MAX, &ignored) ||
                          (!self->is_in && !self->waits[0].request);
        pending *wait = &self->waits[bazaar_draw(PENDING_MAX)];
        if (is_cut_off || bazaar_draw(200) == 0) {
            log_in_afresh(self);
        } else if (self->is_in && !wait->request && bazaar.last_tag + 1 < BAZAAR_TAGS_MAX) {
            act(self, wait);
        }
    }
}
