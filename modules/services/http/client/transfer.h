/* A fetch in libcurl's hands, on the client's thread. */
#pragma once

#include <curl/curl.h>

#include "client/fetch.h"

struct transfer {
    struct transfer *next, **link;
    struct fetch *fetch;
    CURL *handle; /* whose private pointer leads here */
    struct curl_slist *headers;
    tyd_time deadline;
    uint32_t redirects;
    bool is_sent;
    size_t header_bytes;
    http_content received;
    char error[CURL_ERROR_SIZE];
};

/* NULL if memory runs out. */
struct transfer *transfer_new(struct fetch *fetch);
void transfer_free(struct transfer *self);

/* Sets the fetch's outcome. False if there is none yet, and the handle is to run again. */
bool transfer_conclude(struct transfer *self, CURLcode result);
