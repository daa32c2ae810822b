// What is selected in each view, as filters of the command line and as buttons that drop it.
import {rowsOf} from '../components/answers.js';
import {element} from '../components/elements.js';
import {latencyName} from '../components/plot.js';
import {baseName, commas, counted, duration, percent, sum, visible} from '../components/values.js';
import {NO_FUNCTION} from './links.js';
import {weightName} from './recordings.js';
import {go, readState} from './state.js';

/** @typedef {import('./panel.js').Context} Context */

/**
 * The keys of each table. In the URL a part has one value for each, and an empty one stands for NULL.
 * @type {Record<string, string[]>}
 */
export const KEYS = {
    level: ['served_by'], code: ['symbol', 'dso'], binary: ['dso'], field: ['data_field', 'data_type'], site: ['alloc_site'],
    struct: ['data_type'], address: ['cache_line'],
};
export const PARTS = ['time', 'latency', ...Object.keys(KEYS), 'under', 'path'];
export const NOTHING = Object.fromEntries(PARTS.map(part => [part, null]));

/**
 * @param {string} part "time", in nanoseconds, or "latency".
 * @returns {import('../components/charts.js').RangeSelection}
 */
export function rangeSelection(part) {
    const found = readState().get(part)?.match(/^(\d+)-(\d+)$/);
    return {
        range: found ? [Number(found[1]), Number(found[2]) + 1] : null,
        select: range => go({[part]: range && `${range[0]}-${range[1] - 1}`}),
    };
}

/**
 * @param {string} part
 * @returns {import('../components/tables.js').TableOptions['selection']}
 */
export function rowSelection(part) {
    const chosen = readState().getAll(part);
    /** @type {(row: import('../components/values.js').Row) => string[]} */
    const valuesOf = row => KEYS[part].map(key => row[key] ?? '');
    /** @type {(row: import('../components/values.js').Row) => boolean} */
    const has = row => chosen.length > 0 && chosen.every((value, index) => value === valuesOf(row)[index]);
    return {has, toggle: row => go({[part]: has(row) ? null : valuesOf(row), ...part === 'code' && NO_FUNCTION})};
}

/**
 * @param {string[]} parts Those that count.
 * @returns {{time?: string, filter: string[], is: string[], frame?: string, 'call-path': string[]}}
 */
export function filtersOf(parts) {
    /** @type {(part: string) => string[]} */
    const given = part => parts.includes(part) ? readState().getAll(part) : [];
    return {
        time: given('time')[0]?.replace(/^(\d+)-(\d+)$/, '$1ns,$2ns'),
        filter: given('latency').map(range => `latency=${range}`),
        is: Object.entries(KEYS).flatMap(([part, keys]) => given(part).map((value, index) => `${keys[index]}=${value}`)),
        frame: given('under')[0],
        'call-path': given('path'),
    };
}

/**
 * @param {Context} context
 * @param {string[]} parts Those of the selection that count.
 */
export const weighedOptions = ({recording, event, weight}, parts) =>
    ({recording: recording.recording_id, event, weight, ...filtersOf(parts)});

/**
 * The sums of all samples, and of the selected ones. Where a call tree is asked anyway, its zoomed frame has the latter.
 * @type {(context: Context, tab: import('./panel.js').Tab) => import('./api.js').Question[]}
 */
export function amountQuestions(context, {uses, treeOfSelection}) {
    /** @type {(parts: string[]) => import('./api.js').Question} */
    const sums = parts => ({report: 'top', options: {by: 'event', ...weighedOptions(context, parts)}});
    const isSelected = uses.some(part => context.state.has(part));
    return isSelected ? [sums([]), treeOfSelection?.(context) ?? sums(uses)] : treeOfSelection ? [sums([])] : [];
}

/** @type {(context: Context, answers: (import('../components/answers.js').Answer | undefined)[]) => string} */
export function describeAmount({profile, weight, state}, answers) {
    if (answers.length < 2 || answers.some(answer => !answer || answer.error))
        return '';
    const [all, {rows, names}] = [rowsOf(answers[0]).rows, rowsOf(answers[1])];
    const [selected, measure] = names.includes('depth')
        ? [rows.filter(row => row.depth === state.getAll('path').length), 'total'] : [rows, 'self'];
    return `${commas(sum(selected, 'samples'))} of ${counted(sum(all, 'samples'), 'sample')}, ` +
        `${percent(sum(selected, measure) / sum(all, 'self') || 0)} of the ${weightName(profile, weight)}`;
}

/** @param {string} own */
export const allBut = own => PARTS.filter(part => part !== own);

/** @type {(part: string, values: string[]) => string} */
function describe(part, values) {
    const {range} = rangeSelection(part);
    if (part === 'time' && range)
        return `${duration(range[0] / 1e6)} to ${duration(range[1] / 1e6)}`;
    if (part === 'latency' && range)
        return latencyName(range[0], range[1] - 1);
    if (part === 'path')
        return (values.length > 2 ? ['…', ...values.slice(-2)] : values).join(' › ');
    return (part === 'binary' ? baseName(values[0]) : values[0]) || (values[1] ? baseName(values[1]) : 'unknown');
}

/**
 * @param {string[]} used The parts that the present tab heeds.
 * @returns {import('../components/elements.js').Content}
 */
export function selectionButtons(used) {
    const state = readState();
    const buttons = PARTS.filter(part => state.has(part)).map(part => element('button',
        {class: used.includes(part) ? 'chip' : 'chip unused', 'data-key': 'drop', onclick: () => go({[part]: null})},
        element('span', {}, `${part}: ${visible(describe(part, state.getAll(part)))}`),
        !used.includes(part) && '(not applied here)', '×'));
    return buttons.length ? [buttons, element('button', {'data-key': 'drop', onclick: () => go(NOTHING)}, 'Clear all')]
        : element('span', {class: 'hint', tabindex: -1, 'data-key': 'drop'},
            'Nothing is selected. In Explore, drag over a chart, or click a row or a frame.');
}
