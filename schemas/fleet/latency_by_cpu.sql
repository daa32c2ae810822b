-- Load latency in core cycles, by CPU model and by the level that served the load. Percentiles are exact and
-- nearest-rank, as in `perfdb mem`. Events and latency thresholds stay apart, since each samples different loads.
WITH per_recording AS (
    SELECT recording, event_id, level, remote, latency, count(*) AS samples
    FROM mem_samples
    WHERE op = 'load' AND latency IS NOT NULL
    GROUP BY 1, 2, 3, 4, 5
), histogram AS (
    SELECT r.host, r.cpu_desc, e.name AS event, e.ldlat, s.level, s.remote, s.latency, sum(s.samples) AS samples
    FROM per_recording s
    JOIN events e ON e.recording = s.recording AND e.event_id = s.event_id
    JOIN recordings r ON r.recording = s.recording
    GROUP BY 1, 2, 3, 4, 5, 6, 7
), cumulative AS (
    SELECT *, sum(samples) OVER (PARTITION BY cpu_desc, event, ldlat, level, remote ORDER BY latency) AS up_to_here,
        sum(samples) OVER (PARTITION BY cpu_desc, event, ldlat, level, remote) AS total
    FROM histogram
)
SELECT cpu_desc, event, ldlat, level, remote, count(DISTINCT host) AS hosts, sum(samples) AS samples,
    round(CAST(sum(latency * samples) AS DOUBLE) / sum(samples), 2) AS mean,
    min(CASE WHEN 100 * up_to_here >= 50 * total THEN latency END) AS p50,
    min(CASE WHEN 100 * up_to_here >= 90 * total THEN latency END) AS p90,
    min(CASE WHEN 100 * up_to_here >= 99 * total THEN latency END) AS p99,
    max(latency) AS max
FROM cumulative
GROUP BY cpu_desc, event, ldlat, level, remote
ORDER BY cpu_desc NULLS LAST, event NULLS LAST, ldlat NULLS LAST, level NULLS LAST, remote NULLS LAST;
