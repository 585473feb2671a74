/* Checks names and opcodes, and keeps texts. */
#include "catalog/declared.h"

#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"

bool name_is_valid(const char *name) {
    if (!name || !name[0] || strlen(name) > TYD_NAME_MAX) return false;
    for (const char *next = name; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7f) return false;
    }
    return utf8_is_valid(name);
}

const char *module_keep_text(struct module *module, const char *text) {
    return bump_copy(&module->memory, text, strlen(text));
}

bool module_claims(const tyd_module_def *def, uint16_t opcode) {
    for (size_t i = 0; i < def->opcodes.count; i++) {
        tyd_opcode_range range = def->opcodes.items[i];
        if (opcode >= range.first && opcode <= range.last) return true;
    }
    return false;
}
