// Values as a person reads them.

/** @typedef {Record<string, any>} Row A row of a report, by the names of its columns. */

/**
 * Spells out control characters, and those that reorder the text around them.
 * @param {unknown} text
 */
export function visible(text) {
    return String(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, character => {
        const point = character.charCodeAt(0);
        if (character === '\n')
            return '\\n';
        return point > 0xff ? `\\u${point.toString(16)}` : `\\x${point.toString(16).padStart(2, '0')}`;
    });
}

/** @param {number} number */
export const commas = number => number.toLocaleString('en-US');
/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => count === 1 ? noun : `${noun}s`;
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${commas(count)} ${plural(count, noun)}`;
const compactFormat = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});
/** @param {number} number */
export const compact = number => compactFormat.format(number).replace('B', 'G');
/** @param {number} number */
export const amount = number => Math.abs(number) < 100000 ? commas(Math.round(number)) : compact(number);
/** @param {number} fraction */
export const percent = fraction => fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${(100 * fraction).toFixed(1)}%`;
/** @param {number} size */
export function bytes(size) {
    const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), 4);
    return `${Number((size / 1024 ** power).toPrecision(3))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}
/** @param {string} path */
export const baseName = path => path.slice(path.lastIndexOf('/') + 1) || path;
/** @type {(rows: Row[], field: string | number) => number} */
export const sum = (rows, field) => rows.reduce((total, row) => total + (row[field] ?? 0), 0);
/** @param {number[]} numbers */
export const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
/** @param {Row} row */
export const place = row => row.file ? `${row.symbol} (${baseName(row.file)}:${row.line})` : String(row.symbol ?? '?');

/**
 * @param {number} number
 * @param {string} unit In the plural, which its first word carries: "cache_misses", "cycles of sampled latency".
 */
export function amountOf(number, unit) {
    const singular = unit.replace(/^(?:(\w+(?:ss|ch))es|(\w+)s)\b/, '$1$2');
    return `${amount(number)} ${Math.round(number) === 1 ? singular : unit}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
    const [size, unit] = Math.abs(milliseconds) >= 1000 ? [1000, 's'] : [1, 'ms'];
    return `${Number((milliseconds / size).toFixed(size === 1 && Math.abs(milliseconds) >= 10 ? 1 : 3))} ${unit}`;
}

/**
 * What a recording's machine was, and when it started.
 * @param {Row} recording
 */
export const machineOf = recording => visible([
    recording.hostname, recording.cpu_desc, recording.nr_cpus && counted(recording.nr_cpus, 'CPU'),
    recording.os_release && `Linux ${recording.os_release}`, recording.started_at?.replace(/T(.*)\..*/, ' $1 UTC'),
].filter(Boolean).join(' · '));
