/* How a route finds that its subject is on another node. Each is true if the route has no more to
 * do, as the request has been referred or refused. */
#pragma once

#include "exchange.h"

/* To the node that has made an id. */
bool refer_by_id(exchange *self, uint64_t id);

/* To the node that runs the subject. If that is this one, the subject has its id here. */
bool refer_by_actor(exchange *self);
bool refer_by_key(exchange *self, const char *type, tyd_bytes key);

/* To the node whose name or number is the parameter `node`, if there is one. That node
 * refuses a `node_run` that is not its own. */
bool refer_by_parameter(exchange *self);

/* Of no type if the type or the key is too long to be one. */
actor_place place_of_key(const char *type, tyd_bytes key);

/* 0 unless the text is an id. */
uint64_t id_from_text(const char *text);
