/* Stops a node for good. */
#include "cluster/expulsion.h"

void cluster_expel(struct cluster *self, const char *why) {
    if (atomic_exchange(&self->is_expelled, true)) return;
    CLUSTER_LOG(self, TYD_LOG_ERROR, "this node is out of the cluster: %s", why);
    shards_wake(self->shared);
}
