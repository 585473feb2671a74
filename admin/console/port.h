/* Things done to the console's own port that civetweb has no call for. */
#pragma once
#include "base/endpoint.h"

/* 0 if a listener could bind the address now, or else the error number. */
int port_try_bind(const endpoint *address);

/* Connects and hangs up every few milliseconds until it is refused, a bounded number of times. */
void port_knock_until_closed(const endpoint *address);
