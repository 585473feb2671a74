/* Builds a tree from expat's events, by a table of where each element goes. */
#include "level/tiled/xml.h"

#include <expat.h>
#include <string.h>

#include "common/check.h"
#include "common/input/words.h"
#include "level/number.h"

enum { DEPTH_MAX = 64 };

typedef enum {
    AS_ITEM,    /* of its parent's list */
    AS_MEMBER,  /* of its parent */
    AS_PARENT,  /* its attributes and children are its parent's */
    AS_POINTS,  /* its attribute "points" is a list in its parent */
    AS_IMAGE,   /* its size is its parent's */
    AS_ONE_TILE /* its gid is an item of its parent's data */
} role;

/* The first row that fits counts. An element that has none is passed over, with all in it. */
static const struct rule {
    const char *element;
    const char *parents;
    role becomes;
    const char *key;
    const char *type;
} rules[] = {
    {"tileset", "map", AS_ITEM, "tilesets", NULL},
    {"layer", "map|group", AS_ITEM, "layers", "tilelayer"},
    {"objectgroup", "map|group", AS_ITEM, "layers", "objectgroup"},
    {"group", "map|group", AS_ITEM, "layers", "group"},
    {"data", "layer", AS_PARENT, NULL, NULL},
    {"chunk", "data", AS_ITEM, "chunks", NULL},
    {"tile", "data|chunk", AS_ONE_TILE, "data", NULL},
    {"tile", "tileset", AS_ITEM, "tiles", NULL},
    {"tileoffset", "tileset", AS_MEMBER, "tileoffset", NULL},
    {"image", "tile", AS_IMAGE, NULL, NULL},
    {"objectgroup", "tile", AS_MEMBER, "objectgroup", NULL},
    {"object", "objectgroup", AS_ITEM, "objects", NULL},
    {"object", "template", AS_MEMBER, "object", NULL},
    {"tileset", "template", AS_MEMBER, "tileset", NULL},
    {"polygon", "object", AS_POINTS, "polygon", NULL},
    {"polyline", "object", AS_POINTS, "polyline", NULL},
    {"ellipse", "object", AS_MEMBER, "ellipse", NULL},
    {"point", "object", AS_MEMBER, "point", NULL},
    {"text", "object", AS_MEMBER, "text", NULL},
    {"properties", "tileset|tile|layer|objectgroup|group|object", AS_PARENT, NULL, NULL},
    {"property", "properties", AS_ITEM, "properties", NULL},
};

typedef struct {
    XML_Parser parser;
    const char *path;
    problems *faults;
    bool has_failed;
    cJSON *root;
    struct {
        char element[16];
        cJSON *object; /* NULL if it is passed over */
    } open[DEPTH_MAX];
    size_t depth;
    char *text; /* since the last tag, in a layer's data */
    size_t text_size;
    size_t text_room;
} reader;

static place here(const reader *self) {
    return (place){self->path, (int)XML_GetCurrentLineNumber(self->parser)};
}

/* With no reason, memory has run out. */
static void fail(reader *self, const char *why) {
    if (self->has_failed) return;
    self->has_failed = true;
    if (why) problems_add(self->faults, here(self), "%s", why);
    if (!why) problems_lack_memory(self->faults, here(self));
    XML_StopParser(self->parser, XML_FALSE);
}

/* To an object, or with no key to a list. Returns the value, or NULL after failing. */
static cJSON *add(reader *self, cJSON *parent, const char *key, cJSON *value) {
    if (value && parent &&
        (key ? cJSON_AddItemToObject(parent, key, value) : cJSON_AddItemToArray(parent, value))) {
        value->valueint = here(self).line;
        return value;
    }
    cJSON_Delete(value);
    fail(self, NULL);
    return NULL;
}

static cJSON *list_in(reader *self, cJSON *parent, const char *key) {
    cJSON *list = cJSON_GetObjectItemCaseSensitive(parent, key);
    if (list && !cJSON_IsArray(list)) fail(self, "this element is not as Tiled writes it");
    return list ? list : add(self, parent, key, cJSON_CreateArray());
}

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0) return attributes[1];
    }
    return "0";
}

static void add_points(reader *self, cJSON *list, const char *text) {
    for (double x, y; span_of(text).size > 0 && !self->has_failed;) {
        if (!number_take(&text, &x) || *text++ != ',' || !number_take(&text, &y)) {
            fail(self, "points: expected pairs of numbers, such as \"0,0 16,8\"");
            return;
        }
        cJSON *point = add(self, list, NULL, cJSON_CreateObject());
        add(self, point, "x", cJSON_CreateNumber(x));
        add(self, point, "y", cJSON_CreateNumber(y));
    }
}

/* Returns the object that takes the element's attributes and children, or NULL. */
static cJSON *apply(reader *self, const struct rule *rule, cJSON *parent, const char **attributes) {
    switch (rule->becomes) {
    case AS_ITEM: return add(self, list_in(self, parent, rule->key), NULL, cJSON_CreateObject());
    case AS_MEMBER: return add(self, parent, rule->key, cJSON_CreateObject());
    case AS_PARENT: return parent;
    case AS_POINTS:
        add_points(self, list_in(self, parent, rule->key), attribute(attributes, "points"));
        break;
    case AS_IMAGE:
        add(self, parent, "imagewidth", cJSON_CreateString(attribute(attributes, "width")));
        add(self, parent, "imageheight", cJSON_CreateString(attribute(attributes, "height")));
        break;
    case AS_ONE_TILE:
        add(self, list_in(self, parent, rule->key), NULL,
            cJSON_CreateString(attribute(attributes, "gid")));
        break;
    }
    return NULL;
}

static const struct rule *rule_for(const char *element, const char *parent) {
    for (const struct rule *each = rules; each < rules + COUNT_OF(rules); each++) {
        if (strcmp(each->element, element) == 0 &&
            list_position(each->parents, span_of(parent)) >= 0)
            return each;
    }
    return NULL;
}

static void on_start(void *context, const char *element, const char **attributes) {
    reader *self = context;
    if (self->depth == DEPTH_MAX) fail(self, "nesting is over 64 deep");
    if (self->has_failed) return;
    cJSON *object = NULL, *parent = self->depth > 0 ? self->open[self->depth - 1].object : NULL;
    const struct rule *rule =
        parent ? rule_for(element, self->open[self->depth - 1].element) : NULL;
    if (rule) object = apply(self, rule, parent, attributes);
    if (self->depth == 0) object = self->root = cJSON_CreateObject();
    const char *type = rule ? rule->type : NULL;
    if (type || self->depth == 0)
        add(self, object, "type", cJSON_CreateString(type ? type : element));
    for (; object && *attributes; attributes += 2)
        add(self, object, attributes[0], cJSON_CreateString(attributes[1]));
    self->open[self->depth].object = object;
    *(char *)mempcpy(self->open[self->depth++].element, element, strnlen(element, 15)) = '\0';
    self->text_size = 0;
}

static bool is_in_data(const reader *self) {
    return !self->has_failed && self->depth > 0 && self->open[self->depth - 1].object &&
           list_position("data|chunk", span_of(self->open[self->depth - 1].element)) >= 0;
}

static void on_text(void *context, const char *text, int size) {
    reader *self = context;
    if (!is_in_data(self)) return;
    size_t needed = self->text_size + (size_t)size + 1;
    if (needed > self->text_room) {
        char *grown = realloc(self->text, 2 * needed);
        if (!grown) {
            fail(self, NULL);
            return;
        }
        self->text = grown;
        self->text_room = 2 * needed;
    }
    *(char *)mempcpy(self->text + self->text_size, text, (size_t)size) = '\0';
    self->text_size += (size_t)size;
}

static void on_end(void *context, const char *element) {
    reader *self = context;
    if (is_in_data(self) && self->text_size > 0 && span_of(self->text).size > 0) {
        cJSON *owner = self->open[self->depth - 1].object;
        cJSON *data = add(self, owner, "data", cJSON_CreateString(self->text));
        if (data) data->valueint = json_line(owner);
    }
    self->text_size = 0;
    self->depth -= !self->has_failed;
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value,
                      int size, const char *base, const char *system, const char *public,
                      const char *notation) {
    fail(context, "Tiled's files declare no entities");
}

cJSON *xml_parse(const char *text, const char *path, problems *faults) {
    reader self = {.parser = XML_ParserCreate("UTF-8"), .path = path, .faults = faults};
    if (!problems_need(faults, (place){path, 0}, self.parser)) return NULL;
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetEntityDeclHandler(self.parser, on_entity);
    text += strspn(text, " \t\n");
    if (XML_Parse(self.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK &&
        !self.has_failed) {
        self.has_failed = true;
        problems_add(faults, here(&self), "this is not sound XML: %s",
                     XML_ErrorString(XML_GetErrorCode(self.parser)));
    }
    XML_ParserFree(self.parser);
    free(self.text);
    if (!self.has_failed) return self.root;
    cJSON_Delete(self.root);
    return NULL;
}
