#include "base/host.h"

#include "base/memory.h"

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
                   .depth = given.limits.depth ? given.limits.depth : 256,
                   .errors = given.limits.errors ? given.limits.errors : 20},
        .warn = given.warn,
        .user = given.user,
    };
}

const char *cairn_version(void) {
    return CAIRN_VERSION;
}
