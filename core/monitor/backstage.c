/* The one private symbol that the runtime exports. */
#include "monitor/backstage.h"

#include "lifecycle/life.h"

const struct backstage *tyd_private_backstage(void) {
    static const struct backstage calls = {BACKSTAGE_LAYOUT,
                                           core_query_submit,
                                           logger_write_always,
                                           loaded_code_borrow,
                                           loaded_code_give_back,
                                           actor_table_end,
                                           inspection_run,
                                           actor_timer_handler,
                                           life_stop,
                                           actor_timer_cancel,
                                           client_end};
    return &calls;
}
