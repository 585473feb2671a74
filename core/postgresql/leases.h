/* A cluster's leases and view in PostgreSQL. */
#pragma once

#include "store/database.h"

struct leases *pg_leases_open(const database_def *def, tyd_error *error);
