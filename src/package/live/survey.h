/* Finding all the missing content of a package, without making any of its objects. */
#ifndef CRN_LIVE_SURVEY_H
#define CRN_LIVE_SURVEY_H

#include <cairn/content.h>

#include "package/live/restore.h"
#include "package/tree/value.h"

/* Both take a load whose package is open. The list is empty after a failure. */
bool crn_survey_missing(cairn_context *context, const crn_load *load, const crn_plan *plan,
                        cairn_missing_list *list, cairn_error *error);
/* Adds to the error of a load that has failed whatever else would make it fail. What does not fit there goes
 * to the warning callback. */
void crn_add_missing_to_error(cairn_context *context, const crn_load *load, const crn_plan *plan,
                              cairn_error *error);

/* The step of a survey into an array, a list, a grid or a map of the game's. */
typedef struct crn_content_survey crn_content_survey;
void crn_survey_sequence(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                         const crn_value *written);

#endif
