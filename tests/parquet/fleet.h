/*
 * A generated fleet, with answers planted for the fleet queries to find:
 *
 * - find_session() is the costliest function, and `sessions` the costliest variable.
 * - Every other group of hosts runs a new build, in which parse_request() takes twice the samples.
 * - Host 3 spends a third of its time in spin_wait().
 */
#pragma once

#include <stddef.h>

/* What a host records: its number modulo HOST_KINDS. */
enum host_kind { HOST_CALL_STACKS, HOST_PEBS, HOST_IBS_OP, HOST_LBR, HOST_IBS_FETCH, HOST_KINDS };

/* The same arguments give the same samples. */
void generate_host(const char *path, unsigned number, size_t samples);
