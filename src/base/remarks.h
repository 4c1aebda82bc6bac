/* Two things about a failure that its code does not tell, and that decide whether a backup may stand in for a
 * file. cairn_error cannot grow, so each is a remark that ends the reason, where people see it too. */
#ifndef CRN_BASE_REMARKS_H
#define CRN_BASE_REMARKS_H

#include <stdbool.h>
#include <string.h>

/* The file is held by another program, or the system is short of something. */
#define CRN_REMARK_PASSING "; it may work if it is tried again"
/* Two parts of the file disagree, so no build could load it. */
#define CRN_REMARK_CONTRADICTION ", so the file contradicts itself"

static inline bool crn_has_remark(const char *reason, const char *remark) {
    const size_t size = strlen(reason);
    return size >= strlen(remark) && strcmp(reason + size - strlen(remark), remark) == 0;
}

#endif
