/* Reads a console's address, and finds its token. */
#include "ctl/console_flags.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "support/must.h"
#include "token_path.h"

/* As the ready line gives it, or without the scheme. */
static endpoint read_address(const arguments *given, const char *flag_name, problems *faults) {
    const char *text = arguments_text(given, flag_name, DEFAULT_ADMIN);
    if (strncmp(text, "http://", strlen("http://")) == 0) text += strlen("http://");
    char *bare = must_format("%.*s", (int)strcspn(text, "/"), text);
    endpoint address = {0};
    tyd_error error;
    if (endpoint_parse_ipv4(bare, &address, &error) != TYD_OK)
        problems_add(faults, COMMAND_LINE, "%s: %s", flag_name, error.message);
    free(bare);
    return address;
}

/* Without the flag, it is the token that a server of this user's made for that address, or "". */
static void read_token(const arguments *given, const char *address, char token[TOKEN_SIZE],
                       problems *faults) {
    const char *named = arguments_text(given, "--admin-token", NULL);
    char *path = named ? must_format("%s", named) : token_path_for(address);
    FILE *file = path ? fopen(path, "re") : NULL;
    if (named && !file)
        problems_add(faults, COMMAND_LINE, "--admin-token: can't read %s: %s", path,
                     strerror(errno));
    if (!file || !fgets(token, TOKEN_SIZE, file)) token[0] = '\0';
    token[strcspn(token, "\r\n")] = '\0';
    if (file) fclose(file);
    free(path);
}

console_access console_flags_read(const arguments *given, const char *flag_name, problems *faults) {
    console_access self = {.address = read_address(given, flag_name, faults)};
    endpoint_format(&self.address, self.name);
    read_token(given, self.name, self.token, faults);
    return self;
}
