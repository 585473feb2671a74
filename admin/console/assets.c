/* Lists the page's files. */
#include "assets.h"

#include "page_files.h"

#define ASSET(path, type, content)     \
    {                                  \
        (path), (type), {              \
            (content), sizeof(content) \
        }                              \
    }

const asset console_assets[] = {PAGE_FILES(ASSET), {0}};
