// Contended cache lines, drawn byte by byte for each thread.
import {group, range} from 'd3-array';
import {choice, code, element, note} from './elements.js';
import {table} from './tables.js';
import {explain, walkByKeys} from './tooltip.js';
import {baseName, commas, counted, place, sum, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */

/** @type {Record<string, string>} */
const VERDICTS = {
    false_sharing: 'The threads use different bytes. Give each its own line.',
    true_sharing: 'The threads share written bytes. Padding will not help: share less, or less often.',
    mixed: 'Some written bytes are shared, and others only lie near them. Move those away.',
    unknown: 'There are too few samples to tell how the line is shared.',
};
const BYTE_KINDS = {read: 'read', write: 'written or locked', 'read write': 'both', unsampled: 'in no sample'};
const MOST_THREADS = 16;

/**
 * @param {Row} line Its `object` is the variables' names or, failing those, the mapping's.
 * @returns {string}
 */
const lineName = line =>
    !line.object ? line.cache_line : /^[/[]/.test(line.object) ? `${baseName(line.object)} ${line.cache_line}` : line.object;
/** @param {string} verdict */
const verdictName = verdict => verdict.replace('_', ' ');

/**
 * How many lines have each verdict.
 * @param {Row[]} lines Of `sharing --per-verdict`.
 * @returns {Map<string, number>}
 */
export const verdictCounts = lines => new Map(lines.map(line => [line.verdict, line.verdict_lines]));

/** @type {(lines: Row[], chosen: string, choose: (verdict: string) => void) => HTMLElement} */
export function verdictChoice(lines, chosen, choose) {
    const counts = verdictCounts(lines);
    const all = [...counts.values()].reduce((a, b) => a + b, 0);
    return element('div', {class: 'controls'}, choice('Verdict', ['all', ...Object.keys(VERDICTS)], chosen, choose,
        name => `${verdictName(name)} (${commas(name === 'all' ? all : counts.get(name) ?? 0)})`));
}

/**
 * A kind that no event sampled is null, and is left out.
 * @param {Row} row
 */
const accessCounts = row => [row.hitm !== null && `${commas(row.hitm)} HITM`,
    row.loads !== null && counted(row.loads, 'load'), row.stores !== null && counted(row.stores, 'store')].filter(Boolean);

/** @type {(offset: number, accesses: Row[]) => HTMLElement} */
function byteCell(offset, accesses) {
    const here = accesses.filter(row => row.line_offset <= offset && offset < row.line_offset + (row.access_size ?? 1));
    const writes = sum(here, 'stores') + sum(here, 'locked');
    const kinds = [offset & 8 && 'odd', sum(here, 'loads') && 'read', writes && 'write'];
    const cell = element('div', {class: ['byte', ...kinds.filter(Boolean)].join(' ')});
    return explain(cell, () => [`byte ${offset}`, here[0]?.data_member, ...here.slice(0, 6).map(row =>
        `${place(row)}: ${accessCounts(row).join(', ')}`)]);
}

/**
 * Labels that each run from their offset to the next one's.
 * @type {(labels: Map<number, unknown>, size: number, kind: string) => HTMLElement[]}
 */
function byteLabels(labels, size, kind) {
    const offsets = [...labels.keys()].sort((a, b) => a - b);
    return offsets.map((offset, index) => explain(element('div',
        {class: `label ${kind}`, style: `grid-column: ${offset + 2} / ${(offsets[index + 1] ?? size) + 2}`},
        visible(labels.get(offset))), () => [String(labels.get(offset))]));
}

/**
 * Where fields share the start of their names, they do without it.
 * @param {Row[]} accesses
 * @returns {Map<number, string>}
 */
function memberLabels(accesses) {
    const named = [...group(accesses.filter(row => row.data_member).sort((a, b) => a.line_offset - b.line_offset),
        row => row.data_member)];
    const start = named[0]?.[0].match(/^[^.[]+(?=[.[])/)?.[0] ?? '';
    const isShared = named.length > 1 && named.every(([member]) =>
        /^[.[]/.test(member.slice(start.length)) && member.startsWith(start));
    return new Map(named.map(([member, [row]]) => [row.line_offset, isShared ? member.slice(start.length) : member]));
}

/**
 * @param {Row[]} accesses Of `sharing --line`, by offset, size, field, thread and code.
 * @param {number} size
 */
export function byteGrid(accesses, size) {
    const all = [...group(accesses, row => row.tid).values()];
    const threads = all.slice(0, MOST_THREADS).sort(([a], [b]) => a.tid - b.tid);
    const ruler = new Map(range(0, size, 8).map(offset => [offset, offset]));
    const members = memberLabels(accesses);
    /** @type {(text: string) => HTMLElement} */
    const rowStart = text => element('div', {class: 'label start'}, visible(text));
    const cells = threads.map(own => range(size).map(offset => byteCell(offset, own)));
    const attributes = {
        class: 'bytes', style: `grid-template-columns: max-content repeat(${size}, minmax(0, 1fr))`, role: 'application',
        'aria-label': 'The bytes that each thread touches. Arrow keys move.',
    };
    const grid = element('div', attributes, rowStart('byte'), byteLabels(ruler, size, ''),
        members.size > 0 && [rowStart('field'), byteLabels(members, size, 'member')],
        threads.map(([{comm, tid}], index) => [rowStart(`${comm ?? 'thread'} ${tid}`), cells[index]]));
    return [walkByKeys(grid, () => cells),
        threads.length < all.length && note(`Only the ${MOST_THREADS} costliest threads are drawn.`)];
}

/**
 * @param {Row} line Of `sharing`.
 * @param {import('./answers.js').Rows} accesses As for byteGrid().
 * @param {number} size
 * @param {import('./tables.js').Linker} linked
 */
export function cacheLine(line, accesses, size, linked) {
    const figures = [`line ${line.cache_line}`, line.pid !== null && `pid ${line.pid}`,
        line.threads && counted(line.threads, 'thread'), ...accessCounts(line)];
    return element('div', {class: 'cache-line', id: `line-${line.cache_line}`},
        element('h3', {}, code(lineName(line)), element('span', {class: `verdict ${line.verdict}`}, verdictName(line.verdict)),
            note(figures.filter(Boolean).join(' · ')), note(line.fix ? `${line.fix}.` : VERDICTS[line.verdict])),
        byteGrid(accesses.rows, size),
        element('details', {}, element('summary', {}, 'Who reads and writes it'), table(accesses, {omitted: ['rank'], linked})));
}

/** @param {Row[]} accesses */
export const byteLegend = accesses => element('div', {class: 'legend'},
    Object.entries(BYTE_KINDS).map(([kind, name]) =>
        element('span', {}, element('i', {class: `swatch ${kind}`}), name)),
    accesses.some(row => !row.access_size) &&
        'Where the hardware does not tell the size of an access, only its first byte is marked.');
