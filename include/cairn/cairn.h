/* Cairn saves and loads a C game's object graph from one description of each struct.
 *
 * Rules that hold for every function unless its comment says otherwise:
 *
 *  Ownership  Arguments are borrowed for the length of the call. A result that is written through a pointer,
 *             such as a cairn_buffer, overwrites what was there without freeing it.
 *  NULL       A pointer argument must not be NULL, except for options, errors and `user`.
 *  Failure    A function that takes a `cairn_error *` returns false or NULL when it fails, fills the error
 *             (which may be NULL), and leaves the game, the context and the files on disk as they were. A
 *             buffer or list that it was to fill is left empty. Other functions cannot fail.
 *  Threads    A context, and the game data passed with it, belong to one thread at a time. Callbacks run on
 *             that thread. Separate contexts share nothing. Any other handle, such as an arena or a Lua
 *             state, is for one thread at a time too.
 *  Options    Zero means the default in every field, and a NULL options pointer means all defaults. Start
 *             from `{0}` or designated initializers, and leave `reserved` alone: later versions grow into it.
 */
#ifndef CAIRN_CAIRN_H
#define CAIRN_CAIRN_H

#include <cairn/bus.h>
#include <cairn/content.h>
#include <cairn/context.h>
#include <cairn/data.h>
#include <cairn/describe.h>
#include <cairn/document.h>
#include <cairn/error.h>
#include <cairn/files.h>
#include <cairn/graph.h>
#include <cairn/history.h>
#include <cairn/image.h>
#include <cairn/inspect.h>
#include <cairn/json.h>
#include <cairn/migrate.h>
#include <cairn/root.h>
#include <cairn/save.h>
#include <cairn/storage.h>
#include <cairn/table.h>
#include <cairn/value.h>
#include <cairn/verify.h>

#endif
