// The timeline and the latency histogram, from the rows of `top`.
import {group, range} from 'd3-array';
import {barChart} from './bars.js';
import {element, legend} from './elements.js';
import {levelColour, levelRank} from './levels.js';
import {bucketsAround, latencyMarks, latencyName, nextBucket, timeMarks} from './plot.js';
import {commas, compact, counted, duration, percent} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {[number, number] | null} Range From its start up to, but without, its end. */
/** @typedef {{range: Range, select: (range: Range) => void}} RangeSelection */

/**
 * Turns a selection of values into one of bars.
 * @param {RangeSelection | undefined} selection
 * @param {number[]} borders Where each bar starts, and the last one ends.
 * @returns {import('./bars.js').BarSelection | undefined}
 */
function ofBars(selection, borders) {
    if (!selection)
        return undefined;
    const [from, to] = selection.range ?? [0, 0];
    const first = borders.slice(1).findIndex(end => end > from);
    const end = borders.slice(0, -1).filter(start => start < to).length;
    return {
        span: first >= 0 && first < end ? [first, end] : null,
        select: span => selection.select(span && [borders[span[0]], borders[span[1]]]),
    };
}

/** @type {(row: Row, weight: string) => string} */
const figures = (row, weight) =>
    `${counted(row.samples, 'sample')}, ${weight === 'samples' ? '' : `${weight} ${commas(row.self)}, `}` +
    percent(row.self_share ?? 0);

/**
 * @param {import('./answers.js').Rows} data Of `top --by seconds`.
 * @param {string} weight
 * @param {{step: number, first: number, count: number}} axis `step` is in nanoseconds, and the others count steps.
 * @param {RangeSelection} [selection] In nanoseconds.
 */
export function timeline({rows, styles}, weight, {step, first, count}, selection) {
    const bySlot = new Map(rows.filter(row => row.seconds !== null).map(row => [Math.round(row.seconds * 1e9 / step), row]));
    const bars = range(first, first + count).map(slot => {
        const row = bySlot.get(slot) ?? {samples: 0, self: 0};
        return {
            parts: [{value: row.self, colour: 'var(--read)'}],
            lines: () => [`${duration(step / 1e6)} from ${duration(slot * step / 1e6)}`, figures(row, weight)],
        };
    });
    return barChart({
        label: `${weight} over time`, bars,
        format: styles.self === 'duration' ? nanoseconds => duration(nanoseconds / 1e6) : compact,
        marks: width => timeMarks(first * step / 1e6, step / 1e6, count, width),
        selection: ofBars(selection, range(first, first + count + 1).map(slot => slot * step)),
    });
}

/**
 * @param {Row[]} rows Of `top --by latency_bucket,served_by`, for the samples that have a latency. There is one.
 * @param {string} weight
 * @param {RangeSelection} [selection] In cycles.
 * @param {number[]} [covered] Buckets that it is to show even if they are empty, so that its axis stays still.
 */
export function histogram(rows, weight, selection, covered = []) {
    const sorted = [...rows].sort((a, b) => levelRank(a.served_by) - levelRank(b.served_by));
    const byBucket = group(sorted, row => row.latency_bucket);
    const buckets = bucketsAround([...byBucket.keys(), ...covered]);
    const bars = buckets.map(from => {
        const parts = byBucket.get(from) ?? [];
        return {
            parts: parts.map(row => ({value: row.self_share ?? 0, colour: levelColour(row.served_by)})),
            lines: () => [latencyName(from), ...parts.map(row => `${row.served_by ?? 'unknown'}: ${figures(row, weight)}`)],
        };
    });
    const picture = barChart({
        label: `${weight} by latency`, bars, format: share => `${Number((100 * share).toFixed(1))}%`,
        marks: width => latencyMarks(buckets, width / 36),
        selection: ofBars(selection, [...buckets, nextBucket(buckets[buckets.length - 1])]),
    });
    const levels = [...new Set(sorted.map(row => row.served_by))];
    return element('div', {}, picture, legend(levels.map(name => [name ?? 'unknown', levelColour(name)])));
}
