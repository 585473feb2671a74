/* Finds levels, and has each read and baked. */
#include "check_levels.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/input/words.h"
#include "support/must.h"

enum { DEPTH_MAX = 8 };

static bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    return dot && list_position(extensions, span_of(dot + 1)) >= 0;
}

/* Some are here only to be told what to export. */
bool level_is_likely_by_name(const char *path) {
    return has_extension(path, "tmj|tmx|tsj|tsx|obj|fbx|glb|gltf|blend");
}

bool level_is_likely(const cJSON *root) {
    return root && cJSON_HasObjectItem(root, "orientation") && cJSON_HasObjectItem(root, "layers");
}

typedef struct {
    tyd_ctx *ctx;
    bool approves;
    tyd_status status;
} checker;

static void check_one(checker *self, const char *name, const char *shown) {
    tyd_level_info info;
    if (strlen(name) > TYD_LEVEL_NAME_MAX)
        tyd_log(self->ctx, TYD_LOG_ERROR, "%.200s: the path is over %d bytes long", shown,
                TYD_LEVEL_NAME_MAX);
    tyd_status status = tyd_level_check(self->ctx, &(tyd_zone_def){.level = name}, &info);
    if (status != TYD_OK) self->status = status;
    if (status == TYD_OK && self->approves)
        printf("%s: ok, %s, in %zu region%s\n", shown, info.summary, info.regions,
               info.regions == 1 ? "" : "s");
}

/* `within` is "", or a folder under the first with a slash at its end. */
static void check_folder(checker *self, const char *folder, const char *within, int depth) {
    char *path = must_format("%s/%s", folder, within);
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0) {
        tyd_log(self->ctx, TYD_LOG_ERROR, "%s: can't read the folder of levels", path);
        self->status = TYD_INVALID;
    }
    for (int i = 0; i < count; free(entries[i++])) {
        if (entries[i]->d_name[0] == '.') continue;
        char *whole = must_format("%s%s", path, entries[i]->d_name);
        struct stat facts;
        bool is_folder = stat(whole, &facts) == 0 && S_ISDIR(facts.st_mode);
        char *name = must_format("%s%s%s", within, entries[i]->d_name, is_folder ? "/" : "");
        if (is_folder && depth < DEPTH_MAX) check_folder(self, folder, name, depth + 1);
        if (has_extension(name, "tmj|tmx|obj")) check_one(self, name, whole);
        free(name);
        free(whole);
    }
    if (count >= 0) free(entries);
    free(path);
}

tyd_status check_levels(tyd_ctx *ctx, const char *const *paths, size_t count, bool approves) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const char *folder = tyd_setting_text(ctx, "levels");
    tyd_module_leave(ctx, outer);
    checker self = {ctx, approves, TYD_OK};
    bool is_here = strcmp(folder, ".") == 0;
    char *here = is_here ? NULL : getcwd(NULL, 0);
    for (size_t i = 0; i < count; i++) {
        bool is_whole = !here || paths[i][0] == '/';
        char *name = must_format("%s%s%s", is_whole ? "" : here, is_whole ? "" : "/", paths[i]);
        check_one(&self, name, paths[i]);
        free(name);
    }
    free(here);
    /* By default it is the configuration's own, which may hold anything. */
    const char *last = strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder;
    if (folder[0] && strcmp(last, ".") != 0) check_folder(&self, folder, "", 0);
    return self.status;
}
