/* The version, and the markers that the other headers put on their declarations. */
#ifndef CAIRN_API_H
#define CAIRN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAIRN_VERSION "1.1.0"
#define CAIRN_FORMAT_VERSION 1
/* The revision of that format that this build writes. It reads every revision up to this one. */
#define CAIRN_FORMAT_REVISION 2

#if defined(_MSC_VER) && _MSC_VER < 1939 && !defined(__clang__) && !defined(__cplusplus)
#error "Cairn needs __typeof__, which MSVC has from Visual Studio 2022 17.9"
#endif

#if defined(_WIN32) && defined(CAIRN_BUILDING_SHARED)
#define CAIRN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define CAIRN_API __attribute__((visibility("default")))
#else
#define CAIRN_API
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define CAIRN_I_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define CAIRN_I_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CAIRN_I_PRINTF(text, first)
#endif

#ifdef __cplusplus
#define CAIRN_EXTERN extern "C"
#define CAIRN_BEGIN_C extern "C" {
#define CAIRN_END_C }
#else
#define CAIRN_EXTERN extern
#define CAIRN_BEGIN_C
#define CAIRN_END_C
#endif

#endif
