/* Writes one package as JSON. Its records have been checked, so nothing here looks for malformed ones. */
#ifndef CRN_JSON_PRINTER_H
#define CRN_JSON_PRINTER_H

#include "base/file.h"
#include "package/image/package.h"
#include "package/json/baseline.h"
#include "package/json/builtins.h"
#include "package/json/emitter.h"

typedef struct crn_json_place {
    size_t offset;      /* of the object's record */
    uint32_t owner;     /* the object nearest a root that holds a ref to it, or CRN_NONE */
    uint8_t references; /* 0, 1, or 2 for more */
    uint8_t level;      /* how many objects it is written inside */
    bool queued;
    bool written;
    bool nameless; /* written as a bare JSON value, with no "$id" */
} crn_json_place;

typedef struct crn_json_printer {
    crn_emitter *emitter;
    crn_output *output;
    cairn_error *error;
    crn_package package;
    crn_json_builtins builtins;
    crn_json_place *places;
    crn_buffer queue;    /* uint32_t: every object, nearest to a root first */
    crn_buffer nameless; /* uint32_t: in the order written */
    crn_buffer explicit; /* const char *: a stack of properties that are written but equal their baselines */
    uint32_t current;    /* the object being written, or CRN_NONE */
    bool in_defaults;
    uint64_t implied_left; /* bounds what omitted values add to the output */
    uint64_t work_left;
    uint64_t flushed;
} crn_json_printer;

/* Follow it with crn_json_printer_close whatever happens. */
bool crn_json_printer_open(crn_json_printer *printer, const crn_host *host, crn_span bytes,
                           crn_emitter *emitter, crn_output *output, cairn_error *error);
void crn_json_printer_close(crn_json_printer *printer);

/* Enforces the limits and passes finished text on to the file. */
bool crn_json_printer_proceed(crn_json_printer *printer, uint64_t work);
/* Fails if the output is plain JSON, which cannot hold `what`. */
bool crn_json_printer_allow(crn_json_printer *printer, const char *what);

/* print_objects.c */
bool crn_json_print_root(crn_json_printer *printer, const crn_root *root);
bool crn_json_print_ref(crn_json_printer *printer, crn_kind kind, crn_ref ref);
bool crn_json_print_dynamic(crn_json_printer *printer, crn_dynamic value);
/* Writes the members "objects", "dynamic" and "serials", once the roots are written. */
bool crn_json_print_other_objects(crn_json_printer *printer);

/* print_values.c */
bool crn_json_print_value(crn_json_printer *printer, crn_reader *reader, const crn_shape *shape,
                          crn_json_baseline baseline);
/* Into an open JSON object. A NULL reader stands for a struct that is omitted. */
bool crn_json_print_fields(crn_json_printer *printer, crn_reader *reader, const crn_type *type,
                           crn_json_baseline baseline);
/* As an object whose keys are indices. */
bool crn_json_print_entries(crn_json_printer *printer, crn_reader *reader, const crn_shape *element);

/* print_grid.c */
bool crn_json_print_grid(crn_json_printer *printer, crn_reader *reader, const crn_shape *element);

/* print_schema.c: the members "enums" and "types". */
bool crn_json_print_schema(crn_json_printer *printer);

#endif
