#include "profile/name_stem.h"

#include <ctype.h>
#include <string.h>

#define LLVM_MARK ".llvm."

size_t name_stem_length(const char *name)
{
	const char *at = strchr(name, '@'), *llvm = strstr(name, LLVM_MARK);
	const char *version = at ? at + strspn(at, "@") : "";

	/* Neither "@plt" nor the path in a JIT's name is a version. */
	if (isupper((unsigned char)version[0]) && !strpbrk(version, "/: @"))
		return (size_t)(at - name);
	if (llvm && isdigit((unsigned char)llvm[strlen(LLVM_MARK)]) &&
	    !strchr(llvm + strlen(LLVM_MARK), '.'))
		return (size_t)(llvm - name);
	return strlen(name);
}
