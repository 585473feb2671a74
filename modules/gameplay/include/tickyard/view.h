/* Replication: a client that is bound to a unit is told what that unit sees. See unit.h for orders.
 * A zone's definition has the period of its frames, and each client's budget. */
#ifndef TICKYARD_VIEW_H
#define TICKYARD_VIEW_H

#include <tickyard/client.h>
#include <tickyard/unit.h>

/* The server's push, and the client's answer. Tickyard's clients see to both. */
enum { TYD_OP_VIEW = 310, TYD_OP_VIEW_ANSWER = 311 };

/* The most bytes of a game's own fields on one unit, and the most fields that have had a value. */
#define TYD_FIELDS_SIZE_MAX 16384
#define TYD_FIELDS_MAX 256

/* An order. The view lasts through passages and resumes, and is empty while the unit is in no zone.
 * As by tyd_client_bind, whose errors it has, the client's frames for the type "unit" go to this
 * one.
 *
 * A unit has one client, and one that is replaced is left bound to none. A client has one unit,
 * that of its latest bind. TYD_INVALID for a monster. */
TYD_API tyd_status tyd_unit_bind(tyd_ctx *ctx, tyd_actor unit, tyd_client client);
TYD_API tyd_status tyd_unit_unbind(tyd_ctx *ctx, tyd_actor unit, tyd_client client);

/* A reader. None if it has none. */
TYD_API tyd_client tyd_unit_client(const tyd_unit *unit);

/* An order, for which `tickyard gen` writes NAME_show. It sets a message that has the option
 * (tickyard.unit_fields) on the unit, in place of the last of that type. Only the fields that
 * differ are sent. A passage keeps them, and a save does not. The errors of tyd_encode, TYD_INVALID
 * for another message, and TYD_LIMIT. */
TYD_API tyd_status tyd_unit_show(tyd_ctx *ctx, tyd_actor unit, const tyd_method *type,
                                 const void *message);

/* The same, for a message that is encoded already. */
TYD_API tyd_status tyd_unit_show_encoded(tyd_ctx *ctx, tyd_actor unit, const tyd_method *type,
                                         tyd_bytes message);

#endif
