/* What a browser gives Cairn: a store that outlasts the page, and ways for a file to leave it and come back.
 * Other systems, and Emscripten outside a browser, have neither. */
#ifndef CRN_BASE_BROWSER_H
#define CRN_BASE_BROWSER_H

#include <cairn/files.h>
#include <errno.h>

#include "base/error.h"
#include "base/span.h"

/* The number of a change to the store, from 1, to ask about later. 0 stands for none, and is committed. */
typedef uint32_t crn_ticket;

/* What crn_store_move returns while the browser refuses the store. crn_store_check has the cause. */
#define CRN_STORE_REFUSED EROFS

#define CRN_UPLOAD_FOLDER "/tmp/cairn-upload/"

enum {
    CRN_UPLOAD_PATH_SIZE = 1024
};

#ifdef __EMSCRIPTEN__

/* JavaScript's state is on the main thread, so each call to it goes there. */
typedef int (*crn_script)(const char *method, intptr_t first, intptr_t second, intptr_t third);
int crn_call_script(crn_script script, const char *method, intptr_t first, intptr_t second, intptr_t third);

/* ---- browser_store.c ---- */

/* Returns 0 if there is no store, or else a number from 1 that no other open tab has. The first call puts the
 * store's files in the file system. */
uint32_t crn_store_attach(void);

/* Renames a file, or with a NULL `to` removes it, and has the store follow. Returns 0 or an errno value. */
int crn_store_move(const char *from, const char *to);

/* Fails with the cause while the browser refuses the store. */
bool crn_store_check(cairn_error *error);

/* The changes between these two are committed together, and nothing else changes the files meanwhile. */
void crn_store_hold(void);
crn_ticket crn_store_release(void);

/* A change that has failed has been taken back, with all that were made after it until then. */
cairn_commit crn_store_commit(crn_ticket ticket, cairn_error *error);
crn_ticket crn_store_last_ticket(void);

/* ---- browser_transfer.c. The first two return whether there is a page to do it in. ---- */

bool crn_offer_download(const char *name, crn_span bytes);
bool crn_ask_for_upload(void);

/* Returns whether the player has chosen another file. It is then at `path` in CRN_UPLOAD_FOLDER until the
 * next call, unless `error` says why not. */
bool crn_take_upload(char path[CRN_UPLOAD_PATH_SIZE], cairn_error *error);

#else

static inline uint32_t crn_store_attach(void) {
    return 0;
}

static inline int crn_store_move(const char *from, const char *to) {
    (void)from;
    (void)to;
    return ENOSYS;
}

static inline bool crn_store_check(cairn_error *error) {
    (void)error;
    return true;
}

static inline void crn_store_hold(void) {
}

static inline crn_ticket crn_store_release(void) {
    return 0;
}

static inline cairn_commit crn_store_commit(crn_ticket ticket, cairn_error *error) {
    (void)ticket;
    (void)error;
    return CAIRN_COMMIT_DONE;
}

static inline crn_ticket crn_store_last_ticket(void) {
    return 0;
}

#endif

#endif
