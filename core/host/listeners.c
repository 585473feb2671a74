/* Describes a runtime's listeners, and reloads their certificates. */
#include "host/listeners.h"

#include "common/error.h"
#include "net/tls/certificate.h"

tyd_status tyd_listener_read(const tyd_runtime *runtime, size_t index, tyd_listener_info *info) {
    if (!runtime || !info) return TYD_INVALID;
    if (index >= runtime->admission.listeners.count) return TYD_NOT_FOUND;
    const struct listener *listener = &runtime->admission.listeners.items[index];
    bool is_open = atomic_load(&runtime->phase) >= PHASE_RUNNING;
    *info = (tyd_listener_info){.address = is_open ? listener->address_text : "",
                                .proxy_protocol = listener->expects_proxy};
    if (!listener->certificate) return TYD_OK;
    info->tls_cert = listener->certificate->cert_path;
    info->tls_key = listener->certificate->key_path;
    info->tls_expires_at = certificate_review(listener->certificate, &info->tls_warning);
    return TYD_OK;
}

const char *tyd_runtime_address(const tyd_runtime *runtime) {
    tyd_listener_info first;
    return tyd_listener_read(runtime, 0, &first) == TYD_OK ? first.address : "";
}

void listeners_log_warnings(tyd_runtime *runtime) {
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++) {
        if (each.tls_warning.message[0])
            tyd_runtime_log(runtime, TYD_LOG_WARNING, "%s", each.tls_warning.message);
    }
}

static tyd_status reload(tyd_runtime *runtime, struct certificate *certificate, tyd_error *error) {
    bool is_new;
    tyd_error cause;
    tyd_status status = certificate_load(certificate, &is_new, &cause);
    reload_notes_add(&runtime->shared.reloads,
                     (reload_note){RELOAD_OF_CERTIFICATE, certificate->cert_path,
                                   status == TYD_OK ? RELOAD_DONE : RELOAD_FAILED,
                                   .fault = status == TYD_OK ? NULL : cause.message});
    if (status != TYD_OK) {
        tyd_runtime_log(runtime, TYD_LOG_ERROR, "the old certificate stays: %s", cause.message);
        return FAIL(error, status, "%s", cause.message);
    }
    if (is_new)
        tyd_runtime_log(runtime, TYD_LOG_INFO, "reloaded the TLS certificate %s",
                        certificate->cert_path);
    return TYD_OK;
}

tyd_status tyd_runtime_reload_certificates(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    const struct listeners *all = &runtime->admission.listeners;
    bool has_any = false;
    tyd_status first = TYD_OK;
    for (const struct listener *each = all->items; each < all->items + all->count; each++) {
        if (!each->certificate) continue;
        has_any = true;
        tyd_status status = reload(runtime, each->certificate, first == TYD_OK ? error : NULL);
        if (first == TYD_OK) first = status;
    }
    listeners_log_warnings(runtime);
    return has_any ? first : FAIL(error, TYD_NOT_FOUND, "no listener speaks TLS");
}
