/* Builds that reloads have replaced. They stay mapped for as long as the process lives, since state
 * may point to their literals, statics and functions. */
#pragma once

#include <tickyard/status.h>

/* Takes the loaded library with this path, and makes it as cheap to keep as it can be. */
void retired_code_add(const char *path);

/* TYD_LIMIT. */
tyd_status retired_code_check_room(tyd_error *error);
