-- Hosts on which a function takes far more of its binary's period than it does on the median host with that build.
-- Listed are excesses of 5 percentage points or more, that are also 4 standard errors of the host's sampling.
-- A host needs 100 samples in a build to count, and a build needs 3 such hosts.
WITH per_function AS (
    SELECT host, event, build_id, symbol, min(dso) AS dso, count(*) AS samples,
        sum(CAST(period AS DOUBLE)) AS period, sum(CAST(period AS DOUBLE) * period) AS squares
    FROM samples
    WHERE build_id IS NOT NULL
    GROUP BY 1, 2, 3, 4
), per_build AS (
    -- Samples of unequal periods tell as much as a smaller number of equal ones.
    SELECT host, event, build_id, sum(period) AS period, sum(period) * sum(period) / sum(squares) AS effective_samples
    FROM per_function
    GROUP BY 1, 2, 3
    HAVING sum(samples) >= 100 AND sum(period) > 0 AND count(symbol) > 0
), seen AS (
    SELECT f.host, f.event, f.build_id, f.symbol, f.dso, f.samples, f.period / b.period AS share, b.effective_samples
    FROM per_function f JOIN per_build b ON b.host = f.host AND b.event = f.event AND b.build_id = f.build_id
    WHERE f.symbol IS NOT NULL
), usual AS (
    -- A host that ran the build and never the function has a share of 0.
    SELECT f.event, f.build_id, f.symbol, count(*) AS hosts, median(coalesce(s.share, 0)) AS share
    FROM (SELECT DISTINCT event, build_id, symbol FROM seen WHERE share >= 0.05) f
    JOIN per_build b ON b.event = f.event AND b.build_id = f.build_id
    LEFT JOIN seen s ON s.host = b.host AND s.event = f.event AND s.build_id = f.build_id AND s.symbol = f.symbol
    GROUP BY 1, 2, 3
)
SELECT s.host, s.event, s.symbol, s.dso, s.build_id, s.samples, u.hosts, round(100 * s.share, 2) AS share,
    round(100 * u.share, 2) AS median_share, round(100 * (s.share - u.share), 2) AS excess
FROM seen s JOIN usual u ON u.event = s.event AND u.build_id = s.build_id AND u.symbol = s.symbol
WHERE u.hosts >= 3 AND s.share - u.share >= 0.05
    AND power(s.share - u.share, 2) * s.effective_samples >= 16 * u.share * (1 - u.share)
ORDER BY excess DESC, s.host, s.event, s.build_id, s.symbol;
