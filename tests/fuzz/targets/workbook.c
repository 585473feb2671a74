/* A workbook. An input that is an archive is read as it is. Any other is the XML of the parts, with
 * a zero between each two, and is packed first: no mutation would get past a checksum. */
#include <zip.h>

#include "table_reading.h"

static const char *const part_names[] = {"xl/a.xml",        "xl/texts.xml",
                                         "xl/styles.xml",   "xl/b.xml",
                                         "xl/workbook.xml", "xl/_rels/workbook.xml.rels"};

/* For the caller to free. */
static tyd_bytes pack(tyd_bytes input, bool compresses) {
    zip_source_t *file = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(file, ZIP_TRUNCATE, NULL);
    CHECK(zip);
    zip_source_keep(file);
    const char *at = input.data, *end = at + input.size;
    for (size_t i = 0; i < COUNT_OF(part_names) && at <= end; i++) {
        size_t size = strnlen(at, (size_t)(end - at));
        zip_int64_t index =
            zip_file_add(zip, part_names[i], zip_source_buffer(zip, at, size, 0), 0);
        CHECK(index >= 0);
        if (!compresses) zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0);
        at += size + 1;
    }
    zip_stat_t facts;
    CHECK(zip_close(zip) == 0 && zip_source_stat(file, &facts) == 0 && zip_source_open(file) == 0);
    void *bytes = malloc(facts.size);
    CHECK(bytes && zip_source_read(file, bytes, facts.size) == (zip_int64_t)facts.size);
    zip_source_close(file);
    zip_source_free(file);
    return tyd_bytes_of(bytes, facts.size);
}

static void run(tyd_bytes input) {
    if (input.size >= 2 && memcmp(input.data, "PK", 2) == 0) {
        table_reading_run(input);
        return;
    }
    tyd_bytes packed = pack(input, false);
    table_reading_run(packed);
    free((void *)packed.data);
}

#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define STYLED(style, number) "<c s='" #style "'><v>" #number "</v></c>"
#define ROW(cells) "<row>" cells "</row>"
#define SHEET(rows, rest) "<w><sheetData>" rows "</sheetData>" rest "</w>\0"
#define LINK(id, type, target) "<R Id='" id "' Type='/" type "' Target='" target "'/>"

#define TEXTS                                                                                  \
    "<sst><si><t>id</t></si><si><r><t>a_x000D_</t></r><rPh><t>_xD83D__xDE00_</t></rPh></si></" \
    "sst>\0"
#define STYLES                                                                                    \
    "<s><numFmts><numFmt numFmtId='164' formatCode='[Red]\"a\"\\b#,##0;[h]'/></numFmts><cellXfs>" \
    "<xf/><xf numFmtId='9'/><xf numFmtId='22'/><xf numFmtId='164'/></cellXfs></s>\0"
#define BOOK(first, second)                                                                       \
    "<workbook><workbookPr date1904='1'/><calcPr fullCalcOnLoad='1'/><sheets><sheet name='" first \
    "' id='a'/><sheet name='" second "' state='visible' id='b'/></sheets></workbook>\0"           \
    "<L>" LINK("a", "worksheet", "a.xml") LINK("b", "worksheet", "../xl/b.xml")                   \
        LINK("c", "sharedStrings", "/xl/texts.xml") LINK("d", "styles", "./styles.xml") "</L>"

#define ITEM_NAMES                                          \
    "<row r='2'><c r='B2' t='s'><v>0</v></c>" TEXT("price") \
        TEXT("odds") "<c/>" TEXT("story") "</row>"
#define ITEM_TYPES ROW(TEXT("s") TEXT("int") TEXT("int#group=c"))
#define ITEM \
    ROW("<c/>" STYLED(0, 1) STYLED(3, 1.2E+4) STYLED(1, 0.07) TEXT("1|2") STYLED(2, 45292.5))
#define ITEMS SHEET(ITEM_NAMES ITEM_TYPES ITEM, "<mergeCell ref='D2:E2'/><mergeCell ref='C4:C9'/>")
#define BUFF ROW("<c t='s'><v>1</v></c><c t='b'><f>1</f><v>1</v></c><c t='e'><v>#N/A</v></c>")
#define BUFFS SHEET(ROW(TEXT("name") TEXT("tick_on_apply")) BUFF, "")

static void sow(void) {
    tyd_bytes named = LITERAL(ITEMS TEXTS STYLES BUFFS BOOK("items", "buffs"));
    tyd_bytes packed = pack(named, true);
    add_seed(named);
    add_seed(packed);
    add_seed(LITERAL(ITEMS TEXTS STYLES ITEMS BOOK("one", "two")));
    free((void *)packed.data);
}

const fuzz_target workbook_target = {"workbook", 8192, table_reading_set_up, sow, run};
