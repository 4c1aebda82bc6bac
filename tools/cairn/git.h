/* Setting up a repository, and the parts of `cat --git` and `merge --git` that are there for git's sake. */
#ifndef TOOL_GIT_H
#define TOOL_GIT_H

#include "files.h"

/* The values of --git. */
typedef enum git_role {
    GIT_FILE, /* a file of the working tree */
    GIT_BASE  /* two common ancestors, which git merges to get the base of a criss-cross merge */
} git_role;

status run_git_setup(session *tool);

/* Prints something for any file that can be opened, since a failure would end the whole `git diff`. */
status show_for_git(session *tool, status (*show_save)(session *tool));

/* Leaves files that people wrote to git's own merge, which keeps their comments and needs no types. */
status merge_for_git(session *tool, status (*merge_saves)(session *tool));

#endif
