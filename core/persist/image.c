/* Reads images of both formats, and writes the present one. */
#include "persist/image.h"

#include <tickyard/persistent.h>

#include "common/check.h"

enum { STRUCT_FORMAT = 1, FORMAT = 2 };

image_reader image_reader_of(tyd_bytes image) {
    image_reader self = {tyd_reader_of(image), .format = FORMAT};
    if (image.size == 0) return self;
    self.format = tyd_read_u8(&self.rest);
    self.timers_left = tyd_read_u16(&self.rest);
    tyd_reader_check(&self.rest, (self.format == STRUCT_FORMAT || self.format == FORMAT) &&
                                     self.timers_left <= TYD_DURABLE_TIMERS_MAX);
    return self;
}

static void read_name(tyd_reader *reader, actor_name *name) {
    tyd_read_text(reader, name->text, sizeof name->text);
}

bool image_next_timer(image_reader *self, durable_timer *timer) {
    if (self->timers_left == 0) return false;
    self->timers_left--;
    tyd_reader *reader = &self->rest;
    recurrence *rule = &timer->rule;
    *timer = (durable_timer){0};
    read_name(reader, &timer->name);
    timer->due = tyd_read_i64(reader);
    rule->every = tyd_read_i64(reader);
    uint8_t *const fields[] = {&rule->repeat, &rule->day, &rule->hour, &rule->minute,
                               &rule->second};
    for (size_t i = 0; i < COUNT_OF(fields); i++) *fields[i] = tyd_read_u8(reader);
    read_name(reader, &rule->zone);
    timer->opcode = tyd_read_u16(reader);
    tyd_bytes body = tyd_read_bytes(reader, timer->size = tyd_read_u8(reader));
    if (self->format == FORMAT) {
        read_name(reader, &timer->handler);
        timer->catches_up = tyd_read_u8(reader);
        timer->failures = tyd_read_u32(reader);
        timer->retry_at = tyd_read_i64(reader);
    }
    if (!tyd_reader_check(reader, timer->due >= 0 && timer->size <= TYD_TIMER_BODY_MAX &&
                                      (rule->every == 0 || rule->every >= DURABLE_PERIOD_MIN)))
        return false;
    if (body.size > 0) memcpy(timer->body, body.data, body.size);
    return true;
}

bool image_next_part(image_reader *self, image_part *part) {
    for (durable_timer passed; image_next_timer(self, &passed);) continue;
    tyd_reader *reader = &self->rest;
    if (reader->left == 0) return false;
    read_name(reader, &part->name);
    part->is_struct = self->format == STRUCT_FORMAT || tyd_read_u8(reader);
    part->version = tyd_read_u32(reader);
    part->prompt_size = tyd_read_u32(reader);
    part->bytes =
        tyd_read_bytes(reader, self->format == FORMAT ? tyd_read_u32(reader) : part->prompt_size);
    return tyd_reader_check(reader, part->prompt_size <= part->bytes.size);
}

bool image_find_message(tyd_bytes image, const char *name, image_part *part) {
    for (image_reader reader = image_reader_of(image); image_next_part(&reader, part);) {
        if (!part->is_struct && strcmp(part->name.text, name) == 0) return true;
    }
    return false;
}

static void write_timer(tyd_writer *writer, const durable_timer *timer) {
    const recurrence *rule = &timer->rule;
    tyd_write_text(writer, timer->name.text);
    tyd_write_i64(writer, timer->due);
    tyd_write_i64(writer, rule->every);
    const uint8_t fields[] = {rule->repeat, rule->day, rule->hour, rule->minute, rule->second};
    tyd_write_bytes(writer, TYD_BODY(fields));
    tyd_write_text(writer, rule->zone.text);
    tyd_write_u16(writer, timer->opcode);
    tyd_write_u8(writer, timer->size);
    tyd_write_bytes(writer, tyd_bytes_of(timer->body, timer->size));
    tyd_write_text(writer, timer->handler.text);
    tyd_write_u8(writer, timer->catches_up);
    tyd_write_u32(writer, timer->failures);
    tyd_write_i64(writer, timer->retry_at);
}

void image_write_start(tyd_writer *writer, const durable_timer *timers, size_t count) {
    tyd_write_u8(writer, FORMAT);
    tyd_write_u16(writer, (uint16_t)count);
    for (size_t i = 0; i < count; i++) write_timer(writer, &timers[i]);
}

void image_write_part_head(tyd_writer *writer, const image_part *part) {
    tyd_write_text(writer, part->name.text);
    tyd_write_u8(writer, part->is_struct);
    tyd_write_u32(writer, part->version);
    tyd_write_u32(writer, part->prompt_size);
    tyd_write_u32(writer, (uint32_t)part->bytes.size);
}
