/* Shrinks and counts the builds that stay mapped. */
#include "reload/retired_code.h"

#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/check.h"
#include "common/error.h"

/* With that many at two or three mappings each, vm.max_map_count leaves room for the rest. */
enum { BUILDS_MAX = 16384, GIB_MAX = 8 };

static _Atomic uint64_t builds, bytes;

static int match_name(struct dl_phdr_info *each, size_t size, void *wanted) {
    struct dl_phdr_info *found = wanted;
    if (strcmp(each->dlpi_name, found->dlpi_name) != 0) return false;
    *found = (struct dl_phdr_info){
        .dlpi_addr = each->dlpi_addr, .dlpi_phdr = each->dlpi_phdr, .dlpi_phnum = each->dlpi_phnum};
    return true;
}

static void *pointer_to(const struct dl_phdr_info *library, uint64_t address) {
    return (void *)(library->dlpi_addr + address); // NOLINT(performance-no-int-to-ptr)
}

/* The kernel joins neighbours with equal rights: here all that is read-only, and all the data. The
 * first is mapped anew with the same bytes, since a hardened service may not mprotect for code. */
static void join_mappings(const struct dl_phdr_info *library, int fd) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), read_only = 0;
    bool is_plain = true;
    for (const ElfW(Phdr) *each = library->dlpi_phdr;
         each < library->dlpi_phdr + library->dlpi_phnum; each++) {
        if (each->p_type == PT_GNU_RELRO) {
            uint64_t first = each->p_vaddr / page * page;
            mprotect(pointer_to(library, first), each->p_vaddr + each->p_memsz - first,
                     PROT_READ | PROT_WRITE);
        }
        if (each->p_type != PT_LOAD) continue;
        is_plain &= !(each->p_flags & PF_W) && each->p_offset == each->p_vaddr &&
                    each->p_filesz == each->p_memsz;
        if (is_plain) read_only = each->p_vaddr + each->p_memsz;
    }
    if (read_only > 0)
        (void)mmap(pointer_to(library, 0), read_only, PROT_READ | PROT_EXEC,
                   MAP_PRIVATE | MAP_FIXED, fd, 0);
}

/* Most of a file is debug information, which lies past or between the segments. */
static void drop_unmapped(const struct dl_phdr_info *library, int fd, off_t size) {
    off_t kept = 0;
    for (size_t i = 0; i <= library->dlpi_phnum; i++) {
        const ElfW(Phdr) *each = i < library->dlpi_phnum ? &library->dlpi_phdr[i] : NULL;
        if (each && each->p_type != PT_LOAD) continue;
        off_t next = each ? (off_t)each->p_offset : size;
        if (next > kept)
            fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kept, next - kept);
        if (each) kept = MAX(kept, next + (off_t)each->p_filesz);
    }
}

void retired_code_add(const char *path) {
    builds++;
    struct dl_phdr_info library = {.dlpi_name = path};
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) return;
    struct stat facts;
    if (dl_iterate_phdr(match_name, &library) && fstat(fd, &facts) == 0) {
        join_mappings(&library, fd);
        drop_unmapped(&library, fd, facts.st_size);
    }
    if (fstat(fd, &facts) == 0) bytes += (uint64_t)facts.st_blocks * S_BLKSIZE;
    close(fd);
}

tyd_status retired_code_check_room(tyd_error *error) {
    if (builds < BUILDS_MAX && bytes < (uint64_t)GIB_MAX << 30) return TYD_OK;
    return FAIL(
        error, TYD_LIMIT,
        "the builds that earlier reloads replaced have reached their limit, of %d or %d GiB; "
        "restart the server",
        BUILDS_MAX, GIB_MAX);
}
