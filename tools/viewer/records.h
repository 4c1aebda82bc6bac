/* How the bridge answers the page: with records, each a JavaScript object that is built a member at a time.
 */
#ifndef VIEWER_RECORDS_H
#define VIEWER_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts a record in the list of that name; see Answer in page/library.ts. */
void begin_record(const char *list);

/* NULL becomes null. */
void put_text(const char *member, const char *text);
void put_number(const char *member, double number);
void put_flag(const char *member, bool flag);
void put_bytes(const char *member, const void *bytes, size_t size);
void put_texts(const char *member, const char *const *texts, size_t count);

#endif
