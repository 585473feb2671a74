/* What postgresql.so exports. */
#include "common/part.h"

#include "postgresql/backend.h"
#include "postgresql/leases.h"

PART(struct database_part) = {pg_backend_open, pg_leases_open};
