/* Sorts the words after a subcommand into its flags and operands. */
#include "arguments.h"

#include <stdio.h>
#include <string.h>

#include "common/input/hint.h"
#include "support/must.h"

const flag *command_flag_at(const command *self, size_t index) {
    for (size_t list = 0; list < FLAG_LISTS_MAX; list++) {
        for (const flag *each = self->flags[list]; each && each->name; each++) {
            if (index-- == 0) return each;
        }
    }
    return NULL;
}

bool is_help_flag(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const flag *find_flag(const command *target, const char *word, problems *faults) {
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    hint advice = hint_for(name, NULL);
    const flag *known;
    for (size_t i = 0; (known = command_flag_at(target, i)); i++) {
        if (strcmp(known->name, name) == 0) return known;
        hint_offer(&advice, known->name);
    }
    hint_offer(&advice, "--help");
    problems_add(faults, COMMAND_LINE, "%s has no flag \"%s\"; %s", target->name, name,
                 hint_text(&advice));
    return NULL;
}

/* Returns how many words it used. */
static size_t take_flag(arguments *self, const command *target, char *const *words,
                        problems *faults) {
    const char *equals = strchr(words[0], '=');
    bool value_follows =
        !equals && words[1] && strncmp(words[1], "--", 2) != 0 && !is_help_flag(words[1]);
    const flag *known = find_flag(target, words[0], faults);
    if (known && !known->value) {
        if (equals) problems_add(faults, COMMAND_LINE, "%s takes no value", known->name);
        self->items[self->count++] = (given_value){known->name, ""};
        return 1;
    }
    if (known && (equals || value_follows)) {
        self->items[self->count++] = (given_value){known->name, equals ? equals + 1 : words[1]};
    } else if (known) {
        problems_add(faults, COMMAND_LINE, "%s needs a value: %s %s", known->name, known->name,
                     known->value);
    }
    return value_follows ? 2 : 1;
}

static void take_operand(arguments *self, const command *target, const char *word,
                         problems *faults) {
    if (arguments_count(self, NULL) < target->operands_max) {
        self->items[self->count++] = (given_value){.value = word};
    } else {
        int shown = strstr(word, "://") ? (int)strcspn(word, ":") : 80; /* and no password */
        problems_add(faults, COMMAND_LINE,
                     "\"%.*s\" is an argument too many; see tickyard %s --help", shown, word,
                     target->name);
    }
}

arguments arguments_parse(const command *target, char *const *words, problems *faults) {
    size_t word_count = 0;
    while (words[word_count]) word_count++;
    arguments self = {.items = must_allocate(word_count, sizeof(given_value))};

    while (*words && strcmp(*words, "--") != 0) {
        if (is_help_flag(*words)) {
            self.wants_help = true;
            words++;
        } else if (**words == '-' && (*words)[1]) {
            words += take_flag(&self, target, words, faults);
        } else {
            take_operand(&self, target, *words++, faults);
        }
    }
    while (*words && *++words) take_operand(&self, target, *words, faults);
    return self;
}

void arguments_free(arguments *self) {
    free(self->items);
}

static bool is_for(const given_value *item, const char *flag_name) {
    return item->flag && flag_name ? strcmp(item->flag, flag_name) == 0 : item->flag == flag_name;
}

const char *arguments_at(const arguments *self, const char *flag_name, size_t index) {
    for (size_t i = 0; i < self->count; i++) {
        if (is_for(&self->items[i], flag_name) && index-- == 0) return self->items[i].value;
    }
    return NULL;
}

size_t arguments_count(const arguments *self, const char *flag_name) {
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) count += is_for(&self->items[i], flag_name);
    return count;
}

const char *arguments_text(const arguments *self, const char *flag_name, const char *fallback) {
    size_t count = arguments_count(self, flag_name);
    return count ? arguments_at(self, flag_name, count - 1) : fallback;
}

double arguments_number(const arguments *self, const char *flag_name, number_range range,
                        double fallback, problems *faults) {
    const char *text = arguments_text(self, flag_name, NULL);
    double number = fallback;
    tyd_error error;
    if (text && number_parse(text, range, &number, &error) != TYD_OK)
        problems_add(faults, COMMAND_LINE, "%s: %s", flag_name, error.message);
    return number;
}

bool arguments_want_json(const arguments *self, bool by_default, problems *faults) {
    const char *format = arguments_text(self, "--format", by_default ? "json" : "text");
    if (strcmp(format, "json") != 0 && strcmp(format, "text") != 0) {
        problems_add(faults, COMMAND_LINE, "--format: found \"%.80s\"; expected text or json",
                     format);
    }
    return strcmp(format, "json") == 0;
}
