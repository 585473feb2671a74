/* Changes to the modules of a running stage. */
#pragma once

#include "wire.h"

static tyd_error change_error;
static tyd_reload_result change_result;

static inline tyd_status try_reload(tyd_reload_def def) {
    return tyd_runtime_reload(stage.runtime, &def, 1, &change_result, &change_error);
}

/* It takes the place of the module of its name, or is added. */
static inline tyd_status try_change(const tyd_module_def *module) {
    return try_reload((tyd_reload_def){.module = module});
}

#define CHANGE(module) cr_assert_eq(try_change(module), TYD_OK, "%s", change_error.message)

#define EXPECT_COMPLAINT(call, status, text)                                       \
    do {                                                                           \
        EXPECT(call, status);                                                      \
        cr_assert(strstr(change_error.message, text), "%s", change_error.message); \
    } while (0)

/* A build of the module "guild", whose opcodes are 7000-7999. */
#define GUILD(...) \
    TYD_MODULE_DEF(.name = "guild", .opcodes = TYD_OPCODES({7000, 7999}), __VA_ARGS__)

static inline tyd_module_info module_named(const char *name) {
    tyd_module_info info;
    for (size_t i = 0; tyd_module_read(stage.runtime, i, &info) == TYD_OK; i++) {
        if (strcmp(info.name, name) == 0) return info;
    }
    return (tyd_module_info){0};
}

/* From outside. Its reply must be one int64_t, and a failure is its status made negative. */
static inline int64_t answer_of(tyd_actor to, uint16_t opcode, int64_t value) {
    tyd_bytes reply;
    tyd_status status = tyd_runtime_call(stage.runtime, to, opcode, TYD_BODY(value), 0, &reply);
    int64_t answer = status == TYD_OK ? *(const int64_t *)reply.data : -status;
    tyd_runtime_release(reply);
    return answer;
}

static inline int64_t value_in(const tyd_msg *msg) {
    return *(const int64_t *)msg->body.data;
}
