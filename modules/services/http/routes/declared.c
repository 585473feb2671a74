/* Lists and checks routes. */
#include "routes/declared.h"

#include "routes/secrets.h"
#include "text/headers.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

bool http_route_next(const tyd_ctx *ctx, size_t *index, http_route *route) {
    for (const tyd_export *each; (each = tyd_export_at(ctx, (*index)++));) {
        if (strcmp(each->def.kind, TYD_HTTP_ROUTE_KIND) != 0 ||
            tyd_export_find(ctx, TYD_HTTP_ROUTE_KIND, each->def.name, &route->def,
                            sizeof route->def) != TYD_OK)
            continue;
        route->module = each->module;
        route->name = each->def.name;
        return true;
    }
    return false;
}

static bool is_file_name(const char *name) {
    size_t size = strlen(name);
    return size > 0 && size <= TYD_NAME_MAX && name[0] != '.' && strspn(name, LETTERS) == size;
}

static const char *name_fault(const http_route *route) {
    static const char *const methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE", NULL};
    const char *const *method = methods, *path = http_route_path(route);
    while (*method && !http_route_has_method(route, *method)) method++;
    if (!*method || path[0] != '/')
        return "must be GET, POST, PUT, PATCH or DELETE, a space, and a path from \"/\"";
    if (path[strspn(path, LETTERS "/~")])
        return "has more in its path than letters, digits and \"/-._~\"; put what varies in the "
               "query";
    return NULL;
}

static const char *guard_fault(const http_route *route) {
    const tyd_http_route_def *def = &route->def;
    if (!def->token_file && !def->hmac_key_file)
        return "would be open to anyone; give it a token_file or an hmac_key_file";
    if ((def->token_file && !is_file_name(def->token_file)) ||
        (def->hmac_key_file && !is_file_name(def->hmac_key_file)))
        return "must name each secret's file with up to 55 letters, digits and \"-._\", and no "
               "folder";
    if (!def->hmac_key_file && (def->hmac_header || def->hmac_is_timestamped))
        return "describes an HMAC, but has no hmac_key_file";
    if (def->hmac_header &&
        (!http_is_token(tyd_text(def->hmac_header)) || strlen(def->hmac_header) > TYD_NAME_MAX))
        return "has an hmac_header that is no header's name";
    if (!def->token_file && http_route_has_method(route, "GET"))
        return "has no body to sign; give it a token_file";
    return NULL;
}

static void warn_if_closed(tyd_ctx *ctx, const http_route *route, const char *file) {
    http_secrets secrets;
    const char *fault =
        file ? http_secrets_load(&secrets, tyd_setting_text(ctx, "secrets"), file) : NULL;
    http_secrets_wipe(&secrets);
    if (fault)
        tyd_log(ctx, TYD_LOG_WARNING, "the route \"%s\" is closed: the secret \"%s\": %s",
                route->name, file, fault);
}

tyd_status http_routes_check(tyd_ctx *ctx) {
    bool is_served = tyd_setting_text(ctx, "listen")[0] && !tyd_is_simulated(ctx);
    tyd_status status = TYD_OK;
    http_route route;
    if (!is_served && !tyd_is_simulated(ctx) && http_route_next(ctx, &(size_t){0}, &route))
        tyd_log(ctx, TYD_LOG_INFO,
                "routes such as \"%s\" are not served without the setting listen", route.name);
    for (size_t index = 0; http_route_next(ctx, &index, &route);) {
        const char *fault = route.def.fn ? name_fault(&route) : "has no function";
        if (!fault) fault = guard_fault(&route);
        if (fault) {
            tyd_log(ctx, TYD_LOG_ERROR, "module \"%s\": the route \"%s\" %s", route.module,
                    route.name, fault);
            status = TYD_INVALID;
        } else if (is_served) {
            warn_if_closed(ctx, &route, route.def.token_file);
            warn_if_closed(ctx, &route, route.def.hmac_key_file);
        }
    }
    return status;
}
