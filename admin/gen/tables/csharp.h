/* The tables' types for C#. They need only .NET Standard 2.1, and use no reflection. */
#pragma once

#include <stdio.h>

#include "gen/tables/shipment.h"

void tables_emit_csharp(FILE *out, shipment *all);
