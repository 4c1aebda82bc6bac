/* Keeping files in IndexedDB. C cannot wait for a browser, so files are read and written in Emscripten's
 * memory, and the store follows:
 *
 * - Before main runs, the store is read whole.
 * - A file gets or loses its name only by a rename or a removal. Those that one call to Cairn makes go to the
 *   store in one transaction. If that fails, they are taken back in memory too.
 * - After each commit the other tabs are told, and read what has changed.
 *
 * A record is one file under the key [path, stamp], and each write has a new stamp. So a list of the keys
 * shows what has changed, and a tab can delete only the version of a file that it has seen. Of two writes to
 * a path the later wins, as in a synced folder, and storage guards against that as it does there.
 *
 * The script is in this file so that a game has nothing else to link. The preprocessor reads it as C, so it
 * has no template strings and no regular expressions. Nor does it destructure: Emscripten 3.1's optimiser
 * takes such declarations for dead code. */
#include "base/browser.h"

#ifdef __EMSCRIPTEN__

#include <emscripten/em_js.h>
#include <emscripten/em_macros.h>
#ifdef __EMSCRIPTEN_PTHREADS__
#include <emscripten/threading.h>
#endif

#ifdef EM_JS_DEPS
EM_JS_DEPS(crn_store, "$FS,$PATH,$PATH_FS,$UTF8ToString,$stringToUTF8,$addRunDependency,$removeRunDependency")
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Woverlength-strings"
#pragma clang diagnostic ignored "-Wextra-semi"

/* What follows the function's body is at the script's top level, and so runs before the program does. */
/* clang-format off */
EM_JS(int, crn_store_script, (const char *method, intptr_t first, intptr_t second, intptr_t third), {
    return crnStore ? crnStore[UTF8ToString(method)](first >>> 0, second >>> 0, third >>> 0) : 0;
}
var crnStore = crnStartStore(Module["cairnStore"] === undefined ? "cairn" : Module["cairnStore"]);

function crnStartStore(name) {
    const isPthread = typeof ENVIRONMENT_IS_PTHREAD !== "undefined" && ENVIRONMENT_IS_PTHREAD;
    if (!name || isPthread || !(ENVIRONMENT_IS_WEB || ENVIRONMENT_IS_WORKER)) return null;

    const PATIENCE_SECONDS = 10;
    const CLEARING_SECONDS = 1; /* the store cannot be opened while the browser is deleting it */
    const DONE = 0, PENDING = 1, FAILED = 2; /* cairn_commit */
    let stamps = new Map();    /* of the records that the files in memory are, by path */
    const arrived = new Map(); /* read from the store and not yet in memory: bytes, or null if gone */
    let waiting = new Map();   /* the paths that have changed, each with what it held before */
    let sending = new Map();   /* the same, for the transaction in progress */
    const failures = [];
    let lastTicket = 0;
    let settledTicket = 0;
    let ticketAtHold = 0;
    let holds = 0;
    let onRelease = [];
    let database = null;
    let refusal = "";
    let channel = null;
    let tab = 0;
    let hasRead = false;
    let isAttached = false;
    let isSending = false;
    let isReading = false;
    let isStale = false;
    let hasAskedToPersist = false;

    const randomWords = (count) => crypto.getRandomValues(new Uint32Array(count));
    const released = () => new Promise((resolve) => onRelease.push(resolve));

    /* ---- Files in memory ---- */

    const contentOf = (path) => (FS.analyzePath(path).exists ? FS.readFile(path) : null);

    function setContent(path, bytes) {
        try {
            if (FS.analyzePath(path).exists) FS.unlink(path);
            if (!bytes) return;
            FS.mkdirTree(PATH.dirname(path));
            FS.writeFile(path, bytes);
        } catch (problem) {
            /* This build has a folder there, or a file on the way. The record stays for one that has not. */
            if (!problem.errno) throw problem;
        }
    }

    function takeArrivals() {
        arrived.forEach((bytes, path) => setContent(path, bytes));
        arrived.clear();
    }

    /* ---- The database ---- */

    function causeOf(problem) {
        const detail = problem.message ? problem.name + ": " + problem.message : problem.name;
        if (problem.name === "QuotaExceededError") return "the browser's storage is full (" + detail + ")";
        return "the browser refuses to store files (" + detail + ")";
    }

    function connect() {
        return new Promise((resolve, reject) => {
            const request = indexedDB.open(name, 1);
            let isLate = false;
            const timer = setTimeout(() => {
                isLate = true;
                reject(new DOMException("no answer in " + PATIENCE_SECONDS + " seconds", "TimeoutError"));
            }, PATIENCE_SECONDS * 1000);
            request.onupgradeneeded = () => request.result.createObjectStore("files");
            request.onerror = () => reject(request.error);
            request.onsuccess = () => {
                clearTimeout(timer);
                if (database) request.result.close();
                else database = request.result;
                database.onversionchange = database.onclose = () => {
                    disconnect();
                    setTimeout(refresh, CLEARING_SECONDS * 1000);
                };
                resolve();
                if (isLate || isSending) refresh();
            };
        });
    }

    function disconnect() {
        if (database) database.close();
        database = null;
    }

    function transact(mode, work) {
        return new Promise((resolve, reject) => {
            const transaction = database.transaction("files", mode, { "durability": "strict" });
            transaction.oncomplete = resolve;
            transaction.onabort = () => reject(transaction.error || new DOMException("", "AbortError"));
            try {
                work(transaction.objectStore("files"));
            } catch (problem) {
                reject(problem);
                transaction.abort();
            }
        });
    }

    /* ---- From the store to memory ---- */

    async function readChanges() {
        const found = new Map();
        const contents = new Map();
        if (!database) await connect();
        await transact("readonly", (files) => {
            files.getAllKeys().onsuccess = (listed) => {
                for (const key of listed.target.result) {
                    const path = key[0], stamp = key[1];
                    found.set(path, stamp);
                    if (stamps.get(path) === stamp) continue;
                    const request = files.get(key);
                    request.onsuccess = () => contents.set(path, request.result);
                    /* One bad record must not cost the rest. It shows as a damaged file, and is tried again. */
                    request.onerror = (event) => {
                        event.preventDefault();
                        contents.set(path, new Uint8Array());
                        found.set(path, "unread");
                    };
                }
            };
        });
        return { found: found, contents: contents };
    }

    function acceptChanges(changes) {
        for (const path of stamps.keys()) if (!changes.found.has(path)) arrived.set(path, null);
        changes.contents.forEach((bytes, path) => arrived.set(path, bytes));
        stamps = changes.found;
        hasRead = true;
        refusal = "";
        if (isAttached) takeArrivals();
    }

    /* What was read while this tab made a change may be older than it, and is read again after its commit. */
    async function refresh() {
        isStale = true;
        if (isReading) return;
        isReading = true;
        while (isStale && !isSending) {
            isStale = false;
            const ticket = lastTicket;
            try {
                const changes = await readChanges();
                while (holds) await released();
                if (ticket === lastTicket) acceptChanges(changes);
                else isStale = true;
            } catch (problem) {
                if (!hasRead) refusal = causeOf(problem); /* later, a commit finds out for itself */
                disconnect();
            }
        }
        isReading = false;
    }

    /* ---- From memory to the store ---- */

    /* It reads nothing and commits at once, so the browser can usually finish it after the page has gone. */
    async function writeChanges() {
        const written = new Map();
        await transact("readwrite", (files) => {
            for (const path of sending.keys()) {
                const bytes = contentOf(path);
                written.set(path, bytes && randomWords(2).join("-"));
                if (bytes) {
                    files.delete(IDBKeyRange.bound([path], [path, []]));
                    files.put(bytes, [path, written.get(path)]);
                } else if (stamps.has(path)) {
                    files.delete([path, stamps.get(path)]);
                }
            }
            if (files.transaction.commit) files.transaction.commit();
        });
        written.forEach((stamp, path) => (stamp ? stamps.set(path, stamp) : stamps.delete(path)));
    }

    /* Later changes go too, since they may count on these: a file may have been deleted for its copy. */
    function takeBack(problem) {
        for (const changes of [waiting, sending]) changes.forEach((bytes, path) => setContent(path, bytes));
        waiting.clear();
        failures.push({ after: settledTicket, last: lastTicket, cause: causeOf(problem) });
        settledTicket = lastTicket;
    }

    function askBeforeLeaving(event) {
        event.preventDefault();
        event.returnValue = true;
    }

    /* Otherwise the browser may clear the store when its disk runs low. */
    function askToPersist() {
        if (!hasAskedToPersist && navigator.storage && navigator.storage.persist)
            navigator.storage.persist().catch(() => false);
        hasAskedToPersist = true;
    }

    async function sendOnce() {
        try {
            if (!database) await connect();
            while (holds) await released();
            const ticket = lastTicket;
            sending = waiting;
            waiting = new Map();
            await writeChanges();
            settledTicket = ticket;
        } catch (problem) {
            while (holds) await released();
            takeBack(problem);
            disconnect(); /* some browsers lose a connection without a word */
            isStale = true;
            return;
        } finally {
            sending.clear();
        }
        if (channel) channel.postMessage(null);
        askToPersist();
    }

    async function send() {
        if (isSending) return;
        isSending = true;
        await Promise.resolve(); /* until the program has returned to the browser */
        addEventListener("beforeunload", askBeforeLeaving);
        while (waiting.size) await sendOnce();
        removeEventListener("beforeunload", askBeforeLeaving);
        isSending = false;
        if (isStale) refresh();
    }

    /* ---- Starting ---- */

    /* The lowest number that is free, so that a page which is opened again is the device that it was. */
    async function claimTab() {
        const claim = (number) =>
            new Promise((resolve, reject) => {
                const keep = (lock) => {
                    resolve(lock);
                    return lock && new Promise(() => {});
                };
                navigator.locks.request(name + " tab " + number, { "ifAvailable": true }, keep).catch(reject);
            });
        try {
            for (tab = 1; !(await claim(tab)); ) tab++;
        } catch (_noLocks) {
            tab = 1000 + (randomWords(1)[0] % 1000000000);
        }
    }

    if (typeof BroadcastChannel !== "undefined") {
        channel = new BroadcastChannel(name);
        channel.onmessage = refresh;
    }
    for (const waking of ["focus", "pageshow"]) addEventListener(waking, refresh);
    addRunDependency("cairn");
    Promise.all([claimTab(), refresh()]).then(() => removeRunDependency("cairn"));

    /* ---- What C calls ---- */

    return {
        /* Not before, since the files that were packed with the program are put in place after this starts. */
        "attach"() {
            if (typeof FS === "undefined") return 0; /* linked with no file system */
            isAttached = true;
            takeArrivals();
            return tab;
        },
        "move"(fromText, toText, refused) {
            const from = PATH_FS.resolve(UTF8ToString(fromText));
            const to = toText ? PATH_FS.resolve(UTF8ToString(toText)) : null;
            const paths = [stamps, waiting, sending].some((kept) => kept.has(from)) ? [from] : [];
            if (to && !to.startsWith("/tmp/")) paths.push(to);
            if (paths.length && refusal) {
                refresh();
                return refused;
            }
            const before = new Map();
            try {
                for (const path of paths) if (!waiting.has(path)) before.set(path, contentOf(path));
                if (to) FS.rename(from, to);
                else FS.unlink(from);
            } catch (problem) {
                if (!problem.errno) throw problem;
                return problem.errno;
            }
            before.forEach((bytes, path) => waiting.set(path, bytes));
            if (paths.length) {
                lastTicket++;
                send();
            }
            return 0;
        },
        "refusal"(cause, room) {
            return stringToUTF8(refusal, cause, room);
        },
        "hold"() {
            if (holds++ === 0) ticketAtHold = lastTicket;
            return 0;
        },
        "release"() {
            holds--;
            onRelease.forEach((resolve) => resolve());
            onRelease = [];
            return lastTicket === ticketAtHold ? 0 : lastTicket;
        },
        "commit"(cause, room, ticket) {
            const failure = failures.find((range) => range.after < ticket && ticket <= range.last);
            if (!failure) return ticket > settledTicket ? PENDING : DONE;
            stringToUTF8(failure.cause, cause, room);
            return FAILED;
        },
        "lastTicket"() {
            return lastTicket;
        },
    };
})
/* clang-format on */

#pragma clang diagnostic pop

#ifdef __EMSCRIPTEN_PTHREADS__

int crn_call_script(crn_script script, const char *method, intptr_t first, intptr_t second, intptr_t third) {
    return emscripten_sync_run_in_main_runtime_thread_(EM_FUNC_SIG_IIIII, __extension__(void *) script,
                                                       method, first, second, third);
}

#else

int crn_call_script(crn_script script, const char *method, intptr_t first, intptr_t second, intptr_t third) {
    return script(method, first, second, third);
}

#endif

static int call_store(const char *method, intptr_t first, intptr_t second, intptr_t third) {
    return crn_call_script(crn_store_script, method, first, second, third);
}

uint32_t crn_store_attach(void) {
    return (uint32_t)call_store("attach", 0, 0, 0);
}

int crn_store_move(const char *from, const char *to) {
    return call_store("move", (intptr_t)from, (intptr_t)to, CRN_STORE_REFUSED);
}

bool crn_store_check(cairn_error *error) {
    char cause[sizeof error->reason];
    return !call_store("refusal", (intptr_t)cause, sizeof cause, 0) ||
           crn_fail(error, CAIRN_ERROR_IO, "%s", cause);
}

void crn_store_hold(void) {
    (void)call_store("hold", 0, 0, 0);
}

crn_ticket crn_store_release(void) {
    return (crn_ticket)call_store("release", 0, 0, 0);
}

cairn_commit crn_store_commit(crn_ticket ticket, cairn_error *error) {
    char cause[sizeof error->reason];
    const cairn_commit commit =
        (cairn_commit)call_store("commit", (intptr_t)cause, sizeof cause, (intptr_t)ticket);
    if (commit == CAIRN_COMMIT_FAILED)
        crn_error_set(error, CAIRN_ERROR_IO, "%s", cause);
    return commit;
}

crn_ticket crn_store_last_ticket(void) {
    return (crn_ticket)call_store("lastTicket", 0, 0, 0);
}

#endif

cairn_commit cairn_last_commit(cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    return crn_store_check(error) ? crn_store_commit(crn_store_last_ticket(), error) : CAIRN_COMMIT_FAILED;
}
