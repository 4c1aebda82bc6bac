/* A file of `base` that calls a higher layer. It includes only a public header, so only its symbols tell. */
#include <cairn/cairn.h>

void crn_call_upwards(cairn_context *context);

void crn_call_upwards(cairn_context *context) {
    cairn_forget_all(context);
}
