// The tabs that open one thing: a function, a type or a contended cache line.
import {range} from 'd3-array';
import {noted, rowsOf} from '../components/answers.js';
import {choice, element, note} from '../components/elements.js';
import {byteLegend, cacheLine, verdictChoice} from '../components/lines.js';
import {listing} from '../components/listing.js';
import {table} from '../components/tables.js';
import {counted, sum} from '../components/values.js';
import {RANKED_ROWS, weighedOptions} from './explore.js';
import {menu} from './header.js';
import {layoutPicture} from './layout.js';
import {PARTS, allBut, filtersOf} from './selection.js';
import {go, readState} from './state.js';

/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */
/** @typedef {import('./panel.js').Context} Context */
/** @typedef {import('../components/values.js').Row} Row */

const LONG_FUNCTION = 150;
const AROUND_HEAT = 5;
const LINE_KEYS = 'line_offset,access_size,data_member,tid,symbol,line';

/** @param {Row[]} rows */
function nearHeat(rows) {
    const isNear = rows.map((_, index) =>
        rows.slice(Math.max(0, index - AROUND_HEAT), index + AROUND_HEAT + 1).some(row => row.samples));
    return rows.map((row, index) => ({...row, follows_gap: index > 0 && !isNear[index - 1]})).filter((_, index) => isNear[index]);
}

/**
 * Overloads are one row of Code, and each has a listing of its own.
 * @type {(count: number, rank: string) => import('../components/elements.js').Content}
 */
function namesakes(count, rank) {
    const entries = range(1, count + 1).map(place => /** @type {[string, string]} */ ([`${place}`, `${place} of ${count}`]));
    return count > 1 &&
        element('div', {class: 'controls'}, menu('Function of this name', entries, rank, chosen => go({rank: chosen})));
}

/**
 * It shows the function that a link opened, or else the selected one, or else the costliest.
 * @type {Tab}
 */
export const functionTab = {
    title: 'Function', hasWeight: true,
    get uses() {
        return readState().has('function') ? allBut('code') : PARTS;
    },
    plan(context) {
        const [symbol, dso] = context.state.getAll('function');
        const options = weighedOptions(context, this.uses);
        const title = symbol || context.state.get('code');
        const rank = context.state.get('rank');
        const shown = context.state.get('instructions') ?? 'sampled';
        options.is.push(...symbol ? [`symbol=${symbol}`] : [], ...dso ? [`dso=${dso}`] : []);
        return [{
            id: 'annotation', title: title || 'The costliest function',
            question: {report: 'annotate', options: {...options, rank}},
            draw({rows, styles}, _, answer) {
                const isLong = rows.length > LONG_FUNCTION && rows.some(row => row.samples);
                return [!title && note(`It is ${rows[0].symbol}. In Explore, each row of Code opens its own.`),
                    namesakes(noted(answer, 'several_functions')?.functions ?? 1, rank ?? '1'),
                    isLong && element('div', {class: 'controls'},
                        choice('Instructions', ['sampled', 'all'], shown, instructions => go({instructions}),
                            name => name === 'all' ? `all ${counted(rows.length, 'instruction')}` : 'around the samples')),
                    listing({rows: isLong && shown !== 'all' ? nearHeat(rows) : rows, styles})];
            },
        }];
    },
};

/** @type {(context: Context, type: string) => Plan[]} */
function typePanels({recording}, type) {
    const options = {type, recording: recording.recording_id};
    return [{
        id: 'layout', title: `Layout of ${type}`, ifEmpty: 'There is nothing to draw.',
        question: {report: 'layout', options: {...options, ...filtersOf(allBut('field'))}},
        draw: (data, view) => [layoutPicture(data.rows, recording.cache_line_size ?? 64), table(data, {view, firstRows: 40})],
    }, {
        id: 'advice', title: 'Advice, from all accesses in the selected time', ifEmpty: 'There is none.',
        question: {report: 'layout', options: {...options, advice: true, ...filtersOf(['time'])}},
        draw: ({rows, styles}) => table({rows, styles: {...styles, members: 'prose', change: 'prose', evidence: 'prose'}}),
    }];
}

/** @type {Tab} */
export const typesTab = {
    title: 'Types', uses: allBut('field'),
    plan(context, known) {
        const type = context.state.get('type') ?? rowsOf(known('types')).rows[0]?.data_type;
        return [...type ? typePanels(context, type) : [], {
            id: 'types', title: 'The costliest types', ifEmpty: 'No selected sample has a known type.',
            question: {report: 'layout', options: {
                recording: context.recording.recording_id, ...filtersOf(allBut('field')), limit: RANKED_ROWS,
            }},
            draw: (data, view) =>
                table(data, {view, selection: {has: row => row.data_type === type, toggle: row => go({type: row.data_type})}}),
        }];
    },
};

/** @param {Row} line */
const lineId = line => `${line.cache_line}@${line.pid}`;

/**
 * An address names a shared line in every process, but also other processes' private ones. If those bring in more
 * accesses than the line has, the pid decides.
 * @type {(context: Context, line: Row, any: import('../components/answers.js').Answer | undefined) => Plan}
 */
function linePanel({recording}, line, any) {
    /** @type {(rows: Row[]) => number} */
    const accesses = rows => sum(rows, 'loads') + sum(rows, 'stores');
    const isOfLine = any?.command.includes(`--line ${line.cache_line} `);
    const needsPid = isOfLine && line.pid >= 0 &&
        (any?.command.includes(`--pid ${line.pid} `) || accesses(rowsOf(any).rows) > accesses([line]));
    return {
        id: 'line', title: 'Who touches which bytes',
        question: {report: 'sharing', options: {
            line: line.cache_line, pid: needsPid ? line.pid : null, by: LINE_KEYS,
            recording: recording.recording_id, ...filtersOf(['time']),
        }},
        draw: data => [byteLegend(data.rows), cacheLine(line, data, recording.cache_line_size ?? 64)],
    };
}

/**
 * A verdict needs all accesses to a line, so only the time narrows it.
 * @type {Tab}
 */
export const sharingTab = {
    title: 'Sharing', uses: ['time'],
    plan(context, known) {
        const verdict = context.state.get('verdict') ?? 'all';
        const lines = rowsOf(known('lines')).rows.filter(row => verdict === 'all' || row.verdict === verdict);
        const line = lines.find(row => lineId(row) === context.state.get('line')) ?? lines[0];
        const selection = {
            has: (/** @type {Row} */ row) => lineId(row) === lineId(line),
            toggle: (/** @type {Row} */ row) => go({line: lineId(row)}),
        };
        return [{
            id: 'lines', title: 'Contended cache lines', ifEmpty: 'No cache line is contended.',
            question: {report: 'sharing', options: {
                'per-verdict': true, recording: context.recording.recording_id, ...filtersOf(['time']), limit: RANKED_ROWS,
            }},
            draw: ({rows, styles, names = []}, view) => [
                verdictChoice(rows, verdict, chosen => go({verdict: chosen, line: null})),
                !line ? element('p', {class: 'empty'}, 'No line has this verdict.')
                    : table({rows: lines, styles, names: [...new Set(['cache_line', ...names])]},
                        {view, selection, omitted: ['recording_id', 'fix', 'verdict_lines']})],
        }, ...line ? [linePanel(context, line, known('line'))] : []];
    },
};
