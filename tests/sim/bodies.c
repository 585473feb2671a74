/* Reading and writing bodies. */
#include <math.h>

#include "stage.h"

Test(bodies, values_come_back_from_big_endian_bytes) {
    uint8_t buffer[32];
    tyd_writer writer = tyd_writer_of(buffer, sizeof buffer);
    tyd_write_u16(&writer, 0x0102);
    tyd_write_i32(&writer, -2);
    tyd_write_f32(&writer, 1.5F);
    tyd_write_text(&writer, "é");
    cr_assert(writer.size == 14 &&
              memcmp(buffer, "\1\2\xff\xff\xff\xfe\x3f\xc0\0\0\0\2\xc3\xa9", 14) == 0);

    tyd_reader reader = tyd_reader_of(tyd_written(&writer));
    EXPECT(tyd_read_u16(&reader), 0x0102);
    EXPECT(tyd_read_i32(&reader), -2);
    cr_assert(tyd_read_f32(&reader) == 1.5F);
    EXPECT(tyd_reader_finish(&reader), TYD_BAD_SIZE);
    cr_assert_str_eq(tyd_read_text(&reader, (char[3]){0}, 3), "é");
    OK(tyd_reader_finish(&reader));
    EXPECT(tyd_read_u8(&reader), 0);
    EXPECT(tyd_reader_finish(&reader), TYD_BAD_SIZE);
}

Test(bodies, a_double_keeps_every_bit_and_must_be_finite) {
    uint8_t buffer[16];
    tyd_writer writer = tyd_writer_of(buffer, sizeof buffer);
    tyd_write_f64(&writer, -0.1);
    tyd_write_f64(&writer, INFINITY);
    cr_assert(writer.size == 16 && memcmp(buffer, "\xbf\xb9\x99\x99\x99\x99\x99\x9a", 8) == 0);

    tyd_reader reader = tyd_reader_of(tyd_written(&writer));
    cr_assert(tyd_read_f64(&reader) == -0.1);
    cr_assert(tyd_read_f64(&reader) == 0);
    EXPECT(tyd_reader_finish(&reader), TYD_INVALID);
}

static tyd_status text_status(const char *bytes, size_t size) {
    char text[4] = "x";
    tyd_reader reader = tyd_reader_of(tyd_bytes_of(bytes, size));
    EXPECT(strlen(tyd_read_text(&reader, text, sizeof text)), 0);
    return tyd_reader_finish(&reader);
}

Test(bodies, bad_texts_and_numbers_are_faults) {
    OK(text_status("\0\0", 2));
    EXPECT(text_status("\0\3ab", 4), TYD_BAD_SIZE);
    EXPECT(text_status("\0\4wolf", 6), TYD_INVALID);
    EXPECT(text_status("\0\2x\0", 4), TYD_INVALID);
    EXPECT(text_status("\0\2x\xc3", 4), TYD_INVALID);
    tyd_reader reader = tyd_reader_of(tyd_bytes_of("\x7f\xc0\0\0", 4));
    cr_assert(tyd_read_f32(&reader) == 0);
    EXPECT(tyd_reader_finish(&reader), TYD_INVALID);
}

Test(bodies, one_that_did_not_fit_is_measured_and_can_not_be_sent, .fini = close_stage) {
    uint8_t buffer[4];
    tyd_writer writer = tyd_writer_of(buffer, sizeof buffer);
    tyd_write_u64(&writer, 1);
    tyd_write_u8(&writer, 1);
    EXPECT(writer.size, 9);
    OPEN_STAGE();
    AS(stage.director)
    EXPECT(tyd_send(ctx, stage.director, OP_NOTE, tyd_written(&writer)), TYD_INVALID);
}

Test(bodies, what_did_not_fit_its_writer_spoils_a_body_that_it_is_put_in) {
    tyd_writer inner = tyd_writer_of((uint8_t[1]){0}, 1);
    tyd_write_u16(&inner, 7);
    tyd_writer outer = tyd_writer_of((uint8_t[8]){0}, 8), measure = tyd_writer_of(NULL, 0);
    tyd_write_bytes(&outer, tyd_written(&inner));
    tyd_write_bytes(&measure, tyd_written(&inner));
    cr_assert(!tyd_written(&outer).data && outer.size == SIZE_MAX);
    EXPECT(measure.size, 2);
}

Test(bodies, what_did_not_fit_its_writer_reads_as_a_fault) {
    tyd_writer writer = tyd_writer_of((uint8_t[1]){0}, 1);
    tyd_write_u16(&writer, 7);
    tyd_reader reader = tyd_reader_of(tyd_written(&writer));
    EXPECT(tyd_read_u16(&reader), 0);
    EXPECT(tyd_reader_finish(&reader), TYD_INVALID);
}
