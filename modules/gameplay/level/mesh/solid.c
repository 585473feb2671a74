/* A bounding volume hierarchy. */
#include "level/mesh/solid.h"

#include <math.h>

#include "common/array.h"

/* From that depth on the halves are equal, which bounds the whole. */
enum { LEAF_MAX = 4, EVEN_DEPTH = 32, DEPTH_MAX = 64 };

/* So that nothing slips between two triangles, or past a flat box. */
#define OVERLAP 1e-9

struct solid_node {
    float low[3], high[3];
    uint32_t first; /* triangle, or with no count, the first of its two children */
    uint32_t count;
};

static void cover(float *low, float *high, const triangle *each, bool is_first) {
    for (int axis = 0; axis < 3; axis++) {
        if (is_first) low[axis] = high[axis] = each->corners[0][axis];
        for (int corner = 0; corner < 3; corner++) {
            low[axis] = MIN(low[axis], each->corners[corner][axis]);
            high[axis] = MAX(high[axis], each->corners[corner][axis]);
        }
    }
}

bool solid_add(struct solid *self, triangle added) {
    if (!ARRAY_EXTEND(self->triangles, self->count)) return false;
    cover(self->low, self->high, &added, self->count == 0);
    self->triangles[self->count++] = added;
    return true;
}

static float centre_of(const triangle *self, int axis) {
    return (self->corners[0][axis] + self->corners[1][axis] + self->corners[2][axis]) / 3;
}

/* Across the middle of the widest spread of their centres. Returns how many come first. */
static uint32_t split(triangle *all, uint32_t count) {
    int axis = 0;
    float widest = 0, middle = 0;
    for (int each = 0; each < 3; each++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            float centre = centre_of(&all[i], each);
            low = MIN(low, centre), high = MAX(high, centre);
        }
        if (high - low > widest) axis = each, widest = high - low, middle = (low + high) / 2;
    }
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (centre_of(&all[i], axis) >= middle) continue;
        triangle moved = all[i];
        all[i] = all[before];
        all[before++] = moved;
    }
    return before > 0 && before < count ? before : count / 2;
}

static void grow(struct solid *self, struct solid_node *node, uint32_t *used, int depth) {
    triangle *own = &self->triangles[node->first];
    for (uint32_t i = 0; i < node->count; i++) cover(node->low, node->high, &own[i], i == 0);
    if (node->count <= LEAF_MAX) return;
    uint32_t before = depth < EVEN_DEPTH ? split(own, node->count) : node->count / 2;
    struct solid_node *children = &self->nodes[*used];
    children[0] = (struct solid_node){.first = node->first, .count = before};
    children[1] = (struct solid_node){.first = node->first + before, .count = node->count - before};
    node->first = *used;
    node->count = 0;
    *used += 2;
    grow(self, &children[0], used, depth + 1);
    grow(self, &children[1], used, depth + 1);
}

bool solid_index(struct solid *self) {
    CHECK(self->count > 0);
    free(self->nodes);
    if (!(self->nodes = calloc(2 * (size_t)self->count, sizeof *self->nodes))) return false;
    self->nodes[0].count = self->count;
    grow(self, self->nodes, &(uint32_t){1}, 0);
    return true;
}

void solid_free(struct solid *self) {
    free(self->triangles);
    free(self->nodes);
}

typedef struct {
    vector from, along;
    double origin[3], inverse[3];
    hit nearest;
} ray;

static bool meets_box(const ray *self, const struct solid_node *node) {
    double enters = 0, leaves = self->nearest.share;
    for (int axis = 0; axis < 3; axis++) {
        double a = (node->low[axis] - OVERLAP - self->origin[axis]) * self->inverse[axis];
        double b = (node->high[axis] + OVERLAP - self->origin[axis]) * self->inverse[axis];
        enters = MAX(enters, MIN(a, b));
        leaves = MIN(leaves, MAX(a, b));
    }
    return enters <= leaves;
}

/* By Möller and Trumbore's method. */
static bool meets_triangle(ray *self, const triangle *each) {
    vector corner = vector_of(each->corners[0]), offset = vector_minus(self->from, corner);
    vector first = vector_minus(vector_of(each->corners[1]), corner);
    vector second = vector_minus(vector_of(each->corners[2]), corner);
    vector across = vector_cross(self->along, second), up = vector_cross(offset, first);
    double determinant = vector_dot(first, across);
    if (fabs(determinant) < OVERLAP * OVERLAP) return false;
    double u = vector_dot(offset, across) / determinant;
    double v = vector_dot(self->along, up) / determinant;
    double share = vector_dot(second, up) / determinant;
    if (u < -OVERLAP || v < -OVERLAP || u + v > 1 + OVERLAP || share < 0 ||
        share > self->nearest.share)
        return false;
    self->nearest = (hit){share, determinant > 0};
    return true;
}

static double inverse_of(double length) {
    return fabs(length) > 1e-30 ? 1 / length : 1e30;
}

bool solid_cast(const struct solid *self, vector from, vector to, hit *first) {
    vector along = vector_minus(to, from);
    ray cast = {from,
                along,
                {from.x, from.y, from.z},
                {inverse_of(along.x), inverse_of(along.y), inverse_of(along.z)},
                .nearest.share = 1};
    uint32_t waiting[DEPTH_MAX], count = 1;
    waiting[0] = 0;
    bool has_hit = false;
    while (count > 0 && (first || !has_hit)) {
        const struct solid_node *node = &self->nodes[waiting[--count]];
        if (!meets_box(&cast, node)) continue;
        for (uint32_t i = 0; i < node->count; i++)
            has_hit |= meets_triangle(&cast, &self->triangles[node->first + i]);
        if (node->count == 0) waiting[count++] = node->first, waiting[count++] = node->first + 1;
    }
    if (first) *first = cast.nearest;
    return has_hit;
}

void solid_visit(const struct solid *self, const float *low, const float *high,
                 triangle_visitor *visit, void *context) {
    uint32_t waiting[DEPTH_MAX] = {0}, count = 1;
    while (count > 0) {
        const struct solid_node *node = &self->nodes[waiting[--count]];
        if (node->low[0] > high[0] || node->high[0] < low[0] || node->low[2] > high[2] ||
            node->high[2] < low[2])
            continue;
        for (uint32_t i = 0; i < node->count; i++)
            visit(context, &self->triangles[node->first + i]);
        if (node->count == 0) waiting[count++] = node->first, waiting[count++] = node->first + 1;
    }
}
