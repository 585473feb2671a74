/* Everything that a module or a program with a runtime needs. */
#ifndef TICKYARD_TICKYARD_H
#define TICKYARD_TICKYARD_H

#include <tickyard/actor.h>
#include <tickyard/await.h>
#include <tickyard/body.h>
#include <tickyard/calendar.h>
#include <tickyard/client.h>
#include <tickyard/cluster.h>
#include <tickyard/context.h>
#include <tickyard/event.h>
#include <tickyard/inspect.h>
#include <tickyard/message.h>
#include <tickyard/metrics.h>
#include <tickyard/module.h>
#include <tickyard/persistent.h>
#include <tickyard/runtime.h>
#include <tickyard/saved.h>
#include <tickyard/schema.h>
#include <tickyard/store.h>
#include <tickyard/timer.h>
#include <tickyard/transaction.h>
#include <tickyard/work.h>

#endif
