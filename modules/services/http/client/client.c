/* Runs transfers side by side. */
#include "client/client.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "client/transfer.h"
#include "names.h"

enum { IDLE_CONNECTIONS_MAX = 64, SLEEP_MS_MAX = 3600000 };

struct http_client {
    struct own_thread thread;
    CURLM *all;
    struct transfer *transfers;
    bool has_news;
};

static void finish(struct http_client *self, struct fetch *fetch) {
    atomic_store(&fetch->is_done, true);
    self->has_news = true;
}

static void end(struct http_client *self, struct transfer *transfer) {
    struct fetch *fetch = transfer->fetch;
    *transfer->link = transfer->next;
    if (transfer->next) transfer->next->link = transfer->link;
    transfer_free(transfer);
    finish(self, fetch);
}

static void launch(struct http_client *self, struct transfer *transfer) {
    if (curl_multi_add_handle(self->all, transfer->handle) == CURLM_OK) return;
    fetch_run_out(transfer->fetch);
    end(self, transfer);
}

static void begin(struct http_client *self, struct fetch *fetch) {
    struct transfer *transfer = transfer_new(fetch);
    if (!transfer) {
        fetch_run_out(fetch);
        finish(self, fetch);
        return;
    }
    transfer->link = &self->transfers;
    transfer->next = self->transfers;
    if (transfer->next) transfer->next->link = &transfer->next;
    self->transfers = transfer;
    launch(self, transfer);
}

static void take_errands(struct http_client *self) {
    for (struct errand *each = own_thread_take(&self->thread), *next; each; each = next) {
        next = each->next;
        begin(self, (struct fetch *)each);
    }
}

static void take_results(struct http_client *self) {
    for (const CURLMsg *news; (news = curl_multi_info_read(self->all, &(int){0}));) {
        CURLcode result = news->data.result;
        void *transfer = NULL;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        curl_multi_remove_handle(self->all, news->easy_handle);
        (transfer_conclude(transfer, result) ? end : launch)(self, transfer);
    }
}

static void *run(void *argument) {
    struct http_client *self = argument;
    struct own_thread *thread = &self->thread;
    for (take_errands(self); !atomic_load(&thread->is_stopping); take_errands(self)) {
        curl_multi_perform(self->all, &(int){0});
        take_results(self);
        if (self->has_news) tyd_post(thread->runtime, thread->service, OP_COLLECT, TYD_NO_BODY);
        self->has_news = false;
        struct curl_waitfd doorbell = {thread->doorbell, CURL_WAIT_POLLIN, 0};
        curl_multi_poll(self->all, &doorbell, 1, SLEEP_MS_MAX, NULL);
    }
    take_errands(self);
    for (struct transfer *each = self->transfers, *next; each; each = next) {
        next = each->next;
        curl_multi_remove_handle(self->all, each->handle);
        fetch_interrupt(each->fetch);
        end(self, each);
    }
    return NULL;
}

/* A thread of libcurl's that is still looking a name up may outlast this module. */
static void keep_libcurl(void) {
    Dl_info library;
    if (dladdr(curl_easy_strerror(CURLE_OK), &library))
        dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

struct http_client *http_client_start(tyd_ctx *ctx) {
    keep_libcurl();
    struct http_client *self = calloc(1, sizeof *self);
    if (!self || curl_global_init(CURL_GLOBAL_DEFAULT) || !(self->all = curl_multi_init())) {
        tyd_log(ctx, TYD_LOG_ERROR, "libcurl can't start");
        free(self);
        return NULL;
    }
    curl_multi_setopt(self->all, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS_MAX);
    if (own_thread_start(&self->thread, ctx, "tyd-http-client", run, self) == TYD_OK) return self;
    curl_multi_cleanup(self->all);
    free(self);
    return NULL;
}

void http_client_give(struct http_client *self, struct fetch *fetch) {
    own_thread_give(&self->thread, &fetch->errand);
}

void http_client_stop(struct http_client *self) {
    if (!self) return;
    own_thread_stop(&self->thread);
    curl_multi_cleanup(self->all);
    free(self);
}
