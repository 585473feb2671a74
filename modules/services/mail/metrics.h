/* The places of the module's metrics. */
#pragma once

enum { METRIC_SENT, METRIC_POSTED, METRIC_CLAIMED, METRIC_RETURNED };
