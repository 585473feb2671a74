/* Reads Tiled's XML as the JSON that Tiled would have saved in its place. */
#pragma once

#include "common/input/json.h"

/* As json_parse. Only what a level needs is kept, and each attribute is a text. */
cJSON *xml_parse(const char *text, const char *path, problems *faults);
