/* Searches the tree, and keeps each node but the root at least a quarter full. */
#include "tree.h"

#include <string.h>

enum { WIDTH = 32, WIDTH_MIN = WIDTH / 4, HEIGHT_MAX = 12, CACHE_LINE = 64 };

/* In a branch, the value is a node, and the key parts its keys from those of the node before. */
typedef struct {
    tree_key key;
    void *value;
} item;

typedef struct node {
    uint32_t count;
    bool is_branch;
    item items[WIDTH];
    uint32_t sizes[]; /* of a branch: how many values are under each item */
} node;

_Static_assert(sizeof(node) + WIDTH * sizeof(uint32_t) <= POOL_BLOCK_MAX, "a pool holds a branch");

static size_t node_bytes(bool is_branch) {
    return sizeof(node) + (is_branch ? WIDTH * sizeof(uint32_t) : 0);
}

static node *node_new(pool *memory, bool is_branch) {
    node *self = pool_take(memory, node_bytes(is_branch));
    if (!self) return NULL;
    self->count = 0;
    self->is_branch = is_branch;
    return self;
}

static void node_free(node *self, pool *memory) {
    pool_give(memory, self, node_bytes(self->is_branch));
}

/* Of the first `count` items. */
static uint32_t values_under(const node *self, uint32_t count) {
    if (!self->is_branch) return count;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += self->sizes[i];
    return sum;
}

static bool is_below(tree_key a, tree_key b) {
    return (a.major < b.major) | ((a.major == b.major) & (a.minor < b.minor));
}

/* Asked for together, a node's lines cost one wait for memory, and not one for each probe. */
static node *child(const node *parent, uint32_t at) {
    node *below = parent->items[at].value;
    for (size_t offset = 0; offset < node_bytes(true); offset += CACHE_LINE)
        __builtin_prefetch((const char *)below + offset);
    return below;
}

/* The last item whose key is not above this one, or else the first. */
static uint32_t search(const node *self, tree_key key) {
    uint32_t first = 0;
    for (uint32_t span = self->count; span > 1; span -= span / 2)
        first += is_below(key, self->items[first + span / 2].key) ? 0 : span / 2;
    return first;
}

/* In a leaf: where the key is, or would be. */
static uint32_t place_in(const node *leaf, tree_key key) {
    uint32_t at = search(leaf, key);
    return at + (leaf->count > 0 && is_below(leaf->items[at].key, key));
}

static void copy_items(node *to, uint32_t at, const node *from, uint32_t first, uint32_t count) {
    memmove(&to->items[at], &from->items[first], count * sizeof(item));
    if (to->is_branch) memmove(&to->sizes[at], &from->sizes[first], count * sizeof(uint32_t));
}

static void open_gap(node *self, uint32_t at, uint32_t count) {
    copy_items(self, at + count, self, at, self->count - at);
    self->count += count;
}

static void close_gap(node *self, uint32_t at, uint32_t count) {
    self->count -= count;
    copy_items(self, at, self, at + count, self->count - at);
}

/* Moves items between two neighbours, until the left one has `wanted`. */
static void share(node *parent, uint32_t at, uint32_t wanted) {
    node *left = parent->items[at].value, *right = parent->items[at + 1].value;
    if (wanted < left->count) {
        open_gap(right, 0, left->count - wanted);
        copy_items(right, 0, left, wanted, left->count - wanted);
    } else {
        copy_items(left, left->count, right, 0, wanted - left->count);
        close_gap(right, 0, wanted - left->count);
    }
    left->count = wanted;
    if (right->count > 0) parent->items[at + 1].key = right->items[0].key;
    parent->sizes[at] = values_under(left, left->count);
    parent->sizes[at + 1] = values_under(right, right->count);
}

static bool split(node *parent, uint32_t at, pool *memory) {
    const node *full = parent->items[at].value;
    node *right = node_new(memory, full->is_branch);
    if (!right) return false;
    open_gap(parent, at + 1, 1);
    parent->items[at + 1].value = right;
    share(parent, at, WIDTH / 2);
    return true;
}

/* Merges a thin node with a neighbour, or takes from that. */
static void fatten(node *parent, uint32_t thin, pool *memory) {
    uint32_t at = thin > 0 ? thin - 1 : 0;
    node *left = parent->items[at].value, *right = parent->items[at + 1].value;
    uint32_t both = left->count + right->count;
    share(parent, at, both < WIDTH ? both : both / 2);
    if (right->count > 0) return;
    close_gap(parent, at + 1, 1);
    node_free(right, memory);
}

static bool add_level(tree *self, pool *memory) {
    node *top = node_new(memory, true);
    if (!top) return false;
    top->count = 1;
    top->items[0] = (item){.value = self->root};
    if (!split(top, 0, memory)) {
        node_free(top, memory);
        return false;
    }
    self->root = top;
    self->height++;
    return true;
}

/* Full nodes are split on the way down, so a parent always has room. */
bool tree_insert(tree *self, pool *memory, tree_key key, void *value) {
    if (!self->root) self->root = node_new(memory, false);
    if (!self->root || (self->root->count == WIDTH && !add_level(self, memory))) return false;
    uint32_t *sizes[HEIGHT_MAX];
    node *here = self->root;
    uint32_t height = self->height;
    for (uint32_t level = 0; level < height; level++) {
        uint32_t at = search(here, key);
        if (child(here, at)->count == WIDTH) {
            if (!split(here, at, memory)) return false;
            at = search(here, key);
        }
        sizes[level] = &here->sizes[at];
        here = here->items[at].value;
    }
    uint32_t at = place_in(here, key);
    open_gap(here, at, 1);
    here->items[at] = (item){key, value};
    for (uint32_t level = 0; level < height; level++) ++*sizes[level];
    self->count++;
    return true;
}

/* Thin nodes are fattened on the way down, so each can spare an item. */
void tree_remove(tree *self, pool *memory, tree_key key) {
    node *here = self->root;
    while (here->is_branch) {
        uint32_t at = search(here, key);
        if (child(here, at)->count <= WIDTH_MIN) {
            fatten(here, at, memory);
            at = search(here, key);
        }
        here->sizes[at]--;
        here = here->items[at].value;
    }
    close_gap(here, search(here, key), 1);
    self->count--;
    node *top = self->root;
    if (!top->is_branch || top->count > 1) return;
    self->root = top->items[0].value;
    self->height--;
    node_free(top, memory);
}

void **tree_find(const tree *self, tree_key key) {
    if (self->count == 0) return NULL;
    node *here = self->root;
    while (here->is_branch) here = child(here, search(here, key));
    item *found = &here->items[search(here, key)];
    return tree_key_equals(found->key, key) ? &found->value : NULL;
}

uint32_t tree_count_below(const tree *self, tree_key key) {
    if (self->count == 0) return 0;
    const node *here = self->root;
    uint32_t count = 0;
    for (uint32_t level = 0; level < self->height; level++) {
        uint32_t at = search(here, key);
        count += values_under(here, at);
        here = child(here, at);
    }
    return count + place_in(here, key);
}

void *tree_at(const tree *self, uint32_t place) {
    const node *here = self->root;
    while (here->is_branch) {
        uint32_t at = 0;
        while (place >= here->sizes[at]) place -= here->sizes[at++];
        here = here->items[at].value;
    }
    return here->items[place].value;
}
