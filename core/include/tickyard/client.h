/* A client's life, and what game code can do to it. A client is there from its first frame. It
 * keeps its id, core, actors, login and groups if it resumes on a new connection. */
#ifndef TICKYARD_CLIENT_H
#define TICKYARD_CLIENT_H

#include <tickyard/actor.h>

/* Why a client has gone, or lost its connection. Clients see these numbers. */
typedef enum tyd_parting {
    TYD_NOT_PARTED = 0,
    TYD_PARTED_BY_CHOICE = 1,
    TYD_PARTED_LOST = 2,      /* the connection failed, or ended with no goodbye after a hello */
    TYD_PARTED_SILENT = 3,    /* past `idle_timeout` or `frame_timeout` */
    TYD_PARTED_SLOW = 4,      /* it left `output_bytes` unread */
    TYD_PARTED_BAD_INPUT = 5, /* a frame was too large, or broke WebSocket's rules */
    TYD_PARTED_NO_LOGIN = 6,  /* within `login_timeout` */
    TYD_PARTED_KICKED = 7,
    TYD_PARTED_REPLACED = 8, /* by a second login */
    TYD_PARTED_SHUTDOWN = 9,
    TYD_PARTED_MOVED = 10, /* to another node, where it has a new id */
} tyd_parting;

/* Such as "kicked". Static. Any thread. */
TYD_API const char *tyd_parting_name(tyd_parting parting);

/* Events for tyd_subscribe. A topic's key is the client's id, or for those of all clients, 0. */
enum {
    TYD_CLIENT_CONNECTED = 10,
    TYD_CLIENT_LOGGED_IN,
    TYD_CLIENT_DROPPED, /* it has no connection, but may resume */
    TYD_CLIENT_RESUMED,
    TYD_CLIENT_DISCONNECTED, /* for good. Its own actors get this before they stop */
};

/* The longest name of a login, in bytes. */
#define TYD_LOGIN_NAME_MAX 127

/* The body of each. */
typedef struct tyd_client_info {
    tyd_client client;
    uint16_t event;
    uint16_t parting; /* a tyd_parting, unless it is connected */
    bool is_logged_in;
    bool is_websocket;
    bool can_resume;  /* it has said hello */
    char address[56]; /* "203.0.113.9:50112" or "[2001:db8::9]:50112", as any proxy gives it */
    char account[TYD_NAME_MAX + 1];
    bool is_encrypted; /* by this server's TLS. A proxy's does not count */
    uint8_t listener;  /* that it last came in by: 0 is `listen`, and `also_listen` follow */
    char name[TYD_LOGIN_NAME_MAX + 1]; /* for people, from its login. "" if it has no account */
    bool is_loopback;                  /* its address is 127.0.0.0/8 or ::1 */
    bool has_moved;   /* here from another node, so its TYD_PER_CLIENT actors have started afresh */
    uint64_t network; /* the same for one IPv4 address, or one /64 of IPv6: what to limit by */
} tyd_client_info;

/* TYD_NOT_FOUND unless the client is on this core, as it is for its TYD_PER_CLIENT actors. */
TYD_API tyd_status tyd_client_describe(const tyd_ctx *ctx, tyd_client client,
                                       tyd_client_info *info);

/* In the `on_start` of an actor that a client's frame has spawned: that client. Otherwise none. */
TYD_API tyd_client tyd_start_client(const tyd_ctx *ctx);

/* The calls below work from any core, and keep their order with each other and with the caller's
 * replies. They return TYD_NOT_FOUND if the client was on this core and has gone; from another
 * core, that comes as a notice. TYD_FULL or TYD_NO_MEMORY if the call can't cross to the client's
 * core. */

/* Sends the client a frame with request id 0 and a copy of `body`. If that puts it over the
 * `output_bytes` limit, it is closed instead. TYD_INVALID for an opcode below 100. */
TYD_API tyd_status tyd_client_push(tyd_ctx *ctx, tyd_client client, uint16_t opcode,
                                   tyd_bytes body);

/* Routes the client's later frames for a TYD_BOUND `type` to `actor`, or nowhere if that is none.
 * TYD_INVALID if there is no such type with that route. */
TYD_API tyd_status tyd_client_bind(tyd_ctx *ctx, tyd_client client, const char *type,
                                   tyd_actor actor);

/* The same, but only if the client's core finds it bound to `from`, which may be none. So an actor
 * can let a client go, or pass it on, without undoing a later bind. TYD_INVALID too if `from` is a
 * persistent actor. */
TYD_API tyd_status tyd_client_rebind(tyd_ctx *ctx, tyd_client client, const char *type,
                                     tyd_actor from, tyd_actor to);

/* Sends it what is queued and a goodbye with `why`, such as a status of the game's, and ends it. It
 * can't resume. */
TYD_API tyd_status tyd_client_kick(tyd_ctx *ctx, tyd_client client, tyd_status why);

/* What happens if another client has the account, even one that has dropped and may resume. */
typedef enum tyd_second_login {
    TYD_REPLACE_FIRST = 0, /* that one ends, with TYD_PARTED_REPLACED */
    TYD_REFUSE_SECOND,     /* the call returns TYD_EXISTS */
} tyd_second_login;

typedef struct tyd_login_def {
    /* Up to TYD_NAME_MAX bytes, compared exactly. Any number of clients may log in with none. */
    const char *account;
    tyd_second_login second;
    /* What people know the account by: 1 to TYD_LOGIN_NAME_MAX bytes, and by default the account
     * itself. To change it, log the client in again with the same account. */
    const char *name;
} tyd_login_def;

/* Opens the login gate for a client, once the game has checked who it is. If it had another
 * account, that is free again. TYD_EXISTS, TYD_LIMIT. TYD_INVALID unless some module has
 * `login_gate`. If another client takes the account while the call crosses to this one's core, one
 * of the two ends, with TYD_PARTED_REPLACED. */
TYD_API tyd_status tyd_client_login(tyd_ctx *ctx, tyd_client client, const tyd_login_def *def);

/* The client that has this account, on any core or node, or none. One that has dropped has it until
 * it can no longer resume. Another node's login is known after one trip through NATS. */
TYD_API tyd_client tyd_client_find(const tyd_ctx *ctx, const char *account);

/* A set of clients on any cores. It exists while it has members. */
typedef struct tyd_group {
    uint16_t kind; /* by convention, a number from the module's opcode ranges */
    uint64_t key;  /* such as a zone's or a guild's id */
} tyd_group;

static inline tyd_group tyd_group_of(uint16_t kind, uint64_t key) {
    tyd_group group = {kind, key};
    return group;
}

/* Doing either twice changes nothing. A client leaves its groups when it ends. TYD_LIMIT. */
TYD_API tyd_status tyd_group_join(tyd_ctx *ctx, tyd_group group, tyd_client client);
TYD_API tyd_status tyd_group_leave(tyd_ctx *ctx, tyd_group group, tyd_client client);

/* As tyd_group_join, and the client leaves all other groups of that kind. It is for an actor that
 * has started afresh, as on another node, and so does not know which those are. */
TYD_API tyd_status tyd_group_switch(tyd_ctx *ctx, tyd_group group, tyd_client client);

/* As tyd_client_push, to each member. It costs one crossing for each core that has any, and they
 * share one copy of `body`. After an error nobody has been sent it. */
TYD_API tyd_status tyd_group_broadcast(tyd_ctx *ctx, tyd_group group, uint16_t opcode,
                                       tyd_bytes body);

/* What an export of the kind "page" points to: a file that the game's port serves over HTTP, so
 * that a small browser game needs no other server. Its name is its path, such as "/". */
typedef struct tyd_page_def {
    const char *content_type;
    tyd_bytes content;
} tyd_page_def;

/* The size of an array. It does not compile for a pointer, whose `sizeof` is not the file's. */
#define TYD_PRIVATE_ARRAY_SIZE(array)                                                   \
    (sizeof(array) + 0 * sizeof(struct {                                                \
                         int page_content_must_be_an_array : 1 -                        \
                             2 * __builtin_types_compatible_p(__typeof__(array),        \
                                                              __typeof__(&(array)[0])); \
                     }))

/* An item for TYD_EXPORTS. `content` is an array or a string literal: a text's final zero is not
 * served. A page over the `output_bytes` limit fails the start. */
#define TYD_PAGE(path, type, content)                                                    \
    {                                                                                    \
        "page", (path),                                                                  \
            &(const tyd_page_def){(type), {(content), TYD_PRIVATE_ARRAY_SIZE(content)}}, \
            sizeof(tyd_page_def)                                                         \
    }

#endif
