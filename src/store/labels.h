/* The labels of recordings, such as build=main, by which several runs are picked at once. */
#pragma once

#include "model/recording.h"
#include "store/database.h"

/* Splits KEY=VALUE, and drops the spaces around each. Fails unless there are both. */
bool parse_label(struct span text, struct span *key, struct span *value);
/* Replaces the value that the recording has for that key. */
MUST_USE struct error *set_label(struct database *database, uint32_t recording_id, struct span key,
                                 struct span value);
/* For a recording that takes another's place, and has no labels yet. */
MUST_USE struct error *copy_labels(struct database *database, uint32_t from_recording, uint32_t to_recording);
/* `labels` is KEY=VALUE, or several with commas between them, of which it must have all. */
MUST_USE struct error *has_labels(struct database *database, uint32_t recording_id, const char *labels,
                                  bool *has);
/* Adds the labels of a recording in that form. */
MUST_USE struct error *list_labels(struct database *database, uint32_t recording_id, struct text *list);
