/* Tells and hears who has each name. */
#include "cluster/far_names.h"

#include <inttypes.h>

#include "cluster/inbox.h"
#include "cluster/link.h"
#include "cluster/outbox.h"
#include "lifecycle/spawn.h"
#include "lifecycle/stop.h"

/* NULL if there is no login gate. */
static struct names *accounts_of(const struct cluster *self) {
    return self->admission->has_accounts ? &self->admission->accounts : NULL;
}

static parcel parcel_for(const struct cluster *self, const struct names *table,
                         const name_news *news) {
    return parcel_of(PARCEL_NAME, table != &self->shared->names, TYD_BODY(*news));
}

static void tell_all(void *cluster, const struct names *table, const name_news *news) {
    parcel one = parcel_for(cluster, table, news);
    links_put_for_all(cluster, &one);
}

bool far_names_share(struct cluster *self) {
    struct names *accounts = accounts_of(self);
    if (!accounts) return true;
    accounts->tell = tell_all;
    accounts->context = self;
    return names_share(accounts, self->shared->node);
}

void far_names_begin(struct cluster *self) {
    self->shared->names.tell = tell_all;
    self->shared->names.context = self;
}

typedef struct {
    struct cluster *cluster;
    struct peer *peer;
} newcomer;

static void tell_one(void *context, const struct names *table, const name_news *news) {
    const newcomer *to = context;
    parcel one = parcel_for(to->cluster, table, news);
    link_put(to->cluster, to->peer, &one);
}

void far_names_greet(struct cluster *self, struct peer *peer) {
    names_tell_own(&self->shared->names, tell_one, &(newcomer){self, peer});
    if (accounts_of(self)) names_tell_own(accounts_of(self), tell_one, &(newcomer){self, peer});
}

void far_names_forget(struct cluster *self, uint32_t node) {
    names_forget_node(&self->shared->names, node);
    if (accounts_of(self)) names_forget_node(accounts_of(self), node);
}

void far_names_hear(struct cluster *self, const parcel *news) {
    bool is_account = news->head.token;
    struct names *table = is_account ? accounts_of(self) : &self->shared->names;
    name_news heard;
    if (!table || news->body.size != sizeof heard) return;
    memcpy(&heard, news->body.data, sizeof heard);
    parcel end = is_account ? parcel_of(PARCEL_ENVELOPE, TYD_OK, TYD_NO_BODY)
                            : parcel_of(PARCEL_NAME_LOST, 0, TYD_BODY(heard.name));
    end.head.kind = KIND_KICK;
    end.head.handler = TYD_PARTED_REPLACED;
    if ((end.head.to = names_hear(table, &heard))) inbox_route(self, &end);
}

/* One that has handed over has lost it to its own heir. */
void far_names_receive_loss(struct shard *shard, const parcel *loss) {
    struct actor *actor = actor_find(shard, loss->head.to);
    const struct actor_extras *extras = actor ? actor_extras(shard, actor) : NULL;
    if (!extras || memcmp(&extras->name, loss->body.data, sizeof extras->name) != 0) return;
    shard_warn(shard, actor->type->module,
               "%s %" PRIu64 " stops, as another node has given its name \"%s\" to an actor too",
               actor->type->def.name, actor->id, extras->name.text);
    actor_stop(shard, actor);
}

tyd_status far_names_claim(struct shard *shard, const struct envelope *order, uint32_t node) {
    name_news withdrawal = {.holder = order->to, .is_gone = true};
    if (!spawn_name(order, &withdrawal.name)) return TYD_OK;
    tyd_status status = order->status;
    if (status == TYD_OK) status = names_add(&shard->shared->names, &withdrawal.name, order->to);
    parcel news = parcel_for(shard->border->cluster, &shard->shared->names, &withdrawal);
    if (status != TYD_OK) outbox_put(shard, node, &news);
    return status;
}
