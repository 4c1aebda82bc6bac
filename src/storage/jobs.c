#include "storage/jobs.h"

#include "base/error.h"
#include "base/file.h"
#include "storage/aliases.h"
#include "storage/autosaves.h"
#include "storage/listing.h"
#include "storage/metadata.h"

/* ---- Writing ---- */

static uint64_t highest_sequence_in(const crn_job *job, const cairn_slot_list *earlier) {
    uint64_t highest = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        const cairn_slot *slot = earlier->slots[i];
        /* A file that cannot be read just now may be the newest. */
        const bool is_known = slot->is_readable && !slot->is_backup;
        if (!is_known && job->history->highest_sequence > highest)
            highest = job->history->highest_sequence;
        highest = slot->sequence > highest ? slot->sequence : highest;
        for (size_t side = 0; side < slot->conflict_count; side++)
            highest = slot->conflicts[side]->sequence > highest ? slot->conflicts[side]->sequence : highest;
    }
    return highest;
}

static bool place_save(crn_job *job, const crn_slot_name *asked, const crn_folder *folder,
                       const cairn_slot_list *earlier) {
    cairn_slot placed = *job->file.info;
    placed.sequence = highest_sequence_in(job, earlier);
    do {
        placed.sequence += placed.sequence < UINT64_MAX;
        if (placed.is_autosave)
            job->slot = crn_autosave_name(placed.timestamp, placed.sequence,
                                          job->history->is_synced ? placed.device : NULL);
        /* The name can be taken by a file whose sequence could not be read. */
    } while (placed.is_autosave && placed.sequence < UINT64_MAX &&
             crn_files_of_slot(folder, &job->slot).count);
    const crn_path path = crn_slot_path(job->settings, &job->slot);
    placed.name = placed.is_autosave ? job->slot.text : asked->text;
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

static bool is_in_place(const crn_job *job) {
    return job->error.code == CAIRN_OK || job->error.code == CAIRN_ERROR_NOT_DURABLE;
}

/* The copy is written from memory, since by then a sync may have replaced the slot. */
static void write_slot_and_copy(crn_job *job, const cairn_save_options *options) {
    const crn_host *host = &job->settings->host;
    const cairn_slot *info = job->file.info;
    cairn_buffer saved;
    if (!cairn_image_write_memory(job->file.image, &saved, options, &job->error))
        return;
    const crn_span bytes = {saved.data, saved.size};
    const crn_slot_file copy = crn_copy_of_save(&job->slot, crn_tip_of(info->ancestry));
    (void)crn_write_file(host, info->path, bytes, info->path, &job->error);
    if (is_in_place(job))
        (void)crn_write_file(host, crn_path_of(job->settings, &copy).text, bytes, info->path, &job->warning);
    cairn_buffer_free(&saved);
}

static void write_slot(crn_job *job, crn_worker *worker) {
    cairn_save_options options = crn_write_options(job->settings);
    options.game_version = job->file.info->game_version;
    options.progress = report_writing;
    options.user = worker;
    if (job->history->is_synced && !job->file.info->is_autosave) /* whose own name no other save has */
        write_slot_and_copy(job, &options);
    else
        (void)cairn_image_write_file(job->file.image, job->file.info->path, &options, &job->error);
}

static void replace_slot(crn_job *job, const crn_folder *folder, const cairn_slot_list *earlier,
                         crn_worker *worker) {
    const cairn_slot *save = job->file.info;
    crn_backups backups = {.examiner = {folder, job->file.image, &job->history->verdicts},
                           .history = job->history,
                           .slot = job->slot,
                           .save = save,
                           .listed = crn_listed_slot(earlier, job->slot.text),
                           .deletes_nothing = job->is_rewrite};
    if (!crn_backups_make(&backups, &job->error))
        return;
    write_slot(job, worker);
    if (!is_in_place(job)) {
        crn_backups_undo(&backups);
        return;
    }
    job->history->highest_sequence = save->sequence;
    if (strcmp(job->history->passed_over.text, job->slot.text) == 0)
        job->history->passed_over = (crn_slot_name){""};
    if (job->error.code != CAIRN_OK || job->warning.code != CAIRN_OK)
        return;
    crn_backups_trim(&backups, &job->warning);
    if (save->is_autosave && !job->is_rewrite)
        crn_rotate_autosaves(&backups.examiner, save, earlier, &job->warning);
}

static bool may_have_conflicts(const crn_job *job, const cairn_slot_list *earlier) {
    for (size_t i = 0; i < earlier->count; i++) {
        const cairn_slot *slot = earlier->slots[i];
        if (!slot->is_from_this_device || slot->is_settled || slot->conflict_count)
            return true;
    }
    return job->history->is_synced;
}

void crn_note_conflicts(crn_job *job) {
    crn_folder folder;
    cairn_error ignored;
    if (crn_folder_open(&folder, job->settings, CRN_FOLDER_READ, crn_error_clear(&ignored))) {
        crn_resolve_name(&folder, &job->slot);
        (void)crn_find_conflicts(&folder, &job->slot, job->file.info, &ignored);
    }
    crn_folder_close(&folder);
    job->knows_conflicts = true;
}

static void write_into(crn_job *job, crn_folder *folder, crn_worker *worker) {
    const crn_slot_name asked = job->slot;
    cairn_slot_list earlier;
    crn_resolve_name(folder, &job->slot);
    if (!crn_list_slots(folder, &(crn_list_request){.skips_plain_json = true}, &earlier, &job->error))
        return;
    job->history->is_synced |= crn_is_shared(folder, &earlier);
    if (place_save(job, &asked, folder, &earlier))
        replace_slot(job, folder, &earlier, worker);
    if (is_in_place(job) && may_have_conflicts(job, &earlier))
        crn_note_conflicts(job);
    cairn_slot_list_free(&earlier);
}

void crn_write_job(void *argument, crn_worker *worker) {
    crn_job *job = argument;
    crn_folder folder;
    if (crn_folder_open(&folder, job->settings, CRN_FOLDER_SAVE, &job->error))
        write_into(job, &folder, worker);
    crn_folder_close(&folder);
    job->ticket = folder.ticket;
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

static void metered_wait(void *user, uint32_t milliseconds) {
    const cairn_files *inner = ((metered_files *)user)->inner;
    if (inner->wait)
        inner->wait(inner->user, milliseconds);
}

void crn_read_job(void *argument, crn_worker *worker) {
    crn_job *job = argument;
    metered_files meter = {.inner = &job->settings->host.files, .worker = worker};
    crn_host host = job->settings->host;
    host.files = (cairn_files){.open = metered_open,
                               .size = metered_size,
                               .read = metered_read,
                               .close = metered_close,
                               .wait = metered_wait,
                               .user = &meter};
    const crn_path path = crn_slot_path(job->settings, &job->slot);
    crn_read_request request = {.place = {.name = job->slot.text, .path = path.text}, .refuse_edited = true};
    cairn_error problem;
    crn_folder folder;
    crn_blob *blob = NULL;
    if (crn_folder_open(&folder, job->settings, CRN_FOLDER_READ_ONE, crn_error_clear(&problem)))
        blob = crn_file_read(&host, path.text, UINT64_MAX, &request.bytes, &problem);
    if (blob && crn_read_slot_file(&folder, &request, &job->file, &problem) && !job->file.info->ancestry[0])
        crn_opened_close(&job->file);
    if (problem.code == CAIRN_ERROR_IO && crn_means_try_later(problem.code, problem.reason))
        job->error = problem; /* or the game's thread would wait for it all over again */
    crn_blob_release(blob);
    crn_folder_close(&folder);
    if (job->file.info)
        crn_note_conflicts(job);
}
