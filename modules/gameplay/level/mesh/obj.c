/* Reads vertices, normals and faces, and passes over names, materials and textures. */
#include "level/mesh/obj.h"

#include "common/array.h"
#include "common/input/words.h"
#include "level/number.h"

#define BLANKS " \t\r\f\v"
#define CURVES "curv|curv2|surf"

/* Beyond this a float can't hold a hundredth. */
#define COORDINATE_MAX 50000

enum { FACE_CORNERS_MAX = 256 };

typedef struct {
    vector *items;
    size_t count;
} vectors;

typedef struct {
    const char *at;
    place where;
    const level_settings *settings;
    problems *faults;
    vectors vertices, normals;
    struct solid *solid;
    normals_tally *tally;
} reader;

#define REFUSE(self, ...) (problems_add((self)->faults, (self)->where, __VA_ARGS__), false)

static bool lacks_memory(const reader *self) {
    problems_lack_memory(self->faults, self->where);
    return false;
}

/* The next word of this line, which a backslash continues. It is empty at the end. */
static span take_word(reader *self) {
    for (; strncmp(self->at += strspn(self->at, BLANKS), "\\\n", 2) == 0; self->at += 2)
        self->where.line++;
    span word = {self->at, strcspn(self->at, BLANKS "\n#\\")};
    self->at += word.size;
    return word;
}

static bool read_vector(reader *self, vectors *list, bool is_normal) {
    double numbers[3] = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        span word = take_word(self);
        const char *end = word.at;
        if (word.size > 0 && number_take(&end, &numbers[i]) && end == self->at) continue;
        numbers[i] = 0; /* some exporters give a face with no area a normal of NaN */
        if (is_normal) continue;
        return REFUSE(self, "found \"%.*s\"; a vertex is three numbers%s", QUOTED(word),
                      memchr(word.at, ',', word.size) ? ", with points and not commas" : "");
    }
    if (!ARRAY_EXTEND(list->items, list->count)) return lacks_memory(self);
    list->items[list->count++] = (vector){numbers[0], numbers[1], numbers[2]};
    return true;
}

/* From 1, or back from the latest. NULL if there is no such. */
static const vector *look_up(const vectors *list, const char **text) {
    char *end;
    long long number = strtoll(*text, &end, 10), count = (long long)list->count;
    *text = end;
    if (number == 0 || number > count || number < -count) return NULL;
    return &list->items[number > 0 ? number - 1 : count + number];
}

/* A corner is "v", "v/vt", "v//vn" or "v/vt/vn". Its normal is added to `normal`. */
static bool read_corner(reader *self, span word, vector *corner, vector *normal) {
    const char *rest = word.at, *end = word.at + word.size;
    const vector *vertex = look_up(&self->vertices, &rest);
    if (!vertex || (rest != end && *rest != '/'))
        return REFUSE(self, "found \"%.*s\"; expected the number of one of the %zu vertices so far",
                      QUOTED(word), self->vertices.count);
    double scale = self->settings->measures.scale;
    *corner = (vector){vertex->x * scale, vertex->y * scale, vertex->z * scale};
    double furthest = fmax(fabs(corner->x), fmax(fabs(corner->y), fabs(corner->z)));
    if (furthest > COORDINATE_MAX)
        return REFUSE(self,
                      "the mesh is too large, or too far from the origin: this face reaches %g, "
                      "and the limit is %d; move it, or set its scale",
                      furthest, COORDINATE_MAX);
    rest = rest < end ? memchr(rest + 1, '/', (size_t)(end - rest - 1)) : NULL;
    const vector *own = rest && ++rest < end ? look_up(&self->normals, &rest) : NULL;
    if (own) *normal = (vector){normal->x + own->x, normal->y + own->y, normal->z + own->z};
    return true;
}

static vector normal_of(vector a, vector b, vector c) {
    return vector_cross(vector_minus(b, a), vector_minus(c, a));
}

static bool add_triangle(reader *self, vector a, vector b, vector c) {
    const vector corners[] = {a, self->settings->flip == SAID_YES ? c : b,
                              self->settings->flip == SAID_YES ? b : c};
    triangle added;
    for (int i = 0; i < 3; i++) {
        added.corners[i][0] = (float)corners[i].x;
        added.corners[i][1] = (float)corners[i].y;
        added.corners[i][2] = (float)corners[i].z;
    }
    vector normal = triangle_normal(&added);
    if (vector_dot(normal, normal) == 0) return true;
    if (self->solid->count == TRIANGLES_MAX)
        return REFUSE(self, "the mesh is too large, with over %d triangles; export its colliders",
                      TRIANGLES_MAX);
    return solid_add(self->solid, added) || lacks_memory(self);
}

/* Whether the corner after `first` turns the face's way, with no other corner in its triangle. */
static bool is_ear(const vector *corners, size_t count, size_t first, vector normal) {
    vector a = corners[first], b = corners[(first + 1) % count], c = corners[(first + 2) % count];
    if (vector_dot(normal_of(a, b, c), normal) < 0) return false;
    for (size_t i = 3; i < count; i++) {
        vector other = corners[(first + i) % count];
        if (vector_dot(normal_of(a, b, other), normal) > 0 &&
            vector_dot(normal_of(b, c, other), normal) > 0 &&
            vector_dot(normal_of(c, a, other), normal) >= 0)
            return false;
    }
    return true;
}

/* It clips ears, since a fan would cover the notch of a floor that is shaped like an L. */
static bool add_face(reader *self, vector *corners, size_t count, vector stated) {
    vector normal = {0, 0, 0};
    for (size_t i = 2; i < count; i++)
        normal = vector_minus(normal, normal_of(corners[0], corners[i], corners[i - 1]));
    double agreement = vector_dot(normal, stated), area = sqrt(vector_dot(normal, normal));
    if (agreement > 0) self->tally->agreeing += area;
    if (agreement < 0) self->tally->opposed += area;
    for (size_t first = 0; count >= 3; count--, first %= count) {
        for (size_t tries = count; tries > 0 && !is_ear(corners, count, first, normal); tries--)
            first = (first + 1) % count;
        size_t tip = (first + 1) % count;
        if (!add_triangle(self, corners[first], corners[tip], corners[(tip + 1) % count]))
            return false;
        memmove(&corners[tip], &corners[tip + 1], (count - tip - 1) * sizeof *corners);
    }
    return true;
}

static bool read_face(reader *self) {
    vector corners[FACE_CORNERS_MAX], normal = {0, 0, 0};
    size_t count = 0;
    for (span word; (word = take_word(self)).size > 0; count++) {
        if (count == FACE_CORNERS_MAX)
            return REFUSE(self, "a face has over %d corners; export triangles", FACE_CORNERS_MAX);
        if (!read_corner(self, word, &corners[count], &normal)) return false;
    }
    return count >= 3 ? add_face(self, corners, count, normal)
                      : REFUSE(self, "a face needs three corners");
}

static bool read_line(reader *self) {
    span word = take_word(self);
    if (span_is(word, "v")) return read_vector(self, &self->vertices, false);
    if (span_is(word, "vn")) return read_vector(self, &self->normals, true);
    if (span_is(word, "f")) return read_face(self);
    return word.size < 4 || list_position(CURVES, word) < 0 ||
           REFUSE(self, "curves and surfaces can't be read; export polygons");
}

bool obj_read(const char *text, const char *path, const level_settings *settings,
              struct solid *solid, normals_tally *tally, problems *faults) {
    reader self = {text, {path, 1}, settings, faults, .solid = solid, .tally = tally};
    bool is_sound = true;
    while (*self.at && (is_sound = read_line(&self))) {
        self.at += strcspn(self.at, "\n");
        self.at += *self.at == '\n';
        self.where.line++;
    }
    self.where.line = 0;
    if (is_sound && solid->count == 0)
        is_sound = REFUSE(&self, "the mesh is empty: it has %zu vertices, and no face with an area",
                          self.vertices.count);
    free(self.vertices.items);
    free(self.normals.items);
    return is_sound;
}
