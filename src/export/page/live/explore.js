// The views that filter each other. Each heeds every selection but its own, so that it can be changed.
import {tickStep} from 'd3-array';
import {rowsOf} from '../components/answers.js';
import {histogram, timeline} from '../components/charts.js';
import {element} from '../components/elements.js';
import {FlameGraph} from '../components/flame.js';
import {table} from '../components/tables.js';
import {follow, treeOf} from '../components/tree.js';
import {sum} from '../components/values.js';
import {NO_FUNCTION, linked} from './links.js';
import {hasMoreRows} from './panel.js';
import {weightName} from './recordings.js';
import {KEYS, PARTS, allBut, rangeSelection, rowSelection, weighedOptions} from './selection.js';
import {go, redraw} from './state.js';

/** @typedef {import('./panel.js').Plan} Plan */
/** @typedef {import('./panel.js').Context} Context */

const TIME_BARS = 100;
export const RANKED_ROWS = 200;
/** @type {Record<string, string>} */
const TITLES = {code: 'Code', field: 'Fields', level: 'Memory levels', site: 'Allocation sites'};

/** @type {(context: Context) => Plan} */
function overTime(context) {
    const length = Math.round(context.recording.seconds * 1e9);
    const step = Math.max(1000, tickStep(0, length || 1, TIME_BARS));
    const bucket = step % 1e6 ? `${step / 1e3}us` : `${step / 1e6}ms`;
    const axis = {step, first: 0, count: Math.floor(length / step) + 1};
    return {
        id: 'timeline', title: context.profile.isOfTime ? 'Over time' : `Over time, by ${context.weight}`,
        isHalf: context.profile.timed.includes(context.event ?? ''),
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

/** @type {(context: Context, part: string, isHalf: boolean) => Plan} */
function ranked(context, part, isHalf) {
    const labels = {self: weightName(context.profile, context.weight), self_share: 'share', total_share: 'with callees'};
    const omitted = ['total', 'data_type', part === 'code' ? '' : 'total_share', context.weight === 'samples' ? 'self' : ''];
    // No selection or weight can change a panel that is empty for the whole recording, so that one is asked only once.
    const isLacking = context.profile.lacking.includes(part);
    const options = isLacking ? weighedOptions({...context, weight: 'samples'}, []) : weighedOptions(context, allBut(part));
    return {
        id: part, title: TITLES[part], isHalf, isCut: hasMoreRows,
        question: {report: 'top', options: {by: KEYS[part].join(), ...options, limit: RANKED_ROWS}},
        ifEmpty: isLacking ? 'The recording has none.' : undefined,
        draw(data, view) {
            const hasOneBinary = data.rows.every(row => row.dso === data.rows[0].dso);
            if (!view.isArranged && data.rows.every(row => row[KEYS[part][0]] === null))
                return !isLacking && element('p', {class: 'empty'}, 'No selected sample has one.');
            return table(data, {
                labels, view, linked, firstRows: 8, selection: rowSelection(part),
                omitted: hasOneBinary ? [...omitted, 'dso'] : omitted,
            });
        },
    };
}

/** @type {(context: Context, styles: Record<string, string>) => import('../components/flame.js').FlameOptions} */
export const flameOptions = ({profile, weight}, styles) =>
    ({weight: weightName(profile, weight), unit: styles.total === 'duration' ? 'nanoseconds' : undefined, linked});

/**
 * Its own selection is its zoom, which brings finer frames and leaves the shares as they are. Where the whole tree is at
 * hand and has the frames above, it is quicker to ask only about the samples below.
 * @type {(context: Context) => Plan}
 */
function flames(context) {
    const [options, path] = [weighedOptions(context, allBut('path')), context.state.getAll('path')];
    const search = context.state.get('flame-search')?.trim() ?? '';
    /** @type {(more: import('./api.js').Options) => import('./api.js').Question} */
    const tree = more => ({report: 'stacks', options: {...options, 'min-share': 0.1, 'with-dso': true, ...more}});
    const whole = rowsOf(path.length ? context.answered(tree({})) : undefined).rows;
    const root = whole.length > 0 && treeOf(whole);
    const isKnown = root && follow(root, path).depth === path.length;
    /** @type {(row: import('../components/values.js').Row) => import('../components/values.js').Row} */
    const asInWhole = row => {
        const {total, self} = isKnown && row.depth < path.length ? follow(root, path.slice(0, row.depth)) : row;
        return {...row, total, self};
    };
    return {
        id: 'flame', title: 'Call stacks', question: tree(!path.length ? {} : isKnown ? {'call-path': path} : {zoom: path}),
        also: search ? {found: {report: 'top', options: {...options, by: 'event', search}}} : {},
        draw: ({rows, styles}, view, _, {found}) => rows[0].samples > 0 && [
            rows.length <= path.length && element('p', {class: 'empty'}, 'No selected sample has the stack that is zoomed to.'),
            new FlameGraph(treeOf(rows.map(asInWhole)), Object.assign(view, {path}), {
                ...flameOptions(context, styles),
                found: found && !found.error ? {search, total: sum(rowsOf(found).rows, 'self')} : undefined,
                onZoom: zoomed => go({path: zoomed, ...NO_FUNCTION}), onSearch: redraw,
            }).node],
    };
}

/** @type {import('./panel.js').Tab} */
export const explore = {
    title: 'Explore', uses: PARTS, hasWeight: true, treeOfSelection: context => flames(context).question,
    plan(context) {
        const {profile, recording} = context;
        const ofData = !profile.ofMemory.includes(context.event ?? '') ? []
            : ['field', ...profile.hasLevels ? ['level'] : [], ...profile.lacking.includes('site') ? [] : ['site']];
        return [
            ...recording.seconds !== null ? [overTime(context)] : [],
            ...profile.timed.includes(context.event ?? '') ? [byLatency(context)] : [],
            ranked(context, 'code', ofData.length % 2 === 1), ...ofData.map(part => ranked(context, part, true)),
            flames(context),
        ];
    },
};
