/* The program that libFuzzer drives: fuzz TARGET [FOLDER | FILE...] [-FLAG=VALUE]...
 * It writes the target's seeds to a folder. With no arguments it lists the targets. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "fence.h"
#include "mutator.h"

extern const fuzz_target frames_target, websocket_target, upgrade_target, proxy_target, tls_target,
    key_pair_target, config_target, table_target, modifier_target, scenario_target, tzif_target,
    save_target, record_target, query_target, message_target, typed_target, script_target,
    workbook_target, map_target, mesh_target, route_target, body_target, secrets_target;

static const fuzz_target *const targets[] = {
    &frames_target, &websocket_target, &upgrade_target,  &proxy_target, &config_target,
    &table_target,  &modifier_target,  &scenario_target, &tzif_target,  &save_target,
    &record_target, &query_target,     &message_target,  &tls_target,   &key_pair_target,
    &typed_target,  &script_target,    &workbook_target, &map_target,   &mesh_target,
    &route_target,  &body_target,      &secrets_target,
};

static const fuzz_target *chosen;
static const char *corpus;

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

void add_seed(tyd_bytes input) {
    static int count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%d", corpus, ++count);
    FILE *file = fopen(path, "wbe");
    CHECK(file && input.size > 0 && fwrite(input.data, input.size, 1, file) == 1);
    CHECK(fclose(file) == 0);
}

static const fuzz_target *choose(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i]->name, name) == 0) return targets[i];
    }
    for (size_t i = 0; i < COUNT_OF(targets); i++) puts(targets[i]->name);
    exit(name ? 2 : 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    static char size_flag[sizeof "-max_len=18446744073709551615"];
    chosen = choose((*arguments)[1]);
    snprintf(size_flag, sizeof size_flag, "-max_len=%zu", chosen->size_max);
    (*arguments)[1] = size_flag;
    fence_prepare();
    if (chosen->set_up) chosen->set_up();

    struct stat found;
    corpus = (*arguments)[2];
    if (corpus && stat(corpus, &found) == 0 && S_ISDIR(found.st_mode)) chosen->sow();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fence_is_up = true;
    chosen->run(tyd_bytes_of(data, size));
    fence_is_up = false;
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (size == 0 || size > room || seed % 2) return LLVMFuzzerMutate(data, size, room);
    size = mutate_in_shape(data, size, room, seed);
    return MAX(size, 1);
}
