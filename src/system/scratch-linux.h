/* What Tenure keeps in a temporary folder, and the removal of what a killed process left there. */
#pragma once

/* Makes a folder in `parent` that only we can enter, and that no sweep touches while we live.
 * Returns its path, or NULL with errno set. */
const char *tn_scratch_make_folder(const char *parent);
/* Removes it, with its files, given that path or a copy. */
void tn_scratch_remove_folder(const char *path);

enum { TN_SCRATCH_COPY_LIFE_S = 240 };

/* Removes from a folder, and closes it: scratch folders whose maker is gone, control sockets whose
 * process is gone, and copies of the library past that age. `folder` may be -1. */
void tn_scratch_sweep(int folder);
void tn_scratch_sweep_path(const char *path);
