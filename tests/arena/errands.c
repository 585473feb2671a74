/* Encodes those requests, and reads their replies. */
#include "errands.h"

#include <stdio.h>

#include "tickyard/leaderboard.tyd.h"
#include "tickyard/mail.tyd.h"

standing standing_of(guest *self) {
    Leaderboard__RankQuery query = LEADERBOARD__RANK_QUERY__INIT;
    query.board = "kills";
    tyd_status status = ask(self, wish_of(LEADERBOARD_RANK_OPCODE, &query.base));
    if (status == LEADERBOARD__REFUSAL__NO_SUCH_BOARD) return (standing){0};
    OK(status);
    Leaderboard__Entry *entry = leaderboard__entry__unpack(NULL, self->reply_size, self->reply);
    standing found = {.score = entry->score};
    snprintf(found.name, sizeof found.name, "%s", entry->name);
    leaderboard__entry__free_unpacked(entry, NULL);
    return found;
}

wish to_claim(uint64_t letter) {
    Mail__LetterId request = MAIL__LETTER_ID__INIT;
    request.id = letter;
    return wish_of(MAIL_CLAIM_OPCODE, &request.base);
}
