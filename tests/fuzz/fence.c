/* The linker sends the product's calls here: see --wrap in CMakeLists.txt. */
#include "fence.h"

#include <dirent.h>
#include <fcntl.h>
#include <iconv.h>
#include <netdb.h>
#include <stdarg.h>
#include <stdio.h>
#include <tickyard/runtime.h>

#include "common/error.h"
#include "fuzz.h"

_Thread_local bool fence_is_up;

void fence_prepare(void) {
    /* glibc loads a library for each encoding, unless a converter holds it already. */
    static const char *const encodings[] = {"UTF-16LE", "UTF-32LE", "UTF-16BE", "UTF-32BE"};
    static volatile iconv_t held[COUNT_OF(encodings)];
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        held[i] = iconv_open("UTF-8", encodings[i]);
        CHECK((intptr_t)held[i] != -1);
    }
}

/* The product reads this one of its own accord, for its use of memory. */
static bool is_allowed(const char *path) {
    return !fence_is_up || strcmp(path, "/proc/self/statm") == 0;
}

int __real_open(const char *path, int flags, ...);
FILE *__real_fopen(const char *path, const char *mode);
DIR *__real_opendir(const char *path);

int __wrap_socket(int family, int type, int protocol);
void *__wrap_dlopen(const char *path, int flags);
int __wrap_open(const char *path, int flags, ...);
FILE *__wrap_fopen(const char *path, const char *mode);
DIR *__wrap_opendir(const char *path);
int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **found);
tyd_status __wrap_tyd_runtime_back_up(tyd_runtime *runtime, const char *path, tyd_error *error);
tyd_status __wrap_build_find(const char *given, char *path, tyd_error *error);
void __wrap_signals_install(void);

int __wrap_socket(int family, int type, int protocol) {
    abort();
}

void *__wrap_dlopen(const char *path, int flags) {
    abort();
}

int __wrap_open(const char *path, int flags, ...) {
    CHECK(is_allowed(path));
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return __real_open(path, flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode) {
    /* That mode is libFuzzer's, as it saves an input that has failed. The product's all have "e".
     */
    CHECK(is_allowed(path) || strcmp(mode, "wb") == 0);
    return __real_fopen(path, mode);
}

DIR *__wrap_opendir(const char *path) {
    CHECK(is_allowed(path));
    return __real_opendir(path);
}

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **found) {
    return EAI_NONAME;
}

tyd_status __wrap_build_find(const char *given, char *path, tyd_error *error) {
    return FAIL(error, TYD_NOT_FOUND, "there is no module %s", given);
}

tyd_status __wrap_tyd_runtime_back_up(tyd_runtime *runtime, const char *path, tyd_error *error) {
    return FAIL(error, TYD_NOT_FOUND, "there is no store to copy to %s", path);
}

/* The runtime's report of a crash opens libraries for their symbols, and libFuzzer makes its own.
 */
void __wrap_signals_install(void) {}
