-- The 20 costliest variables of each event, across hosts. `cost` is the sum of latency x period, and `share` is
-- its percentage of the event's cost. A variable is matched by its name and the build id of the code that touched
-- it. Data with no name counts under its mapping, such as [heap].
WITH per_recording AS (
    SELECT recording, event_id, build_id, dso, data_symbol,
        CASE WHEN data_symbol IS NULL THEN data_mapping END AS data_mapping,
        count(*) AS samples, sum(latency * period) AS cost
    FROM mem_samples
    GROUP BY 1, 2, 3, 4, 5, 6
), per_variable AS (
    SELECT e.name AS event, e.period_unit, s.build_id, min(s.dso) AS dso, s.data_symbol, s.data_mapping,
        count(DISTINCT e.host) AS hosts, sum(s.samples) AS samples, sum(CAST(s.cost AS DECIMAL(38, 0))) AS cost
    FROM per_recording s JOIN events e ON e.recording = s.recording AND e.event_id = s.event_id
    GROUP BY e.name, e.period_unit, s.build_id, CASE WHEN s.build_id IS NULL THEN s.dso END, s.data_symbol,
        s.data_mapping
), ranked AS (
    SELECT *, sum(cost) OVER (PARTITION BY event, period_unit) AS event_cost,
        row_number() OVER (
            PARTITION BY event, period_unit
            ORDER BY cost DESC NULLS LAST, samples DESC, build_id NULLS LAST, dso NULLS LAST,
                data_symbol NULLS LAST, data_mapping NULLS LAST) AS place
    FROM per_variable
)
SELECT event, period_unit, place, data_symbol, data_mapping, dso, build_id, hosts, samples, cost,
    round(100 * CAST(cost AS DOUBLE) / nullif(CAST(event_cost AS DOUBLE), 0), 2) AS share
FROM ranked
WHERE place <= 20
ORDER BY event NULLS LAST, period_unit NULLS LAST, place;
