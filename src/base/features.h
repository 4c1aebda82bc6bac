/* Asks the C library for what lies beyond ISO C, whatever the compiler's options. It must come before every
 * other header. */
#ifndef CRN_BASE_FEATURES_H
#define CRN_BASE_FEATURES_H

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#if defined(_WIN32)

#ifndef _CRT_RAND_S
#define _CRT_RAND_S
#endif
#ifndef _CRT_SECURE_NO_WARNINGS
#define _CRT_SECURE_NO_WARNINGS
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif

#elif defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__) || defined(__DragonFly__)

/* These show everything unless they are asked for a standard, which hides flock and arc4random_buf. */
#undef _POSIX_C_SOURCE
#undef _XOPEN_SOURCE
#define CRN_BSD

#elif defined(__APPLE__)

#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE
#endif

#else

#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif

#endif
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
