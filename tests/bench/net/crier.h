/* The broadcast workload's frames. A client joins, and then any may ask for a burst. */
#pragma once

enum { OP_JOIN = 1000, OP_BURST, OP_NEWS };
enum { BURST_SIZE = 20, NEWS_SIZE = 64 };
