/* Reads a module's file, and rewrites its search paths. */
#include "reload/module_image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <tickyard/body.h>
#include <unistd.h>

#include "common/check.h"
#include "common/error.h"

#define MODULE_SIZE_MAX ((off_t)1 << 30)

static bool is_within(tyd_bytes file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset;
}

static Elf64_Phdr segment_at(const void *file, size_t index) {
    Elf64_Phdr segment;
    memcpy(&segment,
           (const char *)file + ((const Elf64_Ehdr *)file)->e_phoff + index * sizeof segment,
           sizeof segment);
    return segment;
}

/* dlopen maps what the headers promise, and touching a part that is missing is a SIGBUS. */
static bool is_whole(tyd_bytes file) {
    const Elf64_Ehdr *header = file.data;
    if (!is_within(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) ||
        !is_within(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = segment_at(file.data, i);
        if (!is_within(file, segment.p_offset, segment.p_filesz)) return false;
    }
    return true;
}

static tyd_status read_open(int fd, const char *path, char **data, size_t *size, tyd_error *error) {
    struct stat before, after;
    if (fstat(fd, &before) != 0 || !S_ISREG(before.st_mode) || before.st_size > MODULE_SIZE_MAX)
        return FAIL(error, TYD_INVALID,
                    "can't load a module from %s: it is not a file of up to 1 GiB", path);
    if (!(*data = malloc((size_t)before.st_size + 1))) return FAIL_NO_MEMORY(error);
    ssize_t got = read(fd, *data, (size_t)before.st_size + 1);
    if (got < 0 || fstat(fd, &after) != 0)
        return FAIL(error, TYD_FAILED, "can't read the module %s: %s", path,
                    strerrordesc_np(errno));
    *size = (size_t)got;
    if (*size < sizeof(Elf64_Ehdr) || memcmp(*data, ELFMAG, SELFMAG) != 0 ||
        (*data)[EI_CLASS] != ELFCLASS64)
        return FAIL(error, TYD_INVALID,
                    "can't load a module from %s: it is not a 64-bit shared object", path);
    if (got != before.st_size ||
        memcmp(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim) != 0 ||
        !is_whole(tyd_bytes_of(*data, *size)))
        return FAIL(error, TYD_INVALID,
                    "can't load a module from %s: it is cut short, or still being written", path);
    return TYD_OK;
}

tyd_status module_image_read(module_image *self, const char *path, tyd_error *error) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, TYD_NOT_FOUND, "can't open the module %s: %s", path,
                    strerrordesc_np(errno));
    tyd_status status = read_open(fd, path, &self->data, &self->size, error);
    close(fd);
    return status;
}

typedef struct {
    Elf64_Phdr dynamic;
    uint64_t strings_address;
    uint64_t strings_offset; /* in the file */
    uint64_t end_address;
} outline;

static bool entry_at(const module_image *self, const outline *parts, size_t index,
                     Elf64_Dyn *entry) {
    if ((index + 1) * sizeof *entry > parts->dynamic.p_filesz) return false;
    memcpy(entry, self->data + parts->dynamic.p_offset + index * sizeof *entry, sizeof *entry);
    return entry->d_tag != DT_NULL;
}

static outline outline_of(const module_image *self) {
    outline parts = {.strings_offset = self->size};
    size_t count = ((const Elf64_Ehdr *)(const void *)self->data)->e_phnum;
    for (size_t i = 0; i < count; i++) {
        if (segment_at(self->data, i).p_type == PT_DYNAMIC)
            parts.dynamic = segment_at(self->data, i);
    }
    Elf64_Dyn entry;
    for (size_t i = 0; entry_at(self, &parts, i, &entry); i++) {
        if (entry.d_tag == DT_STRTAB) parts.strings_address = entry.d_un.d_ptr;
    }
    for (size_t i = 0; i < count; i++) {
        Elf64_Phdr each = segment_at(self->data, i);
        if (each.p_type != PT_LOAD) continue;
        parts.end_address = MAX(parts.end_address, each.p_vaddr + each.p_memsz);
        if (parts.strings_address - each.p_vaddr < each.p_filesz)
            parts.strings_offset = each.p_offset + parts.strings_address - each.p_vaddr;
    }
    return parts;
}

/* Its text, if it is a path with $ORIGIN in it. */
static const char *path_with_origin(const module_image *self, const outline *parts,
                                    Elf64_Dyn entry) {
    if (entry.d_tag != DT_RUNPATH && entry.d_tag != DT_RPATH && entry.d_tag != DT_NEEDED)
        return NULL;
    if (entry.d_un.d_val >= self->size - parts->strings_offset) return NULL;
    size_t offset = parts->strings_offset + entry.d_un.d_val;
    const char *text = self->data + offset;
    if (!memchr(text, '\0', self->size - offset)) return NULL;
    return strstr(text, "$ORIGIN") || strstr(text, "${ORIGIN}") ? text : NULL;
}

static void write_spelled_out(tyd_writer *out, const char *text, tyd_bytes origin) {
    while (*text) {
        size_t length = strncmp(text, "$ORIGIN", strlen("$ORIGIN")) == 0       ? strlen("$ORIGIN")
                        : strncmp(text, "${ORIGIN}", strlen("${ORIGIN}")) == 0 ? strlen("${ORIGIN}")
                                                                               : 0;
        tyd_write_bytes(out, length ? origin : tyd_bytes_of(text, 1));
        text += MAX(length, 1);
    }
    tyd_write_u8(out, 0);
}

/* Writes the paths, which are to be loaded at `address`. With room for them, points to them too. */
static void write_paths(module_image *self, const outline *parts, tyd_bytes origin,
                        uint64_t address, tyd_writer *out) {
    Elf64_Dyn entry;
    for (size_t i = 0; entry_at(self, parts, i, &entry); i++) {
        const char *text = path_with_origin(self, parts, entry);
        if (!text) continue;
        entry.d_un.d_val = address + out->size - parts->strings_address;
        write_spelled_out(out, text, origin);
        if (out->room > 0)
            memcpy(self->data + parts->dynamic.p_offset + i * sizeof entry, &entry, sizeof entry);
    }
}

/* The longer paths go in a segment that is added at the end, after a new list of the segments. */
tyd_status module_image_fix_origin(module_image *self, const char *path, tyd_error *error) {
    tyd_bytes origin = {path, (size_t)MAX(strrchr(path, '/') - path, 1)};
    outline parts = outline_of(self);
    tyd_writer paths = tyd_writer_of(NULL, 0);
    write_paths(self, &parts, origin, 0, &paths);
    if (paths.size == 0) return TYD_OK;
    if (strcspn(path, ":$") < origin.size)
        return FAIL(error, TYD_INVALID,
                    "can't load a module from %s: it uses $ORIGIN, and its folder has a ':' or '$'",
                    path);

    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t count = ((const Elf64_Ehdr *)(const void *)self->data)->e_phnum;
    size_t list_size = (count + 1) * sizeof(Elf64_Phdr), size = list_size + paths.size;
    uint64_t offset = (self->size + page - 1) / page * page;
    uint64_t address = (parts.end_address + page - 1) / page * page;
    char *grown = realloc(self->data, offset + size);
    if (!grown) return FAIL_NO_MEMORY(error);
    self->data = grown;
    memset(grown + self->size, 0, offset - self->size);
    paths = tyd_writer_of(grown + offset + list_size, paths.size);
    write_paths(self, &parts, origin, address + list_size, &paths);

    Elf64_Phdr *list = (void *)(grown + offset);
    for (size_t i = 0; i < count; i++) {
        list[i] = segment_at(grown, i);
        if (list[i].p_type == PT_PHDR) list[i].p_type = PT_NULL;
    }
    list[count] = (Elf64_Phdr){PT_LOAD, PF_R, offset, address, address, size, size, page};
    Elf64_Ehdr *header = (void *)grown;
    header->e_phoff = offset;
    header->e_phnum++;
    self->size = offset + size;
    return TYD_OK;
}
