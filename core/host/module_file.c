/* Copies, checks and opens a module's file. */
#include "host/module_file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/digest.h"
#include "common/check.h"
#include "common/error.h"

#define FOLDER_PREFIX "tickyard-module-"
#define MODULE_SIZE_MAX ((off_t)1 << 30)

static const char *temporary_folder(void) {
    const char *folder = secure_getenv("TMPDIR");
    return folder && folder[0] == '/' ? folder : "/tmp";
}

static void remove_folder(int parent, const char *name) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat facts;
    bool is_stale = fd >= 0 && fstat(fd, &facts) == 0 && facts.st_uid == geteuid() &&
                    flock(fd, LOCK_EX | LOCK_NB) == 0;
    DIR *listing = is_stale ? fdopendir(fd) : NULL;
    if (!listing) {
        if (fd >= 0) close(fd);
        return;
    }
    for (struct dirent *entry; (entry = readdir(listing));) unlinkat(fd, entry->d_name, 0);
    unlinkat(parent, name, AT_REMOVEDIR);
    closedir(listing);
}

void module_files_sweep(void) {
    DIR *listing = opendir(temporary_folder());
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) == 0)
            remove_folder(dirfd(listing), entry->d_name);
    }
    if (listing) closedir(listing);
}

static void drop_copy(struct module_file *self) {
    if (self->copy[0]) {
        unlink(self->copy);
        *strrchr(self->copy, '/') = '\0';
        rmdir(self->copy);
    }
    if (self->fd >= 0) close(self->fd);
    self->copy[0] = '\0';
    self->fd = -1;
}

static bool write_whole(int fd, tyd_bytes content) {
    for (size_t done = 0; done < content.size;) {
        ssize_t written = write(fd, (const char *)content.data + done, content.size - done);
        if (written < 0 && errno != EINTR) return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* Debuggers and profilers find symbols only in a real file, and by its name. */
static bool copy_to_folder(struct module_file *self, const char *name, tyd_bytes content) {
    char folder[PATH_MAX - NAME_MAX - 1];
    struct statvfs mount;
    snprintf(folder, sizeof folder, "%s/" FOLDER_PREFIX "XXXXXX", temporary_folder());
    if (statvfs(temporary_folder(), &mount) != 0 || mount.f_flag & ST_NOEXEC || !mkdtemp(folder))
        return false;
    snprintf(self->copy, sizeof self->copy, "%s/%.*s", folder, NAME_MAX, name);
    self->fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fd = self->fd >= 0 && flock(self->fd, LOCK_SH) == 0
                 ? open(self->copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IXUSR)
                 : -1;
    bool is_written = fd >= 0 && write_whole(fd, content);
    if (fd >= 0 && close(fd) != 0) is_written = false;
    if (!is_written) drop_copy(self);
    return is_written;
}

/* dlopen takes a path that it knows for the library that it knows, and one that can't be unloaded
 * outlasts its descriptor's number. */
static bool copy_to_memory(struct module_file *self, const char *name, tyd_bytes content,
                           char path[PATH_MAX]) {
    self->fd = memfd_create(name, MFD_CLOEXEC);
    if (self->fd < 0 || !write_whole(self->fd, content)) return false;
    for (;;) {
        snprintf(path, PATH_MAX, "/proc/%d/fd/%d", getpid(), self->fd);
        void *namesake = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        if (!namesake) return true;
        dlclose(namesake);
        int higher = fcntl(self->fd, F_DUPFD_CLOEXEC, self->fd + 1);
        close(self->fd);
        if ((self->fd = higher) < 0) return false;
    }
}

static bool is_within(tyd_bytes file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset;
}

/* dlopen maps what the headers promise, and touching a part that is missing is a SIGBUS. */
static bool is_whole(tyd_bytes file) {
    const Elf64_Ehdr *header = file.data;
    if (!is_within(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) ||
        !is_within(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr))) {
        return false;
    }
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, (const char *)file.data + header->e_phoff + i * sizeof segment,
               sizeof segment);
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
        !is_whole(tyd_bytes_of(*data, *size))) {
        return FAIL(error, TYD_INVALID,
                    "can't load a module from %s: it is cut short, or still being written", path);
    }
    return TYD_OK;
}

/* The caller frees `*data`, whatever the outcome. */
static tyd_status read_file(const char *path, char **data, size_t *size, tyd_error *error) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, TYD_NOT_FOUND, "can't open the module %s: %s", path,
                    strerrordesc_np(errno));
    tyd_status status = read_open(fd, path, data, size, error);
    close(fd);
    return status;
}

/* What dlerror says, without the file's own path, which it begins with if the fault is there. */
static const char *fault_in(const char *path, const char *text) {
    return strncmp(text, path, strlen(path)) == 0 ? text + strlen(path) + strlen(": ") : text;
}

/* The copy can't find libraries that are beside the original. Opening that one loads them. */
static tyd_status open_copy(struct module_file *self, const char *copy, const char *original,
                            tyd_error *error) {
    if ((self->library = dlopen(copy, RTLD_NOW | RTLD_LOCAL))) return TYD_OK;
    const char *text = dlerror(), *cause = fault_in(copy, text);
    void *guide = NULL;
    if (cause == text) {
        guide = dlopen(original, RTLD_NOW | RTLD_LOCAL);
        if (guide) self->library = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
        if (!self->library) cause = fault_in(original, dlerror());
    }
    if (!self->library) error_write(error, "can't load a module from %s: %s", original, cause);
    if (guide) dlclose(guide);
    return self->library ? TYD_OK : TYD_INVALID;
}

static tyd_status load(struct module_file *self, const char *path, tyd_bytes content,
                       tyd_error *error) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    digest_sha256(content, digest);
    for (size_t i = 0; i < BUILD_ID_DIGITS / 2; i++)
        snprintf(&self->id[2 * i], 3, "%02x", digest[i]);

    char in_memory[PATH_MAX];
    const char *name = strrchr(path, '/') + 1;
    if (!copy_to_folder(self, name, content) && !copy_to_memory(self, name, content, in_memory)) {
        return FAIL(error, TYD_FAILED, "can't copy the module %s, into %s or memory: %s", path,
                    temporary_folder(), strerrordesc_np(errno));
    }
    tyd_status status = open_copy(self, self->copy[0] ? self->copy : in_memory, path, error);
    if (status != TYD_OK || (self->descriptor = dlsym(self->library, "tyd_module"))) return status;
    return FAIL(error, TYD_INVALID,
                "not a Tickyard module: it has no TYD_MODULE descriptor (in %s)", path);
}

tyd_status module_file_open(const char *path, struct module_file **file, tyd_error *error) {
    struct module_file *self = calloc(1, sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    self->fd = -1;
    char *data = NULL;
    size_t size;
    tyd_status status = read_file(path, &data, &size, error);
    if (status == TYD_OK) status = load(self, path, tyd_bytes_of(data, size), error);
    free(data);
    if (status == TYD_OK) {
        *file = self;
    } else {
        module_file_close(self);
    }
    return status;
}

void module_file_close(struct module_file *self) {
    if (!self) return;
    if (self->library) dlclose(self->library);
    drop_copy(self);
    free(self);
}
