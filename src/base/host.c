#include "base/host.h"

#include "base/memory.h"

#ifdef __EMSCRIPTEN__
#include <emscripten/stack.h>
#endif

/* Emscripten's stack is 64 kB unless the game asks for more, and overflows in silence. So there the limit is
 * what fits. */
static uint32_t default_depth(void) {
    const uint32_t usual = 256;
#ifdef __EMSCRIPTEN__
    const size_t kilobytes_for_calls = 32; /* and one more for each level */
    const size_t kilobytes = (emscripten_stack_get_base() - emscripten_stack_get_end()) / 1024;
    if (kilobytes && kilobytes < kilobytes_for_calls + usual)
        return kilobytes > kilobytes_for_calls ? (uint32_t)(kilobytes - kilobytes_for_calls) : 1;
#endif
    return usual;
}

/* The system's optional calls understand only the system's handles and paths. */
static cairn_files files_to_use(const cairn_files *given) {
    const cairn_files *system = cairn_system_files();
    cairn_files files = given ? *given : *system;
    const bool has_own_handles = files.close != system->close;
    if (has_own_handles && files.is_read_only == system->is_read_only)
        files.is_read_only = NULL;
    if (has_own_handles && files.copy_permissions == system->copy_permissions)
        files.copy_permissions = NULL;
    if (files.rename != system->rename && files.rename_through_link == system->rename_through_link)
        files.rename_through_link = NULL;
    return files;
}

crn_host crn_host_of(const cairn_context_options *options) {
    const cairn_context_options given = options ? *options : (cairn_context_options){0};
    return (crn_host){
        .allocator = given.allocator.allocate ? given.allocator : crn_system_allocator(),
        .files = files_to_use(given.files),
        .limits = {.input_bytes = given.limits.input_bytes ? given.limits.input_bytes : CRN_DEFAULT_LIMIT,
                   .memory_bytes = given.limits.memory_bytes ? given.limits.memory_bytes : CRN_DEFAULT_LIMIT,
                   .depth = given.limits.depth ? given.limits.depth : default_depth(),
                   .errors = given.limits.errors ? given.limits.errors : 20},
        .warn = given.warn,
        .user = given.user,
    };
}

const char *cairn_version(void) {
    return CAIRN_VERSION;
}
