/* The store in PostgreSQL. */
#pragma once

#include "store/database.h"

struct backend *pg_backend_open(const database_def *def, tyd_error *error);
