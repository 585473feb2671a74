/* The reads of a body that check their value. */
#include <math.h>
#include <tickyard/body.h>

#include "common/utf8.h"

float tyd_read_f32(tyd_reader *reader) {
    uint32_t bits = tyd_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return tyd_reader_check(reader, isfinite(value)) ? value : 0;
}

double tyd_read_f64(tyd_reader *reader) {
    uint64_t bits = tyd_read_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return tyd_reader_check(reader, isfinite(value)) ? value : 0;
}

static bool is_text(const char *text, size_t size) {
    for (size_t at = 0, step; at < size; at += step) {
        uint32_t character;
        step = utf8_decode(text + at, &character);
        if (step == 0 || character == 0) return false;
    }
    return true;
}

char *tyd_read_text(tyd_reader *reader, char *text, size_t room) {
    tyd_bytes bytes = tyd_read_bytes(reader, tyd_read_u16(reader));
    text[0] = '\0';
    if (!tyd_reader_check(reader, bytes.size < room) || bytes.size == 0) return text;
    *(char *)mempcpy(text, bytes.data, bytes.size) = '\0';
    if (!tyd_reader_check(reader, is_text(text, bytes.size))) text[0] = '\0';
    return text;
}
