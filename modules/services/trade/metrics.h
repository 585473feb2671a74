/* The places of the module's metrics. */
#pragma once

enum { METRIC_OPEN, METRIC_SWAPPED, METRIC_ABANDONED, METRIC_HITCHES };
