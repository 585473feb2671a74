/* Spells names as the standard generators do. Each result lasts as long as the schema. */
#pragma once

#include "schema/schema.h"

typedef enum { LANGUAGE_C, LANGUAGE_CSHARP, LANGUAGE_TYPESCRIPT, LANGUAGE_LUA, LANGUAGES } language;

/* "BuildOrder" gives "build_order" and "BUILD_ORDER". What is no letter or digit becomes "_". */
char *name_in_snake_case(schema *all, const char *name);
char *name_in_capitals(schema *all, const char *name);

/* As C# has it: "my_game.v2beta" gives "MyGame.V2Beta". */
char *name_in_pascal_case(schema *all, const char *name);

/* A copy in which each `.` has become `separator`, and each part has been through `spell`. */
char *name_joined(schema *all, const char *name, const char *separator,
                  char *(*spell)(schema *all, const char *part));

/* Its name without ".proto". */
char *file_stem(schema *all, const Pb__File *file);
bool file_is_googles(const char *name);
bool file_is_tickyards(const char *name);

/* Whether a service module declares it for its own actors alone. */
bool method_is_services_own(const schema_method *method);

/* With its package, as in "chat.Chat.Say". */
char *method_full_title(schema *all, const schema_method *method);

/* Whether it is the enum that names a service module's statuses. */
bool type_is_services_refusals(const schema_type *type);
