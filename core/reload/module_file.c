/* Copies and opens a module's file. */
#include "reload/module_file.h"

#include <dirent.h>
#include <dlfcn.h>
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
#include "catalog/modules.h"
#include "common/error.h"
#include "reload/module_image.h"
#include "reload/retired_code.h"

#define FOLDER_PREFIX "tickyard-module-"

/* dlopen takes a path that it knows for the library that it knows, and old builds stay loaded. So
 * each copy's path has its number in it. */
static _Atomic uint32_t copies_made;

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
    if (self->is_in_folder) {
        unlink(self->copy);
        *strrchr(self->copy, '/') = '\0';
        rmdir(self->copy);
    }
    if (self->fd >= 0) close(self->fd);
    self->is_in_folder = false;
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
    snprintf(folder, sizeof folder, "%s/" FOLDER_PREFIX "%u-XXXXXX", temporary_folder(),
             ++copies_made);
    if (statvfs(temporary_folder(), &mount) != 0 || mount.f_flag & ST_NOEXEC || !mkdtemp(folder))
        return false;
    snprintf(self->copy, sizeof self->copy, "%s/%.*s", folder, NAME_MAX, name);
    self->is_in_folder = true;
    self->fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fd = self->fd >= 0 && flock(self->fd, LOCK_SH) == 0
                 ? open(self->copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU)
                 : -1;
    bool is_written = fd >= 0 && write_whole(fd, content);
    if (fd >= 0 && close(fd) != 0) is_written = false;
    if (!is_written) drop_copy(self);
    return is_written;
}

/* Its number is spelled in steps that lead nowhere, one for each bit. */
static bool copy_to_memory(struct module_file *self, const char *name, tyd_bytes content) {
    self->fd = memfd_create(name, MFD_CLOEXEC);
    char *end = self->copy + sprintf(self->copy, "/proc/%d/fd/", getpid());
    for (uint32_t bits = ++copies_made; bits; bits /= 2) end = stpcpy(end, bits % 2 ? "./" : "/");
    sprintf(end, "%d", self->fd);
    return self->fd >= 0 && write_whole(self->fd, content);
}

/* Each library's name has its version, and a call may be in one release alone. */
static tyd_status refuse(const struct module_file *self, const char *path, tyd_error *error) {
    const char *fault = dlerror();
    if (strncmp(fault, self->copy, strlen(self->copy)) == 0)
        fault += strlen(self->copy) + strlen(": ");
    if (strncmp(fault, "libtickyard", strlen("libtickyard")) == 0 && !strstr(fault, TYD_VERSION))
        return FAIL(error, TYD_UNSUPPORTED, "the module %s " BUILT_FOR_ANOTHER, path);
    return FAIL(error, TYD_INVALID, "can't load a module from %s: %s%s", path, fault,
                strstr(fault, "symbol: tyd_") ? "; if it " BUILT_FOR_ANOTHER : "");
}

static tyd_status load(struct module_file *self, const char *path, tyd_bytes content,
                       tyd_error *error) {
    const char *name = strrchr(path, '/') + 1;
    if (!copy_to_folder(self, name, content) && !copy_to_memory(self, name, content))
        return FAIL(error, TYD_FAILED, "can't copy the module %s, into %s or memory: %s", path,
                    temporary_folder(), strerrordesc_np(errno));
    if (!(self->library = dlopen(self->copy, RTLD_NOW | RTLD_LOCAL)))
        return refuse(self, path, error);
    if ((self->descriptor = dlsym(self->library, "tyd_module"))) return TYD_OK;
    return FAIL(error, TYD_INVALID,
                "not a Tickyard module: it has no TYD_MODULE descriptor (in %s)", path);
}

void build_name(struct build *build, tyd_bytes content) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    digest_sha256(content, digest);
    for (size_t i = 0; i < BUILD_ID_DIGITS / 2; i++)
        snprintf(&build->id[2 * i], 3, "%02x", digest[i]);
}

tyd_status module_file_open(struct build *build, const char *path, tyd_error *error) {
    struct module_file *self = calloc(1, sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    self->fd = -1;
    module_image image = {0};
    tyd_status status = module_image_read(&image, path, error);
    if (status == TYD_OK) build_name(build, tyd_bytes_of(image.data, image.size));
    if (status == TYD_OK) status = module_image_fix_origin(&image, path, error);
    if (status == TYD_OK) status = load(self, path, tyd_bytes_of(image.data, image.size), error);
    free(image.data);
    if (status == TYD_OK) {
        build->file = self;
    } else {
        module_file_close(self);
    }
    return status;
}

void module_file_retire(struct module_file *self) {
    if (!self) return;
    retired_code_add(self->copy);
    self->library = NULL;
}

void module_file_close(struct module_file *self) {
    if (!self) return;
    if (self->library) dlclose(self->library);
    drop_copy(self);
    free(self);
}
