/* The printer's output: failures, flushing and lines. */
#include "package/text/printer.h"

#include "base/error.h"

bool crn_printer_check(crn_printer *printer) {
    if (printer->out->failed || printer->path.failed)
        return crn_fail_memory(printer->error);
    if (printer->in.failed)
        return crn_fail(printer->error, CAIRN_ERROR_DAMAGED, "its record is malformed");
    return printer->error->code == CAIRN_OK;
}

void crn_print_new_line(crn_printer *printer) {
    crn_printer_pace(printer);
    uint8_t *room = crn_extend(printer->out, 1 + (size_t)printer->indent);
    if (!room)
        return;
    *room = '\n';
    memset(room + 1, ' ', printer->indent);
}

void crn_printer_flush(crn_printer *printer) {
    if (printer->error->code == CAIRN_OK && crn_output_flush(printer->sink, printer->error))
        return;
    crn_reader_fail(&printer->in);
    printer->sink->flushed = printer->out->size;
}

void crn_print_hash(crn_buffer *out, uint64_t hash) {
    uint8_t *room = crn_extend(out, 16);
    for (unsigned i = 0; room && i < 16; i++)
        room[i] = (uint8_t) "0123456789abcdef"[hash >> (60 - 4 * i) & 15];
}
