/* The file is the array of tokens, each padded with zeros. */
#include "bots/keyring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/must.h"
#include "support/report.h"

static void give_up_file(keyring *self) {
    report("can't keep the bots' logins, so the next run makes new accounts: %s", strerror(errno));
    if (self->file >= 0) close(self->file);
    self->file = -1;
}

keyring keyring_open(const char *path, size_t count) {
    keyring self = {-1, must_allocate(count + 1, KEYRING_TOKEN_SIZE)};
    if (!path || count == 0) return self;
    self.file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (self.file < 0 || read(self.file, self.tokens, count * KEYRING_TOKEN_SIZE) < 0)
        give_up_file(&self);
    for (size_t i = 0; i < count; i++) self.tokens[i][KEYRING_TOKEN_SIZE - 1] = '\0';
    return self;
}

void keyring_close(keyring *self) {
    if (self->file >= 0) close(self->file);
    free(self->tokens);
}

void keyring_set(keyring *self, size_t index, const char *token) {
    char *own = self->tokens[index];
    if (strcmp(own, token) == 0) return;
    memset(own, 0, KEYRING_TOKEN_SIZE);
    snprintf(own, KEYRING_TOKEN_SIZE, "%s", token);
    off_t offset = (off_t)(index * KEYRING_TOKEN_SIZE);
    if (self->file >= 0 && pwrite(self->file, own, KEYRING_TOKEN_SIZE, offset) < 0)
        give_up_file(self);
}
