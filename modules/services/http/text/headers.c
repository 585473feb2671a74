/* Checks and gathers headers. */
#include "text/headers.h"

#include <strings.h>

static bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

bool http_is_token(tyd_bytes name) {
    for (size_t i = 0; i < name.size; i++) {
        char each = ((const char *)name.data)[i];
        if (each <= ' ' || each > '~' || strchr("\"(),/:;<=>?@[\\]{}", each)) return false;
    }
    return name.size > 0;
}

static bool is_one_line(tyd_bytes value) {
    for (size_t i = 0; i < value.size; i++) {
        uint8_t each = ((const uint8_t *)value.data)[i];
        if ((each < ' ' && each != '\t') || each == 0x7f) return false;
    }
    return true;
}

const char *http_headers_fault(http_entries headers) {
    if (headers.count > HTTP_HEADERS_MAX) return "it has over 100 headers";
    size_t size = 0;
    for (size_t i = 0; i < headers.count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(headers.entries, i);
        if (!entry || !entry->key || !entry->value) return "a header is NULL";
        if (!http_is_token(tyd_text(entry->key)))
            return "a header's name is empty, or has a space, a colon or the like";
        if (!is_one_line(tyd_text(entry->value)))
            return "a header's value has a line break, or another control character";
        size += strlen(entry->key) + strlen(entry->value);
    }
    return size > HTTP_HEADER_BYTES_MAX ? "its headers have over 32 KiB" : NULL;
}

static bool is_for_framing(const char *name) {
    static const char *const names[] = {"connection",        "content-length", "expect",
                                        "transfer-encoding", "upgrade",        NULL};
    const char *const *each = names;
    while (*each && strcasecmp(name, *each) != 0) each++;
    return *each;
}

bool http_headers_have(http_entries headers, const char *name) {
    for (size_t i = 0; i < headers.count; i++) {
        if (strcasecmp(tyd_http_entry_at(headers.entries, i)->key, name) == 0) return true;
    }
    return false;
}

static bool is_space(char each) {
    return each == ' ' || each == '\t' || each == '\r' || each == '\n';
}

bool http_headers_add(http_map *headers, tyd_bytes name, tyd_bytes value) {
    const char *text = value.data;
    for (; value.size > 0 && is_space(*text); value.size--) value.data = ++text;
    while (value.size > 0 && is_space(text[value.size - 1])) value.size--;
    size_t start = headers->texts.size;
    if (!http_is_token(name) || !is_one_line(value) || http_map_add(headers, name, value))
        return false;
    for (size_t i = start; i < start + name.size && !headers->texts.has_failed; i++) {
        if (is_capital(headers->texts.data[i])) headers->texts.data[i] += 'a' - 'A';
    }
    return true;
}

void http_headers_add_all(http_map *headers, http_entries given, const char *type) {
    for (size_t i = 0; i < given.count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(given.entries, i);
        if (!is_for_framing(entry->key))
            http_headers_add(headers, tyd_text(entry->key), tyd_text(entry->value));
    }
    if (type && !http_headers_have(given, "content-type"))
        http_headers_add(headers, tyd_text("content-type"), tyd_text(type));
}
