/*
 * SQLite's usual locks belong to the process, which loses them all when it closes any descriptor of the file.
 * The search for binaries opens files that a recording or --binaries names, and one may be the database.
 * Another command would then take a running import for a killed one, and roll it back.
 */
#pragma once

/* Makes SQLite's locks belong to its own descriptor. Other programs see them as usual. */
void use_descriptor_locks(void);
