/* Included first by clang on MinGW's headers, this has the rest of a file take the branches that are meant
 * for the oldest MSVC that Cairn supports. The system's headers are read before it changes anything. */
#include "../../src/base/features.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <intrin.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <process.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

/* Only the library is given a width, and only it needs this header, whose names some tests use. */
#if defined(AS_64_BIT) || defined(AS_32_BIT)
#include <windows.h>
#endif

/* Some tests give its macros what only gcc and clang take. */
#if __has_include(<stb_ds.h>)
#include <stb_ds.h>
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#undef __BYTE_ORDER__
#undef __GNUC__
#undef __MINGW32__
#undef __SIZEOF_INT128__
#undef __clang__
#undef __forceinline /* MinGW's macro hides the keyword */
#define _MSC_VER 1939
#define __INTRIN_H /* or clang would now add its own to MinGW's */

/* So that what is written for 32-bit x86 can be run without a 32-bit Wine. */
#ifdef AS_32_BIT
#undef _WIN64
#endif
/* NOLINTEND(bugprone-reserved-identifier) */
