#include "base/host.h"

#include "base/memory.h"

crn_host crn_host_of(const cairn_context_options *options) {
    const cairn_context_options given = options ? *options : (cairn_context_options){0};
    const uint64_t four_gibibytes = (uint64_t)4 << 30;
    return (crn_host){
        .allocator = given.allocator.allocate ? given.allocator : crn_system_allocator(),
        .files = given.files ? *given.files : *cairn_system_files(),
        .limits = {.input_bytes = given.limits.input_bytes ? given.limits.input_bytes : four_gibibytes,
                   .memory_bytes = given.limits.memory_bytes ? given.limits.memory_bytes : four_gibibytes,
                   .depth = given.limits.depth ? given.limits.depth : 256,
                   .errors = given.limits.errors ? given.limits.errors : 20},
        .warn = given.warn,
        .user = given.user,
    };
}

const char *cairn_version(void) {
    return CAIRN_VERSION;
}
