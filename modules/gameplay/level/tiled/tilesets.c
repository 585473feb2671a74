/* Reads tilesets and templates, in a map or in files of their own. */
#include "level/tiled/tilesets.h"

#include <ctype.h>
#include <strings.h>

#include "common/array.h"
#include "common/input/hint.h"
#include "common/input/words.h"
#include "level/tiled/gids.h"

#define BLOCKS "collides|collide|collision|collidable|solid|blocked|blocks"
#define LETS_PASS "walkable|passable"
#define SEE_THROUGH "see_through|seethrough"
#define KNOWN BLOCKS "|" LETS_PASS "|" SEE_THROUGH

/* A tileset or a template. One that is in the map has no tree of its own. */
struct linked_file {
    struct linked_file *next;
    char *path;
    cJSON *root;
    struct tileset set;
};

struct placed_tileset {
    double first_gid;
    const struct tileset *set;
};

verdict verdict_of(const cJSON *properties) {
    answer blocks = tree_properties_say(properties, BLOCKS);
    answer lets_pass = tree_properties_say(properties, LETS_PASS);
    if (!blocks && lets_pass) blocks = lets_pass == SAID_YES ? SAID_NO : SAID_YES;
    return (verdict){blocks, tree_properties_say(properties, SEE_THROUGH)};
}

/* Stricter than a hint, since "locked" and "sound" are a game's own. */
static bool is_slip(const char *typed, const spelling *guess) {
    return guess->nearest && tolower((unsigned char)typed[0]) == guess->nearest[0] &&
           guess->distance <= (strlen(guess->nearest) < strlen("collides") ? 1U : 2U);
}

/* `doubted` has a bit for each known name that has been suggested. */
static void doubt_property(const char *name, place where, uint32_t *doubted, problems *faults) {
    if (list_position(KNOWN, span_of(name)) >= 0) return;
    const char *typed = strncasecmp(name, "is", 2) == 0 ? name + 2 + (name[2] == '_') : name;
    hint advice = hint_for(typed, faults);
    hint_offer_list(&advice, KNOWN);
    if (!is_slip(typed, &advice.guess)) return;
    uint32_t bit = 1U << list_position(KNOWN, span_of(advice.guess.nearest));
    if (!(*doubted & bit))
        problems_warn(faults, where, "the property \"%.80s\" is ignored; did you mean \"%s\"?",
                      name, advice.guess.nearest);
    *doubted |= bit;
}

static void doubt_within(const cJSON *value, const char *path, uint32_t *doubted,
                         problems *faults) {
    for (const cJSON *each = tree_first(value, "properties"); each; each = each->next)
        doubt_property(each->string ? each->string : tree_text(each, "name"),
                       (place){path, json_line(each)}, doubted, faults);
    for (const cJSON *each = value->child; each; each = each->next) {
        if (each->child) doubt_within(each, path, doubted, faults);
    }
}

void properties_doubt(const cJSON *root, const char *path, problems *faults) {
    if (root) doubt_within(root, path, &(uint32_t){0}, faults);
}

static int by_id(const void *left, const void *right) {
    uint32_t a = ((const tile *)left)->id, b = ((const tile *)right)->id;
    return (a > b) - (a < b);
}

static bool read_tile(struct tileset *self, const cJSON *entry, problems *faults) {
    place where = {self->path, json_line(entry)};
    double id = tree_number(entry, "id", NAN);
    if (!(id >= 0 && id <= TILE_NUMBER)) {
        problems_add(faults, where,
                     "a tile has no id; save the tileset again with Tiled 1.2 or later");
        return false;
    }
    if (!ARRAY_EXTEND(self->tiles, self->tile_count)) {
        problems_lack_memory(faults, where);
        return false;
    }
    self->tiles[self->tile_count++] = (tile){
        (uint32_t)id,
        verdict_or(verdict_of(tree_get(entry, "properties")), self->plain.said),
        {tree_number(entry, "width", tree_number(entry, "imagewidth", self->plain.size.x)),
         tree_number(entry, "height", tree_number(entry, "imageheight", self->plain.size.y))},
        tree_first(tree_get(entry, "objectgroup"), "objects")};
    return true;
}

static bool read_tileset(struct tileset *self, const cJSON *tree, const char *path,
                         problems *faults) {
    const cJSON *offset = tree_get(tree, "tileoffset");
    *self = (struct tileset){
        path,
        tree_text(tree, "objectalignment"),
        {tree_number(offset, "x", 0), tree_number(offset, "y", 0)},
        .plain = {.said = verdict_of(tree_get(tree, "properties")),
                  .size = {tree_number(tree, "tilewidth", 1), tree_number(tree, "tileheight", 1)}}};
    if (tree_get(tree, "tileproperties")) {
        problems_add(faults, (place){path, json_line(tree)},
                     "this tileset is in an old format; save it again with Tiled 1.2 or later");
        return false;
    }
    for (const cJSON *each = tree_first(tree, "tiles"); each; each = each->next) {
        if (!read_tile(self, each, faults)) return false;
    }
    if (self->tile_count > 1) qsort(self->tiles, self->tile_count, sizeof(tile), by_id);
    return true;
}

static struct linked_file *add_link(struct tilesets *self, place asker) {
    struct linked_file *added = problems_need(self->faults, asker, calloc(1, sizeof *added));
    if (added) added->next = self->linked, self->linked = added;
    return added;
}

/* NULL after adding a problem, the first time only. */
static const struct linked_file *follow(struct tilesets *self, place asker, const char *name) {
    char *path = problems_need(self->faults, asker, path_beside(asker.file, name));
    for (char *slash = path; slash && (slash = strchr(slash, '\\'));) *slash = '/';
    struct linked_file *file = path ? self->linked : NULL;
    while (file && !(file->path && strcmp(file->path, path) == 0)) file = file->next;
    if (file || !path || !(file = add_link(self, asker))) {
        free(path);
        return file && file->root ? file : NULL;
    }
    file->path = path;
    char *text = file_notes_read(self->files, (wanted_file){path, .asker = asker}, self->faults);
    file->root = text ? tree_parse(text, path, self->faults) : NULL;
    free(text);
    properties_doubt(file->root, path, self->faults);
    return file->root && read_tileset(&file->set, file->root, path, self->faults) ? file : NULL;
}

static const struct tileset *tileset_of(struct tilesets *self, const cJSON *entry,
                                        const char *path) {
    place where = {path, json_line(entry)};
    const char *source = tree_text(entry, "source");
    if (source[0] && source[0] != ':') { /* which is one of Tiled's own */
        const struct linked_file *file = follow(self, where, source);
        return file ? &file->set : NULL;
    }
    struct linked_file *own = add_link(self, where);
    return own && read_tileset(&own->set, entry, path, self->faults) ? &own->set : NULL;
}

static int by_first_gid(const void *left, const void *right) {
    double a = ((const struct placed_tileset *)left)->first_gid;
    double b = ((const struct placed_tileset *)right)->first_gid;
    return (a > b) - (a < b);
}

bool tilesets_read(struct tilesets *self, const cJSON *map, const char *path) {
    size_t earlier_faults = self->faults->count;
    for (const cJSON *each = tree_first(map, "tilesets"); each; each = each->next) {
        place where = {path, json_line(each)};
        struct placed_tileset added = {tree_number(each, "firstgid", NAN),
                                       tileset_of(self, each, path)};
        if (!(added.first_gid >= 1 && added.first_gid <= TILE_NUMBER)) {
            problems_add(self->faults, where, "a tileset needs a firstgid, from 1");
        } else if (!ARRAY_EXTEND(self->placed, self->placed_count)) {
            problems_lack_memory(self->faults, where);
        } else {
            self->placed[self->placed_count++] = added;
        }
    }
    if (self->placed_count > 1)
        qsort(self->placed, self->placed_count, sizeof *self->placed, by_first_gid);
    return self->faults->count == earlier_faults;
}

void tilesets_free(struct tilesets *self) {
    for (struct linked_file *file; (file = self->linked); free(file)) {
        self->linked = file->next;
        free(file->set.tiles);
        cJSON_Delete(file->root);
        free(file->path);
    }
    free(self->placed);
}

static drawn_tile find_in(struct placed_tileset placed, uint32_t gid) {
    if (!placed.set || !(placed.first_gid >= 1 && placed.first_gid <= (gid & TILE_NUMBER)))
        return (drawn_tile){.gid = gid};
    const struct tileset *set = placed.set;
    tile wanted = {.id = (gid & TILE_NUMBER) - (uint32_t)placed.first_gid};
    const tile *found =
        set->tiles ? bsearch(&wanted, set->tiles, set->tile_count, sizeof wanted, by_id) : NULL;
    return (drawn_tile){set, found ? found : &set->plain, gid};
}

drawn_tile tilesets_find(const struct tilesets *self, uint32_t gid) {
    if (self->placed_count == 0) return (drawn_tile){.gid = gid};
    const struct placed_tileset *last = self->placed;
    for (size_t count = self->placed_count; count > 1; count -= count / 2)
        last += last[count / 2].first_gid <= (gid & TILE_NUMBER) ? count / 2 : 0;
    return find_in(*last, gid);
}

const cJSON *tilesets_template(struct tilesets *self, place asker, const char *name,
                               drawn_tile *shown) {
    const struct linked_file *file = follow(self, asker, name);
    if (!file) return NULL;
    const cJSON *object = tree_get(file->root, "object"),
                *tileset = tree_get(file->root, "tileset");
    if (!object) problems_add(self->faults, asker, "%.1000s is not a template", file->path);
    double gid = tree_number(object, "gid", 0);
    if (tree_text(tileset, "source")[0] && gid >= 1 && gid <= UINT32_MAX) {
        struct placed_tileset placed = {tree_number(tileset, "firstgid", 1),
                                        tileset_of(self, tileset, file->path)};
        *shown = find_in(placed, (uint32_t)gid);
    }
    return object;
}
