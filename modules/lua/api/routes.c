/* tickyard.route, which exports a route for the module `http`. */
#include <tickyard/http.h>

#include "api/declarations.h"

#define ROUTES "routes"
#define ROUTE_OPTIONS "token_file hmac_key_file hmac_header hmac_is_timestamped"

/* The messages are the module's own C structs, of which only their descriptors are known here. */
typedef struct {
    const ProtobufCMessage *request;
    ProtobufCMessage *response;
} exchange;

static const ProtobufCMessageDescriptor *message_named(lua_State *L, const struct run *run,
                                                       const char *name) {
    return lua_names_need(L, &run->build->messages, name, "message");
}

/* That of the request at index 1. */
static void push_handler(lua_State *L, struct run *run) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->image->declared);
    lua_getfield(L, -1, ROUTES);
    lua_getfield(L, 1, "method");
    lua_pushliteral(L, " ");
    lua_getfield(L, 1, "path");
    lua_concat(L, 3);
    if (lua_gettable(L, -2) != LUA_TTABLE) vm_raise(L, "the module no longer has this route");
    run->function = declaration_text(L, "name");
    lua_getfield(L, -1, "value");
}

static tyd_status call_route(lua_State *L, struct run *run, void *data) {
    const exchange *self = data;
    tyd_bytes packed;
    TYD_TRY(tyd_encode(run->ctx, self->request, &packed));
    codec_decode(L, message_named(L, run, "http.Request"), packed, 0);
    push_handler(L, run);
    lua_pushvalue(L, 1);
    TYD_TRY(run_call(L, 1));
    if (lua_type(L, -1) == LUA_TSTRING || lua_isboolean(L, -1)) run_refuse_result(L);
    packed = codec_encode(L, -1, message_named(L, run, "http.Response"), &run->buffer, 0);
    const ProtobufCMessageDescriptor *type = self->response->descriptor;
    const void *response = tyd_decode(run->ctx, type, packed);
    if (response) memcpy(self->response, response, type->sizeof_message);
    return response ? TYD_OK : TYD_FAILED;
}

static tyd_status run_route(tyd_ctx *ctx, const struct Http__Request *request,
                            struct Http__Response *response) {
    return run_lua(ctx, call_route, &(exchange){(const void *)request, (void *)response});
}

static void describe_routes(lua_State *L, struct lua_build *build, int declared) {
    int top = lua_gettop(L);
    for (lua_Integer i = 1; declaration_push(L, declared, ROUTES, i); i++, lua_settop(L, top)) {
        const char *name = lua_build_keep(build, declaration_text(L, "name"));
        options given = declaration_options(L, "options", ROUTE_OPTIONS);
        if (!lua_names_find(&build->messages, "http.Request"))
            options_fail(given, "a route needs tickyard.module { imports = { "
                                "\"tickyard/http.proto\" } }");
        tyd_http_route_def *def = lua_build_take(build, 1, sizeof *def);
        *def =
            (tyd_http_route_def){run_route, lua_build_keep(build, option_text(given, "token_file")),
                                 lua_build_keep(build, option_text(given, "hmac_key_file")),
                                 lua_build_keep(build, option_text(given, "hmac_header")),
                                 option_flag(given, "hmac_is_timestamped")};
        lua_build_add_export(build, (tyd_export_def){TYD_HTTP_ROUTE_KIND, name, def, sizeof *def});
    }
}

static int declare_route(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    luaL_argexpected(L, lua_istable(L, 2), 2, "a table with a token_file or an hmac_key_file");
    luaL_checktype(L, 3, LUA_TFUNCTION);
    lua_settop(L, 3);
    declaration_add(L, ROUTES, name);
    lua_pushvalue(L, 2);
    lua_setfield(L, -2, "options");
    return 0;
}

static void open_routes(lua_State *L) {
    api_add(L, NULL, (luaL_Reg[]){{"route", declare_route}, {0}});
}

const struct lua_binding route_binding = {.open = open_routes, .describe = describe_routes};
