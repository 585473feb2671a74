/* Looks an address up in its file's full symbol table. dladdr knows only what a file exports, and a
 * module exports no function. */
#include "diagnostics/code_address.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tickyard/base.h>
#include <unistd.h>

/* NULL unless the file has that many bytes there, suitably aligned. */
static const void *part_of(tyd_bytes file, uint64_t offset, uint64_t size, size_t alignment) {
    bool is_inside = offset <= file.size && size <= file.size - offset && offset % alignment == 0;
    return is_inside ? (const char *)file.data + offset : NULL;
}

static int name_from_table(tyd_bytes file, const Elf64_Shdr *table, const Elf64_Shdr *strings,
                           uintptr_t offset, char *text, size_t size) {
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size, sizeof(uint64_t));
    const char *names = part_of(file, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return 0;
    for (const Elf64_Sym *each = symbols; each < symbols + table->sh_size / sizeof *each; each++) {
        if (ELF64_ST_TYPE(each->st_info) == STT_FUNC && offset - each->st_value < each->st_size &&
            each->st_name < strings->sh_size)
            return snprintf(text, size, "%.120s+0x%lx ", names + each->st_name,
                            offset - each->st_value);
    }
    return 0;
}

static int name_from_file(tyd_bytes file, uintptr_t offset, char *text, size_t size) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header, 1);
    const Elf64_Shdr *sections =
        header
            ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections, sizeof(uint64_t))
            : NULL;
    int length = 0;
    for (size_t i = 0; sections && length == 0 && i < header->e_shnum; i++) {
        const Elf64_Shdr *table = &sections[i];
        bool has_symbols = table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM;
        if (!has_symbols || table->sh_link >= header->e_shnum) continue;
        length = name_from_table(file, table, &sections[table->sh_link], offset, text, size);
    }
    return length;
}

static int name_from_path(const char *path, uintptr_t offset, char *text, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    struct stat facts;
    size_t file_size = fstat(fd, &facts) == 0 ? (size_t)facts.st_size : 0;
    void *file = mmap(NULL, file_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (file == MAP_FAILED) return 0;
    int length = name_from_file(tyd_bytes_of(file, file_size), offset, text, size);
    munmap(file, file_size);
    return length;
}

const char *code_address_describe(const void *address, char *text, size_t size) {
    Dl_info found;
    struct link_map *object;
    if (!dladdr1(address, &found, (void **)&object, RTLD_DL_LINKMAP)) {
        snprintf(text, size, "%p", address);
        return text;
    }
    uintptr_t offset = (uintptr_t)address - object->l_addr;
    const char *path = object->l_name[0] ? object->l_name : "/proc/self/exe";
    size_t length = (size_t)name_from_path(path, offset, text, size);
    if (length < size)
        snprintf(text + length, size - length, "(%s+0x%lx)", found.dli_fname, offset);
    return text;
}
