/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include "support/check.h"
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *name = getenv("FUZZ_TARGET");
    const fuzz_target *target = fuzz_targets;
    while (name && target->name && strcmp(target->name, name) != 0)
        target++;
    check(name && target->name, "FUZZ_TARGET names a target", __FILE__, __LINE__);
    target->run((input){bytes, size});
    return 0;
}
