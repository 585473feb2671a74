/* The whole gameplay library. Link tickyard::game, and load the module "game" before your own. */
#ifndef TICKYARD_GAME_H
#define TICKYARD_GAME_H

#include <tickyard/buff.h>
#include <tickyard/machine.h>
#include <tickyard/monster.h>
#include <tickyard/skill.h>
#include <tickyard/table.h>
#include <tickyard/tickyard.h>
#include <tickyard/unit.h>
#include <tickyard/view.h>
#include <tickyard/zone.h>

/* That module's descriptor, for a program that links it in. Static. Any thread. */
TYD_API const tyd_module_def *tyd_game_module(void);

#endif
