/* Reads a configuration's JSON file. */
#include "config_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "common/input/hint.h"
#include "common/input/words.h"
#include "config_options.h"

/* The most milliseconds that a tyd_duration holds, rounded down. */
#define TIMEOUT_MAX_MS 9e12

#define LISTENER_KEYS "listen|tls_cert|tls_key|proxy_protocol"

enum { MODULES_MAX = 1024, SETTINGS_MAX = 1024 };

typedef struct {
    document file;
    config *into;
} reader;

static const limit_info *find_limit(const char *key, hint *advice) {
    const limit_info *limit;
    for (size_t i = 0; (limit = limit_at(i)) && strcmp(limit->key, key) != 0; i++)
        hint_offer(advice, limit->key);
    return limit;
}

static void read_limit_number(reader *self, const cJSON *member, const limit_info *limit) {
    bool can_be_never = limit->max == TYD_FOREVER;
    double unit = limit->is_duration ? (double)TYD_MS(1) : 1;
    number_range range = {
        .min = (double)limit->min / unit,
        .max = can_be_never ? TIMEOUT_MAX_MS : (double)limit->max / unit,
        .allows_fractions = limit->is_duration,
    };
    double number;
    tyd_error error;
    if (number_parse(json_text(member), range, &number, &error) == TYD_OK) {
        *limit_field(&self->into->limits, limit) = llround(number * unit);
    } else {
        COMPLAIN(&self->file, member, "%s: %s%s", limit->key, error.message,
                 can_be_never ? ", or \"never\"" : "");
    }
}

static const char *limit_form(const limit_info *limit) {
    if (limit->max == TYD_FOREVER) return "a number of milliseconds, or \"never\"";
    return limit->is_duration ? "a number of milliseconds" : "a number";
}

static void read_limit(reader *self, const cJSON *member) {
    hint advice = hint_for(member->string, self->file.faults);
    const limit_info *limit = find_limit(member->string, &advice);
    bool says_never = cJSON_IsString(member) && strcmp(json_text(member), "never") == 0;
    if (!limit) {
        COMPLAIN(&self->file, member, "unknown limit \"%.80s\"; %s", member->string,
                 hint_text(&advice));
    } else if (says_never && limit->max == TYD_FOREVER) {
        *limit_field(&self->into->limits, limit) = TYD_FOREVER;
    } else if (expect(&self->file, member, cJSON_IsNumber(member), limit_form(limit))) {
        read_limit_number(self, member, limit);
    }
}

static void read_limits(reader *self, const cJSON *limits) {
    if (!expect(&self->file, limits, cJSON_IsObject(limits),
                "an object, such as {\"clients\": 500}"))
        return;
    for (const cJSON *member = limits->child; member; member = member->next)
        read_limit(self, member);
}

/* Other programs write 5000 as 5000.0 or 5e3, which a module's integer should still accept. */
static bool is_exact_integer(const cJSON *value) {
    return cJSON_IsNumber(value) && fabs(value->valuedouble) < 0x1p53 &&
           value->valuedouble == trunc(value->valuedouble);
}

static void read_setting(reader *self, const cJSON *member, config_module *module) {
    const char *text = json_text(member);
    char digits[sizeof "-9007199254740992"];
    if (is_exact_integer(member)) {
        snprintf(digits, sizeof digits, "%.0f", member->valuedouble);
        text = digits;
    }
    if (!expect(&self->file, member, text != NULL, "text, a number, true or false")) return;
    if (cJSON_IsNumber(member) && isinf(member->valuedouble)) {
        COMPLAIN(&self->file, member, "%.80s: the number %s is too large", member->string, text);
    } else if (module) {
        config_add_setting(module, member->string, text, place_of(&self->file, member));
    }
}

/* `module` is NULL if its name was wrong; the settings are still checked. */
static void read_settings(reader *self, const cJSON *settings, config_module *module) {
    if (!expect(&self->file, settings, cJSON_IsObject(settings), "an object")) return;
    if (!expect_at_most(&self->file, settings, SETTINGS_MAX)) return;
    for (const cJSON *member = settings->child; member; member = member->next)
        read_setting(self, member, module);
}

static config_module *add_module(reader *self, const cJSON *name) {
    return config_add_module(self->into, json_text(name), place_of(&self->file, name),
                             self->file.faults);
}

static void read_module_object(reader *self, const cJSON *entry) {
    config_module *module = NULL;
    const cJSON *name = cJSON_GetObjectItemCaseSensitive(entry, "name");
    if (!name) {
        COMPLAIN(&self->file, entry,
                 "modules: this entry needs a \"name\": a module's name or path");
    } else if (expect(&self->file, name, cJSON_IsString(name), "text in quotes")) {
        module = add_module(self, name);
    }
    for (const cJSON *member = entry->child; member; member = member->next) {
        if (has_key(member, "settings")) {
            read_settings(self, member, module);
        } else if (!has_key(member, "name")) {
            refuse_key(&self->file, member, "name|settings", " in a module");
        }
    }
}

static void read_modules(reader *self, const cJSON *modules) {
    if (!expect(&self->file, modules, cJSON_IsArray(modules), "a list, such as [\"echo\"]")) return;
    if (!expect_at_most(&self->file, modules, MODULES_MAX)) return;
    for (const cJSON *entry = modules->child; entry; entry = entry->next) {
        if (cJSON_IsString(entry)) {
            add_module(self, entry);
        } else if (cJSON_IsObject(entry)) {
            read_module_object(self, entry);
        } else {
            COMPLAIN(&self->file, entry, "modules: found %s; expected a name, a path or an object",
                     json_kind(entry));
        }
    }
}

static void set_option(reader *self, const cJSON *value, const config_option *option) {
    tyd_error error;
    if (option->set(self->into, json_text(value), place_of(&self->file, value), &error) != TYD_OK)
        COMPLAIN(&self->file, value, "%s: %s", option->key, error.message);
}

static void read_items(reader *self, const cJSON *list, const config_option *option) {
    if (!expect_at_most(&self->file, list, option->items_max)) return;
    for (const cJSON *item = list->child; item; item = item->next) {
        if (cJSON_IsString(item)) {
            set_option(self, item, option);
        } else {
            COMPLAIN(&self->file, item, "%s: found %s; expected text in quotes", option->key,
                     json_kind(item));
        }
    }
}

static void read_option(reader *self, const cJSON *member, const config_option *option) {
    static const struct {
        cJSON_bool (*fits)(const cJSON *value);
        const char *name;
    } forms[] = {
        [OPTION_TEXT] = {cJSON_IsString, "text in quotes"},
        [OPTION_NUMBER] = {cJSON_IsNumber, "a number"},
        [OPTION_SWITCH] = {cJSON_IsBool, "true or false"},
        [OPTION_LIST] = {cJSON_IsArray, "a list, in square brackets"},
    };
    if (!expect(&self->file, member, forms[option->form].fits(member), forms[option->form].name))
        return;
    (option->form == OPTION_LIST ? read_items : set_option)(self, member, option);
}

static const config_option *find_option(const char *key, hint *advice) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)) && strcmp(option->key, key) != 0; i++)
        hint_offer(advice, option->key);
    return option;
}

/* Its keys are read as the file's own are, into a configuration of their own. */
static void read_listener(reader *self, const cJSON *entry) {
    config part = {0};
    for (const cJSON *member = entry->child; member; member = member->next) {
        hint ignored = hint_for(member->string, self->file.faults);
        const config_option *option = find_option(member->string, &ignored);
        if (option && list_position(LISTENER_KEYS, (span){option->key, strlen(option->key)}) >= 0) {
            read_option(&(reader){self->file, &part}, member, option);
        } else {
            refuse_key(&self->file, member, LISTENER_KEYS, " in a listener");
        }
    }
    if (!cJSON_GetObjectItemCaseSensitive(entry, "listen"))
        COMPLAIN(&self->file, entry, "also_listen: this entry needs a \"listen\": its HOST:PORT");
    self->into->unresolved_hosts += part.unresolved_hosts;
    tyd_error error;
    if (config_add_listener(self->into, part.listener, &error) != TYD_OK)
        COMPLAIN(&self->file, entry, "also_listen: %s", error.message);
}

static void read_also_listen(reader *self, const cJSON *list, const config_option *option) {
    if (!expect_at_most(&self->file, list, option->items_max)) return;
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        if (cJSON_IsString(entry)) {
            set_option(self, entry, option);
        } else if (cJSON_IsObject(entry)) {
            read_listener(self, entry);
        } else {
            COMPLAIN(&self->file, entry, "also_listen: found %s; expected an address or an object",
                     json_kind(entry));
        }
    }
}

static void read_member(reader *self, const cJSON *member) {
    hint advice = hint_for(member->string, self->file.faults);
    hint limit_advice = advice;
    const config_option *option = find_option(member->string, &advice);
    if (has_key(member, "also_listen") && cJSON_IsArray(member)) {
        read_also_listen(self, member, option);
    } else if (option) {
        read_option(self, member, option);
    } else if (has_key(member, "modules")) {
        read_modules(self, member);
    } else if (has_key(member, "limits")) {
        read_limits(self, member);
    } else if (find_limit(member->string, &limit_advice)) {
        COMPLAIN(&self->file, member, "\"%s\" is a limit; move it inside \"limits\": {}",
                 member->string);
    } else {
        hint_offer(&advice, "modules");
        hint_offer(&advice, "limits");
        COMPLAIN(&self->file, member, "unknown key \"%.80s\"; %s", member->string,
                 hint_text(&advice));
    }
}

void config_file_read(config *into, const document *file, const cJSON *root) {
    reader self = {*file, into};
    if (cJSON_IsObject(root)) {
        for (const cJSON *each = root->child; each; each = each->next) read_member(&self, each);
    } else if (root) {
        COMPLAIN(file, root, "found %s; expected an object, such as {\"modules\": [\"echo\"]}",
                 json_kind(root));
    }
}

void config_file_read_modules(config *into, const document *file, const cJSON *modules) {
    read_modules(&(reader){*file, into}, modules);
}
