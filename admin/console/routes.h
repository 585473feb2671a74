/* Decides what answers each request. */
#pragma once

#include "http.h"

/* `user` is the console. */
http_handler routes_dispatch;
