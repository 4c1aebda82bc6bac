/* Giving the player a file to download, and asking for one. */
#include "base/browser.h"

#ifdef __EMSCRIPTEN__

#include <emscripten/em_js.h>
#include <emscripten/em_macros.h>

#ifdef EM_JS_DEPS
EM_JS_DEPS(crn_transfer, "$FS,$UTF8ToString,$stringToUTF8")
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wextra-semi"

/* clang-format off */
EM_JS(int, crn_transfer_script, (const char *method, intptr_t first, intptr_t second, intptr_t third), {
    if (typeof document === "undefined") return 0;
    return crnTransfer[UTF8ToString(method)](first >>> 0, second >>> 0, third >>> 0);
}
var crnTransfer = crnStartTransfer();

function crnStartTransfer() {
    const DOWNLOAD_SECONDS = 60;
    const chosen = [];
    let input = null; /* some browsers forget a dialog whose element nothing refers to */
    let folder = "";
    let taken = "";

    function read(file) {
        file.arrayBuffer().then(
            (buffer) => chosen.push({ name: file.name, bytes: new Uint8Array(buffer), cause: "" }),
            (problem) => chosen.push({ name: file.name, bytes: null, cause: String(problem) }),
        );
    }

    return {
        "download"(name, bytes, size) {
            const link = document.createElement("a");
            const content = new Blob([HEAPU8.slice(bytes, bytes + size)], { type: "application/octet-stream" });
            link.href = URL.createObjectURL(content);
            link.download = UTF8ToString(name);
            link.click();
            setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_SECONDS * 1000);
            return 1;
        },
        /* It filters by no ending, since phones then offer no file of a type that they do not know. */
        "ask"(folderText) {
            folder = UTF8ToString(folderText);
            input = document.createElement("input");
            input.type = "file";
            input.multiple = true;
            input.onchange = (event) => Array.from(event.target.files).forEach(read);
            input.click();
            return 1;
        },
        "take"(path, cause, room) {
            if (taken) FS.unlink(taken);
            taken = "";
            const file = chosen.shift();
            if (!file) return 0;
            stringToUTF8(folder + file.name, path, room);
            stringToUTF8(file.cause, cause, room);
            if (file.bytes) {
                taken = UTF8ToString(path);
                FS.mkdirTree(folder);
                FS.writeFile(taken, file.bytes);
            }
            return 1;
        },
    };
})
/* clang-format on */

#pragma clang diagnostic pop

bool crn_offer_download(const char *name, crn_span bytes) {
    return crn_call_script(crn_transfer_script, "download", (intptr_t)name, (intptr_t)bytes.data,
                           (intptr_t)bytes.size);
}

bool crn_ask_for_upload(void) {
    return crn_call_script(crn_transfer_script, "ask", (intptr_t)CRN_UPLOAD_FOLDER, 0, 0);
}

bool crn_take_upload(char path[CRN_UPLOAD_PATH_SIZE], cairn_error *error) {
    char cause[CRN_UPLOAD_PATH_SIZE];
    if (!crn_call_script(crn_transfer_script, "take", (intptr_t)path, (intptr_t)cause, CRN_UPLOAD_PATH_SIZE))
        return false;
    if (cause[0])
        crn_error_set(error, CAIRN_ERROR_IO, "the browser cannot read it (%s)", cause);
    return true;
}

#endif
