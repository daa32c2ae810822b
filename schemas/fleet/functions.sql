-- The 20 costliest functions of each event, across hosts. `share` is the percentage of the event's period.
-- Code is matched by build id and symbol. Failing a build id the path serves, and failing a symbol the offset.
WITH per_recording AS (
    SELECT recording, event_id, build_id, dso, symbol, CASE WHEN symbol IS NULL THEN dso_offset END AS dso_offset,
        count(*) AS samples, sum(period) AS period
    FROM samples
    GROUP BY 1, 2, 3, 4, 5, 6
), per_function AS (
    SELECT e.name AS event, e.period_unit, s.build_id, min(s.dso) AS dso, s.symbol, s.dso_offset,
        count(DISTINCT e.host) AS hosts, sum(s.samples) AS samples, sum(CAST(s.period AS DECIMAL(38, 0))) AS period
    FROM per_recording s JOIN events e ON e.recording = s.recording AND e.event_id = s.event_id
    GROUP BY e.name, e.period_unit, s.build_id, CASE WHEN s.build_id IS NULL THEN s.dso END, s.symbol, s.dso_offset
), ranked AS (
    SELECT *, sum(period) OVER (PARTITION BY event, period_unit) AS event_period,
        row_number() OVER (
            PARTITION BY event, period_unit
            ORDER BY period DESC NULLS LAST, build_id NULLS LAST, dso NULLS LAST, symbol NULLS LAST,
                dso_offset NULLS LAST) AS place
    FROM per_function
)
SELECT event, period_unit, place, symbol, dso_offset, dso, build_id, hosts, samples, period,
    round(100 * CAST(period AS DOUBLE) / nullif(CAST(event_period AS DOUBLE), 0), 2) AS share
FROM ranked
WHERE place <= 20
ORDER BY event NULLS LAST, period_unit NULLS LAST, place;
