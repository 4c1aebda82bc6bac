/* The results as Markdown tables, ready for docs/performance.md, or as CSV. */
#include <stdio.h>

#include "bench.h"

bool prints_csv;

/* The first column of CSV. */
static char table_name[64];

void print_heading(const char *name, const char *about) {
    if (prints_csv && !table_name[0])
        puts("table,row,save_ms,load_ms,free_ms,bytes");
    (void)snprintf(table_name, sizeof table_name, "%s", name);
    if (!prints_csv)
        printf("\n### %s: %s\n\n| | Save, ms | Load, ms | Free, ms | kB |\n|---|--:|--:|--:|--:|\n", name,
               about);
}

/* With at least three significant digits, or none for what was not measured. */
static void print_cell(double value) {
    int decimals = 0;
    double scaled = value;
    for (; scaled > 0 && scaled < 100; decimals++)
        scaled *= 10;
    if (value > 0)
        printf(" %.*f |", decimals, value);
    else
        printf(" |");
}

void print_row(const char *name, Result result) {
    if (prints_csv) {
        printf("%s,\"%s\",%.6f,%.6f,%.6f,%zu", table_name, name, result.save_ms, result.load_ms,
               result.free_ms, result.bytes);
    } else {
        printf("| %s |", name);
        print_cell(result.save_ms);
        print_cell(result.load_ms);
        print_cell(result.free_ms);
        print_cell((double)result.bytes / 1000);
    }
    printf("\n");
    (void)fflush(stdout);
}

Multiples divide(Result result, Result unit) {
    return (Multiples){result.save_ms / unit.save_ms, result.load_ms / unit.load_ms,
                       result.free_ms / unit.free_ms, (double)result.bytes / (double)unit.bytes};
}

void print_multiples_heading(const char *title) {
    printf("\n### %s\n\n| Workload | Save | Load | Free | Bytes |\n|---|--:|--:|--:|--:|\n", title);
}

void print_multiples_row(const char *name, Multiples multiples) {
    printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", name, multiples.save, multiples.load, multiples.free,
           multiples.bytes);
}
