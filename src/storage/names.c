#include "storage/names.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/system.h"
#include "base/text.h"
#include "storage/ancestry.h"

#define PATH_SEPARATORS "/\\"
#define WINDOWS_FORBIDS "<>:\"|?*"

/* Windows takes these for devices in any letter case and with any extension. */
static bool is_device(crn_span name) {
    const uint8_t *dot = memchr(name.data, '.', name.size);
    crn_span stem = {name.data, dot ? (size_t)(dot - name.data) : name.size};
    while (stem.size && stem.data[stem.size - 1] == ' ')
        stem.size--;
    const char *devices = "CON PRN AUX NUL CONIN$ CONOUT$";
    for (crn_span device; crn_next_word(&devices, &device);)
        if (crn_equal_folded(stem, device))
            return true;
    if (stem.size < 4)
        return false;
    const crn_span port = {stem.data, 3};
    const char *digits_and_superscripts = "0 1 2 3 4 5 6 7 8 9 \xC2\xB9 \xC2\xB2 \xC2\xB3";
    return (crn_equal_folded(port, crn_span_of("COM")) || crn_equal_folded(port, crn_span_of("LPT"))) &&
           crn_has_word(digits_and_superscripts, (crn_span){stem.data + 3, stem.size - 3});
}

const char *crn_name_fault(crn_span name) {
    if (!name.size)
        return "is empty";
    if (name.size >= CAIRN_SLOT_NAME_SIZE)
        return "is longer than 127 bytes";
    for (size_t i = 0, length; i < name.size; i += length) {
        length = crn_printable_length((crn_span){name.data + i, name.size - i});
        if (!length)
            return "has a control character or is not UTF-8";
        if (strchr(PATH_SEPARATORS, name.data[i]))
            return "has a path separator";
        if (strchr(WINDOWS_FORBIDS, name.data[i]))
            return "has one of the characters <>:\"|?*, which Windows forbids";
    }
    if (strchr(". ", name.data[0]) || strchr(". ", name.data[name.size - 1]))
        return "starts or ends with a dot or a space";
    return is_device(name) ? "is reserved on Windows" : NULL;
}

static bool check_name(const char *what, crn_span name, cairn_error *error) {
    const char *fault = crn_name_fault(name);
    return !fault || crn_fail(error, CAIRN_ERROR_ARGUMENT, "the %s \"%.*s\" %s", what, CRN_SHOW(name), fault);
}

bool crn_slot_name_of(crn_slot_name *name, const char *given, cairn_error *error) {
    const crn_span text = crn_span_of(given ? given : CAIRN_QUICKSAVE);
    crn_copy_printable(name->text, sizeof name->text, text);
    return check_name("slot name", text, error);
}

crn_slot_name crn_autosave_name(const char *timestamp, uint64_t sequence, const char *device) {
    char digits[sizeof "YYYYMMDDHHMMSS"] = "00000000000000";
    for (size_t filled = 0; *timestamp && digits[filled]; timestamp++)
        if (crn_is_digit((uint8_t)*timestamp))
            digits[filled++] = *timestamp;
    char ending[sizeof "_ffff"] = "";
    if (device)
        (void)snprintf(ending, sizeof ending, "_%04x", (unsigned)crn_device_hash(device));
    crn_slot_name name;
    (void)snprintf(name.text, sizeof name.text, CRN_AUTOSAVE_PREFIX "%.8s_%s_%" PRIu64 "%s", digits,
                   digits + 8, sequence, ending);
    return name;
}

bool crn_is_rotated(const cairn_slot *slot) {
    return slot->is_autosave &&
           (strcmp(slot->name, crn_autosave_name(slot->timestamp, slot->sequence, NULL).text) == 0 ||
            strcmp(slot->name, crn_autosave_name(slot->timestamp, slot->sequence, slot->device).text) == 0);
}

/* Copies whole characters while they fit, with an underscore for each that a name cannot have. */
static size_t copy_allowed_characters(char name[CAIRN_SLOT_NAME_SIZE], crn_span text) {
    size_t used = 0;
    for (size_t at = 0; at < text.size;) {
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        const bool is_allowed = length && !strchr(PATH_SEPARATORS WINDOWS_FORBIDS, text.data[at]);
        const crn_span character = is_allowed ? (crn_span){text.data + at, length} : crn_span_of("_");
        if (used + character.size >= CAIRN_SLOT_NAME_SIZE)
            break;
        memcpy(name + used, character.data, character.size);
        used += character.size;
        at += character.size;
    }
    return used;
}

void cairn_slot_name_from_text(char name[CAIRN_SLOT_NAME_SIZE], const char *text) {
    char made[1 + CAIRN_SLOT_NAME_SIZE] = "_"; /* apart, since `text` may be `name` */
    crn_span given = crn_span_of(text + strspn(text, ". \t\r\n"));
    while (given.size && strchr(". \t\r\n", given.data[given.size - 1]))
        given.size--;
    size_t size = copy_allowed_characters(made + 1, given);
    while (size && strchr(". ", made[size])) /* where a long text was cut */
        size--;
    const bool needs_prefix = !size || is_device((crn_span){(const uint8_t *)made + 1, size});
    size = needs_prefix ? copy_allowed_characters(name, (crn_span){(const uint8_t *)made, size + 1})
                        : copy_allowed_characters(name, (crn_span){(const uint8_t *)made + 1, size});
    while (strchr(". ", name[size - 1])) /* or cut again, for the prefix */
        size--;
    name[size] = '\0';
}

bool cairn_slot_generate_name(char name[CAIRN_SLOT_NAME_SIZE], cairn_error *error) {
    cairn_error spare;
    uint8_t bytes[16];
    if (!crn_random_bytes(bytes, sizeof bytes, crn_error_begin(error, &spare)))
        return false;
    /* The version and variant bits of a random UUID. */
    bytes[6] = (uint8_t)((bytes[6] & 0x0F) | 0x40);
    bytes[8] = (uint8_t)((bytes[8] & 0x3F) | 0x80);
    for (size_t i = 0, used = 0; i < sizeof bytes; i++) {
        const char *dash = i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "";
        used += (size_t)snprintf(name + used, CAIRN_SLOT_NAME_SIZE - used, "%s%02x", dash, bytes[i]);
    }
    return true;
}

bool cairn_user_save_path(const char *game, char path[CAIRN_PATH_SIZE], cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (!check_name("game's name", crn_span_of(game), error))
        return false;
    if (!crn_user_data_folder(path, CAIRN_PATH_SIZE - strlen(game) - sizeof "//saves"))
        return crn_fail(
            error, CAIRN_ERROR_NOT_FOUND,
            "the user has no data folder: HOME, or APPDATA on Windows, is not set or is too long");
    const size_t used = strlen(path);
    (void)snprintf(path + used, CAIRN_PATH_SIZE - used, "/%s/saves", game);
    return true;
}
