/* Reads and checks a node's keys. No message quotes the NATS URLs, which may have passwords. */
#include "config_node.h"

#include <string.h>

#include "common/check.h"
#include "common/error.h"
#include "support/must.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

enum { NODE_NAME_MAX = 63, HOST_MAX = 253 };

static void replace(const char **field, const char *text) {
    free((void *)*field);
    *field = must_format("%s", text);
}

tyd_status config_set_nats(config *self, const char *text, place where, tyd_error *error) {
    replace(&self->node.nats, text);
    if (strncmp(text, "nats://", 7) == 0 || strncmp(text, "tls://", 6) == 0) return TYD_OK;
    return FAIL(error, TYD_INVALID, "expected nats:// or tls:// URLs, with commas between");
}

tyd_status config_set_node(config *self, const char *text, place where, tyd_error *error) {
    replace(&self->node.name, text);
    size_t size = strspn(text, WORD_CHARACTERS);
    if (size > 0 && size <= NODE_NAME_MAX && text[size] == '\0') return TYD_OK;
    return FAIL(error, TYD_INVALID, "found \"%.80s\"; expected 1 to %d letters, digits, ., - and _",
                text, NODE_NAME_MAX);
}

/* A name is not looked up, since it is for clients, who may see other names than this machine. */
static bool can_be_reached(const char *text) {
    const char *colon = strrchr(text, ':');
    in_port_t port;
    if (!colon || !port_parse(colon + 1, &port) || port == 0) return false;
    endpoint address;
    if (*text == '[')
        return endpoint_parse(text, &address, NULL) == TYD_OK &&
               !IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr);
    size_t size = strspn(text, WORD_CHARACTERS);
    return size > 0 && size <= HOST_MAX && text + size == colon &&
           strncmp(text, "0.0.0.0:", 8) != 0;
}

tyd_status config_set_advertise(config *self, const char *text, place where, tyd_error *error) {
    replace(&self->node.advertise, text);
    if (can_be_reached(text)) return TYD_OK;
    return FAIL(error, TYD_INVALID,
                "found \"%.80s\"; expected the HOST:PORT or [IPV6]:PORT that clients connect to",
                text);
}

void config_check_node(const config *self, problems *faults) {
    const config_node *node = &self->node;
    const struct {
        const char *flag, *value, *needs, *needed;
    } rules[] = {
        {"--nats", node->nats, "--store", self->store},
        {"--nats-credentials", node->credentials, "--nats", node->nats},
        {"--nats-tls-ca", node->tls_ca, "--nats", node->nats},
        {"--nats-tls-cert", node->tls_cert, "--nats", node->nats},
        {"--nats-tls-key", node->tls_key, "--nats-tls-cert", node->tls_cert},
        {"--node", node->name, "--nats", node->nats},
        {"--advertise", node->advertise, "--nats", node->nats},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].value && !rules[i].needed)
            problems_add(faults, COMMAND_LINE,
                         "%s needs %s; give both, as flags or keys, or neither", rules[i].flag,
                         rules[i].needs);
    }
}

void config_describe_node(const config *self, tyd_runtime_def *def) {
    def->nats = self->node.nats;
    def->nats_credentials = self->node.credentials;
    def->nats_tls_ca = self->node.tls_ca;
    def->nats_tls_cert = self->node.tls_cert;
    def->nats_tls_key = self->node.tls_key;
    def->node = self->node.name;
    def->advertise = self->node.advertise;
}
