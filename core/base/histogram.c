/* Reads a histogram. */
#include "base/histogram.h"

uint64_t histogram_bucket_max(unsigned bucket) {
    unsigned row = bucket >> HISTOGRAM_FINE_BITS;
    unsigned shift = row > 0 ? row - 1 : 0;
    uint64_t first = (uint64_t)(bucket - (shift << HISTOGRAM_FINE_BITS)) << shift;
    return first + ((UINT64_C(1) << shift) - 1);
}

uint64_t histogram_count(const histogram *self) {
    uint64_t count = 0;
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) count += counter_get(&self->buckets[i]);
    return count;
}

uint64_t histogram_quantile(const histogram *self, double share) {
    double wanted = share * (double)histogram_count(self);
    uint64_t seen = 0;
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
        seen += counter_get(&self->buckets[i]);
        if (seen > 0 && (double)seen >= wanted) return histogram_bucket_max(i);
    }
    return 0;
}
