/* Unpacks a layer's tiles. Each reader returns why it can't, or NULL. */
#include "level/tiled/gids.h"

#define ZLIB_CONST
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define WRONG_COUNT "the number of its tiles is not its width times its height"
#define SPACES " \t\n\r"

enum { ZLIB_OR_GZIP = 32 + MAX_WBITS };

static const char no_memory[] = "";

static const char *read_list(const cJSON *data, uint32_t *gids, size_t count) {
    const cJSON *each = data->child;
    for (; each && count > 0; each = each->next, count--) {
        double gid = tree_value(each, NAN);
        if (!(gid >= 0 && gid <= UINT32_MAX) || gid != floor(gid))
            return "one of its tiles is not a whole number from 0";
        *gids++ = (uint32_t)gid;
    }
    return each || count > 0 ? WRONG_COUNT : NULL;
}

static const char *read_csv(const char *text, uint32_t *gids, size_t count) {
    for (char *end; *(text += strspn(text, SPACES ",")); text = end) {
        unsigned long long gid = strtoull(text, &end, 10);
        if (end == text || gid > UINT32_MAX) return "one of its tiles is not a whole number from 0";
        if (count-- == 0) return WRONG_COUNT;
        *gids++ = (uint32_t)gid;
    }
    return count > 0 ? WRONG_COUNT : NULL;
}

/* `bytes` has as much room as the text takes. */
static bool decode_base64(const char *text, unsigned char *bytes, size_t *size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    *size = 0;
    for (uint32_t bits = 0, held = 0; *(text += strspn(text, SPACES "=")); text++) {
        const char *digit = strchr(digits, *text);
        if (!digit) return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        if ((held += 6) >= 8) bytes[(*size)++] = (unsigned char)(bits >> (held -= 8));
    }
    return true;
}

static const char *unpack(tyd_bytes packed, uint32_t *gids, size_t count) {
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = (Bytef *)gids,
                       .avail_out = (uInt)(count * sizeof *gids)};
    if (inflateInit2(&stream, ZLIB_OR_GZIP) != Z_OK) return no_memory;
    int outcome = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (outcome == Z_MEM_ERROR) return no_memory;
    if (outcome == Z_STREAM_END) return stream.avail_out > 0 ? WRONG_COUNT : NULL;
    return outcome == Z_BUF_ERROR && stream.avail_in > 0 ? WRONG_COUNT
                                                         : "its compressed tiles are damaged";
}

static const char *read_base64(const char *text, const char *compression, uint32_t *gids,
                               size_t count) {
    if (compression[0] && strcmp(compression, "zlib") != 0 && strcmp(compression, "gzip") != 0)
        return "its compression can't be read; in Map Properties, set Tile Layer Format to CSV, "
               "or to Base64 with zlib or gzip";
    unsigned char *bytes = malloc(strlen(text) + 1);
    if (!bytes) return no_memory;
    size_t size;
    const char *fault = NULL;
    if (!decode_base64(text, bytes, &size)) {
        fault = "its tiles are not Base64";
    } else if (compression[0]) {
        fault = unpack(tyd_bytes_of(bytes, size), gids, count);
    } else if (size != count * sizeof *gids) {
        fault = WRONG_COUNT;
    } else {
        memcpy(gids, bytes, size);
    }
    free(bytes);
    for (size_t i = 0; i < count && !fault; i++) gids[i] = le32toh(gids[i]);
    return fault;
}

static const char *read_any(const cJSON *layer, const cJSON *data, uint32_t *gids, size_t count) {
    if (cJSON_IsArray(data)) return read_list(data, gids, count);
    if (!cJSON_IsString(data)) return "its data is neither a list nor a text";
    return strcmp(tree_text(layer, "encoding"), "base64") == 0
               ? read_base64(data->valuestring, tree_text(layer, "compression"), gids, count)
               : read_csv(data->valuestring, gids, count);
}

uint32_t *gids_read(const cJSON *layer, const cJSON *data, size_t count, place where,
                    problems *faults) {
    uint32_t *gids = calloc(count + 1, sizeof *gids);
    const char *fault = gids ? read_any(layer, data, gids, count) : no_memory;
    if (!fault) return gids;
    if (fault == no_memory) {
        problems_lack_memory(faults, where);
    } else {
        problems_add(faults, where, "the layer \"%.80s\": %s", tree_text(layer, "name"), fault);
    }
    free(gids);
    return NULL;
}
