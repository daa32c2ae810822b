// Values as a person reads them.

// Spells out control characters, and those that reorder the text around them.
function visible(text) {
    return String(text).replace(/[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, character => {
        const point = character.charCodeAt(0);
        if (character === '\n')
            return '\\n';
        return point > 0xff ? `\\u${point.toString(16)}` : `\\x${point.toString(16).padStart(2, '0')}`;
    });
}

const commas = number => number.toLocaleString('en-US');
const plural = (count, noun) => count === 1 ? noun : `${noun}s`;
const counted = (count, noun) => `${commas(count)} ${plural(count, noun)}`;
const compactFormat = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});
const compact = number => compactFormat.format(number).replace('B', 'G');
const amount = number => Math.abs(number) < 100000 ? commas(Math.round(number)) : compact(number);
const percent = fraction => fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${(100 * fraction).toFixed(1)}%`;
const baseName = path => path.slice(path.lastIndexOf('/') + 1) || path;
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);

// A unit comes in the plural, which its first word carries: "cache_misses", "cycles of sampled latency".
function amountOf(number, unit) {
    const singular = unit.replace(/^(?:(\w+(?:ss|ch))es|(\w+)s)\b/, '$1$2');
    return `${amount(number)} ${Math.round(number) === 1 ? singular : unit}`;
}

function duration(milliseconds) {
    const [size, unit] = milliseconds >= 1000 ? [1000, 's'] : [1, 'ms'];
    return `${Number((milliseconds / size).toFixed(milliseconds < 1000 && milliseconds >= 10 ? 1 : 3))} ${unit}`;
}

function groupBy(rows, keyOf) {
    const groups = new Map();
    for (const row of rows) {
        const key = keyOf(row);
        if (!groups.has(key))
            groups.set(key, []);
        groups.get(key).push(row);
    }
    return groups;
}

// From the core outwards, and from cool to hot.
const LEVEL_COLOURS = new Map([
    ['L0', '#a6cee3'], ['L1', '#4c8fdd'], ['LFB', '#46bccb'], ['L2', '#55b36a'], ['L2_MHB', '#a3cf62'],
    ['L3', '#efc142'], ['L4', '#d1a05a'], ['MSC', '#b08968'], ['CACHE', '#8f9fd1'], ['RAM', '#e8643f'],
    ['PMEM', '#c2549d'], ['CXL', '#9467d6'], ['IO', '#7d6b5d'], ['UNCACHED', '#5c6470'],
]);

function levelName(row) {
    if (!row.level)
        return row.missed_level ? `missed ${row.missed_level}` : 'unknown';
    const level = row.level === 'CACHE' ? 'cache' : row.level;
    return row.remote ? `remote ${level}` : level;
}

function levelColour(row) {
    if (row.remote)
        return row.level === 'RAM' ? '#a61e3c' : '#7a3fa0';
    return LEVEL_COLOURS.get(row.level) ?? (row.missed_level ? '#7f8898' : '#b4bbc7');
}

function levelRank(row) {
    const rank = [...LEVEL_COLOURS.keys()].indexOf(row.level);
    return rank < 0 ? Infinity : rank + (row.remote ? LEVEL_COLOURS.size : 0);
}
