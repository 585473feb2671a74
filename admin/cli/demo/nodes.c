/* Writes a node's command line, and reads its ready line. */
#include "nodes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/privacy.h"
#include "common/input/words.h"
#include "support/must.h"

#define FLAGS_NOT_PASSED_ON "--nodes|--bots|--listen|--admin"

/* The places of the values in "tickyard demo --listen GAME --admin CONSOLE". */
enum { GAME_WORD = 3, CONSOLE_WORD = 5 };

static bool add_address(child *node, const char *name, const char *first, size_t index) {
    const char *colon = strrchr(first, ':');
    size_t port = strtoul(colon + 1, NULL, 10);
    if (port > 0) port += index;
    child_add_word(node, "%s", name);
    child_add_word(node, "%.*s:%zu", (int)(colon - first), first, port);
    if (port > UINT16_MAX) report("%s %s leaves no port for %s", name, first, node->name);
    return port <= UINT16_MAX;
}

static void pass_on(child *node, const arguments *given) {
    for (const given_value *each = given->items; each < given->items + given->count; each++) {
        if (!each->flag) continue;
        if (list_position(FLAGS_NOT_PASSED_ON, (span){each->flag, strlen(each->flag)}) >= 0)
            continue;
        child_add_word(node, "%s%s%s", each->flag, *each->value ? "=" : "", each->value);
    }
    if (arguments_count(given, NULL) == 0) return;
    child_add_word(node, "--");
    child_add_word(node, "%s", arguments_at(given, NULL, 0));
}

bool node_prepare(child *node, size_t index, const config *settings, const arguments *given) {
    *node = (child){
        .ready_text = "ready game=",
        .stop_signal = SIGTERM,
        .is_output_secret = output_is_private(STDOUT_FILENO) && output_is_private(STDERR_FILENO),
    };
    snprintf(node->name, sizeof node->name, "node-%u", (unsigned)index + 1);
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) {
        report("can't find this program's file: %s", strerror(errno));
        return false;
    }
    child_add_word(node, "%s", program);
    free(program);
    child_add_word(node, "demo");
    if (!add_address(node, "--listen", config_listeners(settings).listen, index) ||
        !add_address(node, "--admin", settings->admin, index))
        return false;
    child_add_word(node, "--node=%s", node->name);
    child_add_word(node, "--bots=0");
    if (settings->cores == 0) child_add_word(node, "--cores=1");
    pass_on(node, given);
    return true;
}

/* For the caller to free. */
static char *value_after(const char *line, const char *start) {
    const char *found = strstr(line, start), *value = found ? found + strlen(start) : "";
    return must_format("%.*s", (int)strcspn(value, " "), value);
}

static void replace_word(child *node, size_t index, char *owned) {
    free(node->words[index]);
    node->words[index] = owned;
}

void node_announce(child *node) {
    char text[CHILD_OUTPUT_ROOM], *line = strstr(child_output(node, text), node->ready_text);
    if (!line) return;
    *strchrnul(line, '\n') = '\0';
    replace_word(node, GAME_WORD, value_after(line, " game="));
    replace_word(node, CONSOLE_WORD, value_after(line, " admin=http://"));
    printf("%s pid=%d\n", line, node->pid);
    fflush(stdout);
    char *link = value_after(line, " link=");
    report("%s has pid %d; play at http://%s and watch at %s", node->name, node->pid,
           node_address(node), link);
    free(link);
}

const char *node_address(const child *node) {
    return node->words[GAME_WORD];
}
