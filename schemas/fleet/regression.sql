-- How each function's percentage of its binary's period changed between two builds, worst first. Shares are
-- compared because the builds ran on different numbers of hosts. `significant` is 1 beyond 4 standard errors of
-- the sampling. Unnamed code is the row with a NULL symbol. First name the builds:
--     CREATE OR REPLACE TEMPORARY VIEW builds AS SELECT 'ab12...' AS old_build_id, 'cd34...' AS new_build_id;
WITH per_function AS (
    SELECT event, symbol, build_id = new_build_id AS is_new, count(*) AS samples,
        sum(CAST(period AS DOUBLE)) AS period, sum(CAST(period AS DOUBLE) * period) AS squares
    FROM samples CROSS JOIN builds
    WHERE build_id IN (old_build_id, new_build_id)
    GROUP BY 1, 2, 3
), per_build AS (
    -- Samples of unequal periods tell as much as a smaller number of equal ones.
    SELECT event, is_new, sum(period) AS period, sum(period) * sum(period) / sum(squares) AS effective_samples
    FROM per_function
    GROUP BY 1, 2
    HAVING sum(period) > 0
), compared AS (
    SELECT f.event, f.symbol,
        sum(CASE WHEN f.is_new THEN 0 ELSE f.samples END) AS old_samples,
        sum(CASE WHEN f.is_new THEN f.samples ELSE 0 END) AS new_samples,
        sum(CASE WHEN f.is_new THEN 0 ELSE f.period / o.period END) AS old_share,
        sum(CASE WHEN f.is_new THEN f.period / n.period ELSE 0 END) AS new_share,
        sum(f.period / (o.period + n.period)) AS pooled_share,
        min(1 / o.effective_samples + 1 / n.effective_samples) AS noise
    FROM per_function f
    JOIN per_build o ON o.event = f.event AND NOT o.is_new
    JOIN per_build n ON n.event = f.event AND n.is_new
    GROUP BY 1, 2
)
SELECT event, symbol, old_samples, new_samples, round(100 * old_share, 2) AS old_share,
    round(100 * new_share, 2) AS new_share, round(100 * (new_share - old_share), 2) AS delta,
    CASE WHEN pooled_share < 1 AND power(new_share - old_share, 2) > 16 * pooled_share * (1 - pooled_share) * noise
        THEN 1 ELSE 0 END AS significant
FROM compared
ORDER BY delta DESC, event, symbol NULLS LAST;
