/* The one private symbol that the runtime exports. */
#include "host/backstage.h"

#include "actor/life.h"

const struct backstage *tyd_private_backstage(void) {
    static const struct backstage calls = {
        BACKSTAGE_LAYOUT,  inquiry_submit,     logger_write_always, archive_borrow,
        archive_give_back, roster_end,         inspection_run,      actor_timer_handler,
        life_stop,         actor_timer_cancel, client_end};
    return &calls;
}
