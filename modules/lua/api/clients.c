/* Clients and groups. A client may leave at any moment, so a call for one that has is no error. */
#include <tickyard/persistent.h>

#include "api/values.h"

static tyd_client client_at(lua_State *L, int index) {
    return (tyd_client){argument_id(L, index)};
}

static subject push_at(lua_State *L, int index) {
    return argument_subject(L, index, &run_of(L)->build->pushes, "push");
}

static void set_text(lua_State *L, const char *name, const char *text) {
    if (text[0]) lua_pushstring(L, text);
    if (text[0]) lua_setfield(L, -2, name);
}

static void set_flag(lua_State *L, const char *name, bool flag) {
    lua_pushboolean(L, flag);
    lua_setfield(L, -2, name);
}

static void push_info(lua_State *L, tyd_bytes body) {
    const tyd_client_info *info = body.data;
    lua_createtable(L, 0, 12);
    set_id_field(L, "client", info->client.bits);
    set_text(L, "parting", info->parting ? tyd_parting_name(info->parting) : "");
    set_text(L, "address", info->address);
    set_text(L, "account", info->account);
    set_text(L, "name", info->name);
    set_flag(L, "is_logged_in", info->is_logged_in);
    set_flag(L, "is_websocket", info->is_websocket);
    set_flag(L, "can_resume", info->can_resume);
    set_flag(L, "is_encrypted", info->is_encrypted);
    set_flag(L, "is_loopback", info->is_loopback);
    set_flag(L, "has_moved", info->has_moved);
    put_integer(L, "network", (lua_Integer)info->network);
    put_integer(L, "listener", info->listener);
}

static int describe(lua_State *L) {
    tyd_client_info info;
    tyd_client_describe(ctx_of(L), client_at(L, 1), &info) == TYD_OK ? push_info(L, TYD_BODY(info))
                                                                     : lua_pushnil(L);
    return 1;
}

static int push(lua_State *L) {
    subject about = push_at(L, 2);
    return status_push_found(
        L, tyd_client_push(ctx_of(L), client_at(L, 1), about.opcode, argument_body(L, 3, about)),
        about.title);
}

static const char *type_of(lua_State *L, tyd_target to) {
    if (!to.type || !lua_isnoneornil(L, 3)) return luaL_checkstring(L, 3);
    return to.type;
}

static int bind_to(lua_State *L) {
    tyd_ctx *ctx = ctx_of(L);
    tyd_client client = client_at(L, 1);
    tyd_target to = argument_target(L, 2);
    const char *type = type_of(L, to), *what = lua_pushfstring(L, "the bind to \"%s\"", type);
    if (!to.type && !to.actor.bits) status_raise(L, TYD_NOT_FOUND, what);
    /* An unknown type must not pass for a client that has gone. */
    if (to.type) status_check(L, tyd_actor_for(ctx, to.type, to.key, &to.actor), what);
    return status_push_found(L,
                             to.type ? tyd_client_bind_to(ctx, client, type, to.key)
                                     : tyd_client_bind(ctx, client, type, to.actor),
                             what);
}

static int unbind(lua_State *L) {
    return status_push_found(
        L, tyd_client_bind(ctx_of(L), client_at(L, 1), luaL_checkstring(L, 2), (tyd_actor){0}),
        "unbind");
}

static int kick(lua_State *L) {
    tyd_status why = lua_isnoneornil(L, 2) ? TYD_REFUSED : status_at(L, 2);
    return status_push_found(L, tyd_client_kick(ctx_of(L), client_at(L, 1), why), "kick");
}

static int login(lua_State *L) {
    tyd_client client = client_at(L, 1);
    tyd_bytes account = lua_isnoneornil(L, 2) ? TYD_NO_BODY : argument_bytes(L, 2);
    luaL_argcheck(L, !account.data || strlen(account.data) == account.size, 2,
                  "it has a zero byte");
    options given = options_at(L, 3, "second name", NULL);
    tyd_login_def def = {account.data,
                         (tyd_second_login)option_choice(given, "second", "replace refuse"),
                         option_text(given, "name")};
    return status_push_found(L, tyd_client_login(ctx_of(L), client, &def), "login");
}

static int find(lua_State *L) {
    tyd_bytes account = argument_bytes(L, 1);
    tyd_client client = tyd_client_find(ctx_of(L), account.data);
    client.bits &&strlen(account.data) == account.size
        ? lua_pushinteger(L, (lua_Integer)client.bits)
        : lua_pushnil(L);
    return 1;
}

/* A key alone, or {kind, key}. */
static tyd_group group_at(lua_State *L, int index) {
    if (!lua_istable(L, index)) {
        luaL_argexpected(L, lua_isstring(L, index), index, "a group");
        return tyd_group_of(0, argument_key(L, index));
    }
    lua_rawgeti(L, index, 1);
    lua_rawgeti(L, index, 2);
    lua_Integer kind = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : -1;
    luaL_argcheck(L, kind >= 0 && kind <= UINT16_MAX && lua_isstring(L, -1), index,
                  "a group is a key, or {kind, key} with a kind up to 65535");
    tyd_group group = {(uint16_t)kind, argument_key(L, lua_gettop(L))};
    lua_pop(L, 2);
    return group;
}

static int for_member(lua_State *L,
                      tyd_status (*act)(tyd_ctx *ctx, tyd_group group, tyd_client client)) {
    return status_push_found(L, act(ctx_of(L), group_at(L, 1), client_at(L, 2)), "the group");
}

static int join(lua_State *L) {
    return for_member(L, tyd_group_join);
}

static int leave(lua_State *L) {
    return for_member(L, tyd_group_leave);
}

static int switch_to(lua_State *L) {
    luaL_argexpected(L, lua_istable(L, 1), 1, "{kind, key}");
    return for_member(L, tyd_group_switch);
}

static int broadcast(lua_State *L) {
    tyd_group group = group_at(L, 1);
    subject about = push_at(L, 2);
    status_check(L, tyd_group_broadcast(ctx_of(L), group, about.opcode, argument_body(L, 3, about)),
                 about.title);
    return 0;
}

static void open_clients(lua_State *L) {
    static const luaL_Reg client[] = {
        {"describe", describe}, {"push", push},   {"bind", bind_to}, {"unbind", unbind},
        {"kick", kick},         {"login", login}, {"find", find},    {0}};
    static const luaL_Reg group[] = {
        {"join", join}, {"leave", leave}, {"switch", switch_to}, {"broadcast", broadcast}, {0}};
    api_add(L, "client", client);
    api_add(L, "group", group);
}

static const struct lua_event events[] = {
    {"client_connected", TYD_CLIENT_CONNECTED, push_info},
    {"client_logged_in", TYD_CLIENT_LOGGED_IN, push_info},
    {"client_dropped", TYD_CLIENT_DROPPED, push_info},
    {"client_resumed", TYD_CLIENT_RESUMED, push_info},
    {"client_disconnected", TYD_CLIENT_DISCONNECTED, push_info},
    {0},
};

const struct lua_binding client_binding = {.open = open_clients, .events = events};
