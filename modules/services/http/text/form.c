/* Reads and writes forms. */
#include "text/form.h"

#define UNRESERVED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

int32_t http_hex_read(const char *digits, size_t count) {
    int32_t number = 0;
    for (size_t i = 0; i < count; i++) {
        int small = digits[i] | ('a' - 'A');
        bool is_decimal = digits[i] >= '0' && digits[i] <= '9';
        if (!is_decimal && (small < 'a' || small > 'f')) return -1;
        number = number * 16 + (is_decimal ? digits[i] - '0' : small - 'a' + 10);
    }
    return number;
}

/* As in a browser, a "%" that begins no escape stands for itself. */
static tyd_bytes decode(const char *at, const char *end, http_buffer *text) {
    http_buffer_cut(text, 0);
    while (at < end) {
        int32_t escaped = *at == '%' && end - at > 2 ? http_hex_read(at + 1, 2) : -1;
        char byte = (char)(escaped >= 0 ? escaped : *at == '+' ? ' ' : *at);
        http_buffer_add(text, &byte, 1);
        at += escaped >= 0 ? 3 : 1;
    }
    return http_buffer_bytes(text);
}

static const char *find(const char *at, const char *end, char wanted) {
    const char *found = memchr(at, wanted, (size_t)(end - at));
    return found ? found : end;
}

const char *http_form_read(tyd_bytes form, http_map *values) {
    http_buffer key = {0}, value = {0};
    const char *fault = NULL, *text = form.data;
    for (size_t done = 0; done < form.size && !fault;) {
        const char *at = text + done, *end = find(at, text + form.size, '&');
        const char *sign = find(at, end, '=');
        if (at < end)
            fault = http_map_add(values, decode(at, sign, &key),
                                 decode(sign + (sign < end), end, &value));
        done = (size_t)(end - text) + 1;
    }
    values->texts.has_failed |= key.has_failed || value.has_failed;
    http_buffer_free(&key);
    http_buffer_free(&value);
    return fault;
}

static void encode(const char *text, http_buffer *form) {
    while (*text) {
        size_t plain = strspn(text, UNRESERVED);
        http_buffer_add(form, text, plain);
        text += plain;
        if (*text) http_buffer_print(form, "%%%02X", (unsigned char)*text++);
    }
}

void http_form_write(http_entries values, http_buffer *form) {
    for (size_t i = 0; i < values.count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(values.entries, i);
        http_buffer_add(form, "&", i > 0);
        encode(entry->key, form);
        http_buffer_add(form, "=", 1);
        encode(entry->value, form);
    }
}
