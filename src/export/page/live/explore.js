// The views that filter each other. Each heeds every selection but its own, so that it can be changed.
import {tickStep} from 'd3-array';
import {histogram, timeline} from '../components/charts.js';
import {element} from '../components/elements.js';
import {FlameGraph} from '../components/flame.js';
import {table} from '../components/tables.js';
import {treeOf} from '../components/tree.js';
import {visible} from '../components/values.js';
import {KEYS, PARTS, allBut, filtersOf, rangeSelection, rowSelection} from './selection.js';
import {go, link} from './state.js';

/** @typedef {import('./panel.js').Plan} Plan */
/** @typedef {import('./panel.js').Context} Context */
/** @typedef {import('../components/values.js').Row} Row */

const TIME_BARS = 100;
export const RANKED_ROWS = 200;

/**
 * @param {Context} context
 * @param {string[]} parts Those of the selection that count.
 */
export const weighedOptions = ({recording, event, weight}, parts) =>
    ({recording: recording.recording_id, event, weight, ...filtersOf(parts)});

/** @type {(words: string, name: string, changes: import('./state.js').Changes) => HTMLElement} */
const linkOfRow = (words, name, changes) =>
    link(changes, {'aria-label': `${words} ${visible(name)}`, 'data-key': `${words} ${name}`}, words);

/** @type {(context: Context) => Plan} */
function overTime(context) {
    const length = Math.round(context.recording.seconds * 1e9);
    const step = Math.max(1000, tickStep(0, length || 1, TIME_BARS));
    const bucket = step % 1e6 ? `${step / 1e3}us` : `${step / 1e6}ms`;
    const axis = {step, first: 0, count: Math.floor(length / step) + 1};
    return {
        id: 'timeline', title: `Over time, by ${context.weight}`, isHalf: context.profile.timed.includes(context.event ?? ''),
        question: {report: 'top', options: {by: 'seconds', bucket, ...weighedOptions(context, allBut('time'))}},
        draw: data => timeline(data, context.weight, axis, rangeSelection('time')),
    };
}

/** @type {(context: Context) => Plan} */
function byLatency(context) {
    return {
        id: 'histogram', title: `Latency in cycles, by ${context.weight}`, isHalf: true,
        question: {report: 'top', options: {
            by: 'latency_bucket,served_by', ...weighedOptions(context, allBut('latency')),
            filter: ['cost', 'latency'].includes(context.weight) ? [] : ['latency=1-'],
        }},
        draw: ({rows}) => histogram(rows, context.weight, rangeSelection('latency'), context.profile.buckets),
    };
}

/**
 * @param {Context} context
 * @param {string} part
 * @param {string} title
 * @param {import('../components/tables.js').TableOptions['action']} [action]
 * @returns {Plan}
 */
function ranked(context, part, title, action) {
    const labels = {self: context.weight, self_share: 'share'};
    const omitted = ['total', 'total_share', 'data_type', ...context.weight === 'samples' ? ['self'] : []];
    // No selection or weight can change a panel that is empty for the whole recording, so that one is asked only once.
    const isLacking = context.profile.lacking.includes(part);
    const options = isLacking ? weighedOptions({...context, weight: 'samples'}, []) : weighedOptions(context, allBut(part));
    return {
        id: part, title, isHalf: context.profile.ofMemory.includes(context.event ?? ''),
        question: {report: 'top', options: {by: KEYS[part].join(), ...options, limit: RANKED_ROWS}},
        ifEmpty: isLacking ? 'The recording has none.' : undefined,
        draw({rows, styles}, view) {
            const sampled = rows.filter(row => row.samples); // a function that only calls has nothing to select
            const hasOneBinary = rows.every(row => row.dso === rows[0].dso);
            if (sampled.every(row => row[KEYS[part][0]] === null))
                return !isLacking && element('p', {class: 'empty'}, 'No selected sample has one.');
            return table({rows: sampled, styles}, {
                labels, view, omitted: hasOneBinary ? [...omitted, 'dso'] : omitted, action, selection: rowSelection(part),
                firstRows: 8,
            });
        },
    };
}

/**
 * It heeds its own selection too, since that is its zoom.
 * @type {(context: Context) => Plan}
 */
const flames = context => ({
    id: 'flame', title: 'Call stacks',
    question: {report: 'stacks', options: {...weighedOptions(context, PARTS), 'min-share': 0.1}},
    draw: ({rows, styles}, view) => rows[0].samples > 0 && new FlameGraph(treeOf(rows),
        {weight: context.weight, unit: styles.total === 'duration' ? 'nanoseconds' : undefined},
        Object.assign(view, {path: context.state.getAll('path')}), path => go({path})).node,
});

/** @param {Row} row */
const openFunction = row =>
    row.symbol && linkOfRow('annotate', row.symbol, {tab: 'function', function: [row.symbol, row.dso ?? '']});
/** @param {Row} row A number, or an array of them, has no member and so no layout. */
const openType = row => row.data_type && row.data_field?.includes('.') &&
    linkOfRow('layout', row.data_type, {tab: 'types', type: row.data_type});

/** @type {import('./panel.js').Tab} */
export const explore = {
    title: 'Explore', uses: PARTS, hasWeight: true,
    plan(context) {
        const {profile, recording} = context;
        const ofMemory = profile.ofMemory.includes(context.event ?? '');
        return [
            ...recording.seconds !== null ? [overTime(context)] : [],
            ...profile.timed.includes(context.event ?? '') ? [byLatency(context)] : [],
            ranked(context, 'code', 'Code', openFunction),
            ...ofMemory ? [ranked(context, 'field', 'Fields', openType),
                ...profile.isInferred ? [] : [ranked(context, 'level', 'Memory levels')],
                ranked(context, 'site', 'Allocation sites')] : [],
            flames(context),
        ];
    },
};
