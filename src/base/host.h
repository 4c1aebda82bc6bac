/* The services of the program that hosts Cairn, with every default filled in. */
#ifndef CRN_BASE_HOST_H
#define CRN_BASE_HOST_H

#include <cairn/context.h>

#define CRN_DEFAULT_LIMIT ((uint64_t)4 << 30) /* of input_bytes and of memory_bytes */

/* A plain value: whatever goes to another thread takes a copy. */
typedef struct crn_host {
    cairn_allocator allocator;
    cairn_files files;
    cairn_limits limits;
    void (*warn)(void *user, const cairn_error *warning);
    void *user;
} crn_host;

crn_host crn_host_of(const cairn_context_options *options);

/* A context starts with its host. */
static inline const crn_host *crn_context_host(const cairn_context *context) {
    return (const crn_host *)(const void *)context;
}

static inline void crn_warn(const crn_host *host, const cairn_error *warning) {
    if (host->warn)
        host->warn(host->user, warning);
}

#endif
