/* Makes, reads and compares tokens. */
#include "token.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"

enum { RANDOM_BYTES = 32 };

static tyd_status refuse_file(const char *path, tyd_error *error) {
    return FAIL(error, TYD_FAILED, "can't use the console's token file %s: %s", path,
                strerrordesc_np(errno));
}

bool token_make(console_token *self) {
    unsigned char bytes[RANDOM_BYTES];
    bool is_made = getrandom(bytes, sizeof bytes, 0) == sizeof bytes;
    for (size_t i = 0; is_made && i < sizeof bytes; i++)
        snprintf(&self->text[2 * i], 3, "%02x", bytes[i]);
    return is_made;
}

static tyd_status generate(console_token *self, int fd, const char *path, tyd_error *error) {
    if (token_make(self) && dprintf(fd, "%s\n", self->text) == 2 * RANDOM_BYTES + 1) return TYD_OK;
    tyd_status status = refuse_file(path, error);
    unlink(path);
    return status;
}

static tyd_status read_existing(console_token *self, int fd, const char *path, tyd_error *error) {
    struct stat facts;
    char line[TOKEN_SIZE_MAX + 2] = "";
    if (fstat(fd, &facts) != 0 || read(fd, line, sizeof line - 1) < 0)
        return refuse_file(path, error);
    if (facts.st_mode & (S_IRWXG | S_IRWXO)) {
        return FAIL(error, TYD_INVALID,
                    "others can use the console's token file; run: chmod 600 %s", path);
    }
    size_t size = 0;
    while (line[size] > ' ' && line[size] < 0x7f) size++;
    if (size < TOKEN_SIZE_MIN || size > TOKEN_SIZE_MAX || !strchr("\r\n", line[size])) {
        return FAIL(error, TYD_INVALID,
                    "the first line of %s must be a token of %d to %d ASCII characters with no "
                    "space; remove the file to have one made",
                    path, TOKEN_SIZE_MIN, TOKEN_SIZE_MAX);
    }
    memcpy(self->text, line, size);
    return TYD_OK;
}

tyd_status token_load(console_token *self, const char *path, tyd_error *error) {
    *self = (console_token){0};
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool is_new = fd >= 0;
    if (!is_new && errno == EEXIST) fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return refuse_file(path, error);
    tyd_status status = (is_new ? generate : read_existing)(self, fd, path, error);
    close(fd);
    return status;
}

bool token_matches(const console_token *self, const char *offered) {
    console_token padded = {0};
    if (!self->text[0] || !offered || strlen(offered) > TOKEN_SIZE_MAX) return false;
    memcpy(padded.text, offered, strlen(offered));
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < sizeof padded.text; i++)
        difference |= (unsigned char)(padded.text[i] ^ self->text[i]);
    return difference == 0;
}
