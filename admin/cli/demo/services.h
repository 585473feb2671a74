/* The demo's own PostgreSQL and NATS, on loopback with random passwords. */
#pragma once

#include "child.h"

typedef struct {
    child initdb; /* it must have ended before the next starts */
    child postgresql;
    child nats;
} demo_services;

/* Finds their programs, and reports the package of each that is missing. */
bool services_find(demo_services *self);

/* Readies them to start, and puts their URLs in the environment. Reports a failure. */
bool services_prepare(demo_services *self, const char *folder);
