/* Serves the page of web/arena on the game's port. */
#include <tickyard/tickyard.h>

#include "page_files.h"

TYD_MODULE(.name = "arena_page", .version = TYD_VERSION,
           .exports = TYD_EXPORTS(PAGE_FILES(TYD_PAGE)));
