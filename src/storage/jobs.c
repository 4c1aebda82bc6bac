#include "storage/jobs.h"

#include "base/error.h"
#include "base/file.h"
#include "storage/metadata.h"

/* ---- Writing ---- */

/* A copy or a renamed autosave is the player's own, and so is a save that merely has such a name. */
static bool is_rotated(const cairn_slot *slot) {
    return slot->is_autosave &&
           strcmp(slot->name, crn_autosave_name(slot->timestamp, slot->sequence).text) == 0;
}

static void remove_old_autosaves(const crn_folder *folder, const cairn_slot_list *earlier,
                                 cairn_error *error) {
    int32_t wanted = folder->settings->options.max_autosaves - 1;
    for (size_t i = 0; i < earlier->count; i++) {
        const cairn_slot *slot = earlier->slots[i];
        crn_slot_name name;
        if (is_rotated(slot) && wanted-- <= 0 && crn_slot_name_of(&name, slot->name, error))
            (void)crn_remove_slot(folder, &name, error);
    }
}

static bool place_save(crn_job *job, const crn_folder *folder, const cairn_slot_list *earlier) {
    cairn_slot placed = *job->file.info;
    placed.sequence = earlier->count ? earlier->slots[0]->sequence : 0;
    do {
        placed.sequence += placed.sequence < UINT64_MAX;
        if (placed.is_autosave)
            job->slot = crn_autosave_name(placed.timestamp, placed.sequence);
        /* The name can be taken by a file whose sequence could not be read. */
    } while (placed.is_autosave && placed.sequence < UINT64_MAX &&
             crn_files_of_slot(folder, &job->slot).count);
    const crn_path path = crn_slot_path(job->settings, &job->slot);
    placed.name = job->slot.text;
    placed.path = path.text;
    cairn_slot *info = crn_slot_copy(&job->settings->host.allocator, &placed, &job->error);
    if (!info)
        return false;
    cairn_slot_free(job->file.info);
    job->file.info = info;
    return crn_metadata_capture(folder->context, job->file.image, info, &job->error);
}

/* The sync and the tidying are still to come when the last byte is written. */
static void report_writing(void *worker, double fraction) {
    crn_worker_set_progress(worker, 0.1 + 0.8 * fraction);
}

static void replace_slot(crn_job *job, const crn_folder *folder, const cairn_slot_list *earlier,
                         crn_worker *worker) {
    crn_backups backups = {.folder = folder, .slot = job->slot, .good_files = job->good_files};
    if (!crn_backups_make(&backups, &job->error))
        return;
    cairn_save_options options = crn_write_options(job->settings);
    options.progress = report_writing;
    options.user = worker;
    if (cairn_image_write_file(job->file.image, job->file.info->path, &options, &job->error)) {
        if (crn_backups_trim(&backups, &job->warning) && job->file.info->is_autosave)
            remove_old_autosaves(folder, earlier, &job->warning);
    } else if (job->error.code != CAIRN_ERROR_NOT_DURABLE) {
        crn_backups_undo(&backups);
    }
}

void crn_write_job(void *argument, crn_worker *worker) {
    crn_job *job = argument;
    crn_folder folder;
    cairn_slot_list earlier = {0};
    if (crn_folder_open(&folder, job->settings, CRN_FOLDER_SAVE, &job->error) &&
        crn_list_slots(&folder, &earlier, &job->error) && place_save(job, &folder, &earlier))
        replace_slot(job, &folder, &earlier, worker);
    cairn_slot_list_free(&earlier);
    crn_folder_close(&folder);
    cairn_image_destroy(job->file.image); /* here, since freeing a large one takes time */
    job->file.image = NULL;
}

/* ---- Reading ---- */

/* A file layer over the host's that reads in pieces and reports how far it has come. */
typedef struct metered_files {
    const cairn_files *inner;
    crn_worker *worker;
    uint64_t size;
    uint64_t done;
} metered_files;

static int metered_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    const cairn_files *inner = ((metered_files *)user)->inner;
    return inner->open(inner->user, path, mode, file);
}

static int metered_size(void *user, cairn_file *file, uint64_t *size) {
    metered_files *meter = user;
    const int problem = meter->inner->size(meter->inner->user, file, &meter->size);
    *size = meter->size;
    return problem;
}

static int metered_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    metered_files *meter = user;
    const size_t piece = (size_t)1 << 20;
    const int problem =
        meter->inner->read(meter->inner->user, file, bytes, size < piece ? size : piece, moved);
    meter->done += *moved;
    crn_worker_set_progress(meter->worker,
                            0.5 * (double)meter->done / (double)meter->size); /* then decoding */
    return problem;
}

static int metered_close(void *user, cairn_file *file) {
    const cairn_files *inner = ((metered_files *)user)->inner;
    return inner->close(inner->user, file);
}

void crn_read_job(void *argument, crn_worker *worker) {
    crn_job *job = argument;
    metered_files meter = {.inner = &job->settings->host.files, .worker = worker};
    crn_host host = job->settings->host;
    host.files = (cairn_files){.open = metered_open,
                               .size = metered_size,
                               .read = metered_read,
                               .close = metered_close,
                               .user = &meter};
    const crn_path path = crn_slot_path(job->settings, &job->slot);
    crn_read_request request = {.place = {.name = job->slot.text, .path = path.text},
                                .options = {.refuse_edited = true}};
    cairn_error ignored;
    crn_folder folder;
    crn_blob *blob = NULL;
    if (crn_folder_open(&folder, job->settings, CRN_FOLDER_READ_ONE, crn_error_clear(&ignored)))
        blob = crn_file_read(&host, path.text, UINT64_MAX, &request.bytes, &ignored);
    if (blob && crn_read_slot_file(&folder, &request, &job->file, &ignored) && !job->file.info->ancestry[0])
        crn_opened_close(&job->file);
    crn_blob_release(blob);
    crn_folder_close(&folder);
}
