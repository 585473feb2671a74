/* Complains of a JSON file's values. */
#include "document.h"

#include <string.h>

#include "common/input/hint.h"

bool has_key(const cJSON *member, const char *key) {
    return strcmp(member->string, key) == 0;
}

bool expect(const document *self, const cJSON *member, bool is_right, const char *expected) {
    if (is_right) return true;
    if (cJSON_IsString(member)) {
        COMPLAIN(self, member, "%.80s: found the quoted text \"%.80s\"; expected %s",
                 member->string, json_text(member), expected);
    } else {
        COMPLAIN(self, member, "%.80s: found %s; expected %s", member->string, json_kind(member),
                 expected);
    }
    return false;
}

bool expect_at_most(const document *self, const cJSON *member, int most) {
    bool fits = cJSON_GetArraySize(member) <= most;
    if (!fits) COMPLAIN(self, member, "%s: there may be %d at most", member->string, most);
    return fits;
}

void refuse_key(const document *self, const cJSON *member, const char *known, const char *within) {
    hint advice = hint_for(member->string, self->faults);
    hint_offer_list(&advice, known);
    COMPLAIN(self, member, "unknown key \"%.80s\"%s; %s", member->string, within,
             hint_text(&advice));
}
