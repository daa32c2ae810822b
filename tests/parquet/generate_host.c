/* Writes one recording of the generated fleet, for the checks against DuckDB and Spark. */
#include <stdio.h>

#include "base/parse.h"
#include "parquet/fleet.h"

int main(int count, char **words)
{
    uint64_t host;
    uint64_t samples;
    if (count != 4 || !parse_unsigned(span_of(words[2]), &host) ||
        !parse_unsigned(span_of(words[3]), &samples)) {
        fputs("usage: generate-host FILE HOST_NUMBER SAMPLES\n", stderr);
        return 2;
    }
    generate_host(words[1], (unsigned)host, samples);
    return 0;
}
