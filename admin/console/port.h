/* Things done to the console's own port that civetweb has no call for. */
#pragma once

#include <netinet/in.h>

/* 0 if a listener could bind the address now, or else the error number. */
int port_try_bind(const struct sockaddr_in *address);

/* Connects and hangs up every few milliseconds until it is refused, a bounded number of times. */
void port_knock_until_closed(const struct sockaddr_in *address);
