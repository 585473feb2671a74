/* The part of a configuration that makes a server a node of a cluster. */
#pragma once

#include "config.h"

#define NATS_VARIABLE "TICKYARD_NATS"
#define STORE_VARIABLE "TICKYARD_STORE"

tyd_status config_set_nats(config *self, const char *text, place where, tyd_error *error);
tyd_status config_set_node(config *self, const char *text, place where, tyd_error *error);
tyd_status config_set_advertise(config *self, const char *text, place where, tyd_error *error);

/* Checks that each of its keys has what it needs. */
void config_check_node(const config *self, problems *faults);

/* Fills in those fields. */
void config_describe_node(const config *self, tyd_runtime_def *def);
