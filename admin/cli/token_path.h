/* Where a server with no `admin_token` keeps its token, so that the same user's `tickyard ctl`
 * finds it. */
#pragma once

/* A file in a folder that is this user's alone, for the caller to free. NULL if there can be no
 * such folder. A console's `name` is its "IP:PORT". */
char *token_path_for(const char *name);
