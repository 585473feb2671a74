/* Says what a module's running build has come from: its files and its settings. */
#include "base/script.h"
#include "runtime/runtime.h"

tyd_status tyd_module_list_files(tyd_runtime *runtime, size_t index,
                                 void (*take)(void *context, const char *path), void *context) {
    tyd_module_info info;
    TYD_TRY(take ? tyd_module_read(runtime, index, &info) : TYD_INVALID);
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const struct script *script = latest->builds[index]->script;
    for (size_t i = 0; script && i < script->sources.count; i++)
        take(context, script->sources.items[i]);
    if (!script && info.path) take(context, info.path);
    hold_release(&latest->holds);
    return TYD_OK;
}

const char *tyd_module_find_setting(tyd_runtime *runtime, const char *module, const char *name) {
    if (!runtime) return NULL;
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const struct module *found = catalog_find_module(latest, module);
    const struct setting *setting =
        found ? build_find_setting(latest->builds[found->index], name) : NULL;
    const char *text = setting ? setting->text : NULL;
    hold_release(&latest->holds);
    return text;
}
