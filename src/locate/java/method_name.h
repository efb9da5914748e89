/* The one name of a Java or Kotlin method, however ART ran it. */
#pragma once

#include "image/demangle.h"
#include "locate/java/proguard.h"

/* For the caller to free; NULL if the stored name stands. proguard may be NULL. */
char *method_name_spell(const char *stored, enum demangling style, struct proguard *proguard);
/* Whether two stored names are alike but for their types. */
bool method_names_match(const char *a, const char *b);
