/* A mesh's triangles, and a tree of boxes round them that rays are cast against. Its y is up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double x, y, z;
} vector;

static inline vector vector_minus(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline double vector_dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vector_cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vector vector_of(const float *numbers) {
    return (vector){numbers[0], numbers[1], numbers[2]};
}

/* From its front, its corners go anticlockwise. */
typedef struct {
    float corners[3][3];
} triangle;

/* As long as twice its area. */
static inline vector triangle_normal(const triangle *self) {
    vector first = vector_of(self->corners[0]);
    return vector_cross(vector_minus(vector_of(self->corners[1]), first),
                        vector_minus(vector_of(self->corners[2]), first));
}

/* Zero is empty. */
struct solid {
    triangle *triangles;
    uint32_t count;
    float low[3], high[3];
    struct solid_node *nodes;
};

/* These two return false if memory runs out. */
bool solid_add(struct solid *self, triangle added);

/* Makes the tree, which puts the triangles in another order. After an addition, call it again. */
bool solid_index(struct solid *self);

void solid_free(struct solid *self);

typedef struct {
    double share; /* of the way */
    bool is_front;
} hit;

/* Whether a line meets any triangle. With `first`, it says where it first does. */
bool solid_cast(const struct solid *self, vector from, vector to, hit *first);

/* Visits each triangle that may be over or under a rectangle, given as x, y and z. */
typedef void triangle_visitor(void *context, const triangle *each);
void solid_visit(const struct solid *self, const float *low, const float *high,
                 triangle_visitor *visit, void *context);
