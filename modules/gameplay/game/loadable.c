/* game.so, which lets a configuration name the library's module. */
#include <tickyard/game.h>

__attribute__((visibility("default"))) tyd_module_def tyd_module;

__attribute__((constructor)) static void describe(void) {
    tyd_module = *tyd_game_module();
}
