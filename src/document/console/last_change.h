/* The debug command's `when`: in which frame a value last changed. */
#ifndef CRN_CONSOLE_LAST_CHANGE_H
#define CRN_CONSOLE_LAST_CHANGE_H

#include "reflect/inspect/command.h"

bool crn_tell_last_change(crn_console *console, crn_span path);

#endif
