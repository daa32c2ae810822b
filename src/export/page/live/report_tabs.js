// The tabs that show a report as a table: memory, branches and IBS.
import {element} from '../components/elements.js';
import {table} from '../components/tables.js';
import {RANKED_ROWS} from './explore.js';
import {menu} from './header.js';
import {linked} from './links.js';
import {hasMoreRows} from './panel.js';
import {PARTS, filtersOf} from './selection.js';
import {freshView, go} from './state.js';

/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */

const OF_CODE = ['time', 'code', 'binary', 'under', 'path'];

/**
 * A report with a menu for its --by.
 * @param {import('./panel.js').Context} context
 * @param {{id: string, title: string, report: string, keys: string[], options: import('./api.js').Options}} what
 * @returns {Plan}
 */
export function grouped({state}, {id, title, report, keys, options}) {
    const by = keys.find(key => key === state.get(`${id}-by`)) ?? keys[0];
    return {
        id, title, isCut: hasMoreRows, ifEmpty: 'The selected samples give no row.',
        question: {report, options: {...options, by: by === 'data_field' ? 'data_field,data_type' : by, limit: RANKED_ROWS}},
        controls: element('div', {class: 'controls'},
            menu('By', keys.map(key => [key, key]), by, key => go({[`${id}-by`]: key, ...freshView(id)}))),
        draw: (data, view) => table(data, {view, linked, firstRows: 25,
            omitted: ['latency_sum', 'cycles_sum', 'from_dso', 'to_dso']}),
    };
}

/**
 * Without the keys that no sample of the recording has.
 * @type {(profile: import('./recordings.js').Profile, keys: string[]) => string[]}
 */
export const keysWithValues = (profile, keys) => keys.filter(key => !{
    served_by: !profile.hasLevels, tlb: !profile.hasLevels, access_pattern: !profile.isInferred,
    data_field: profile.lacking.includes('field'), alloc_site: profile.lacking.includes('site'),
}[key]);

/** @type {Tab} */
export const memoryTab = {
    title: 'Memory', uses: PARTS, applies: ({recording}) => recording.report_list.includes('mem'),
    plan: context => [grouped(context, {
        id: 'mem', report: 'mem',
        title: context.profile.isInferred ? 'Time at accesses' : context.profile.timed.length ? 'Memory latency' : 'Accesses',
        keys: keysWithValues(context.profile, ['served_by', 'data_field', 'symbol', 'symbol,line', 'data_symbol,data_mapping',
            'alloc_site', 'access_pattern', 'tid', 'cpu', 'tlb']),
        options: {recording: context.recording.recording_id, ...filtersOf(PARTS)},
    })],
};

/** @type {Tab} */
export const branchesTab = {
    title: 'Branches', uses: OF_CODE, applies: ({recording}) => recording.report_list.includes('branches'),
    plan: context => [grouped(context, {
        id: 'branches', title: 'Branches', report: 'branches', keys: ['edge', 'function', 'block', 'loop', 'target'],
        options: {recording: context.recording.recording_id, addresses: true, ...filtersOf(OF_CODE)},
    })],
};

/** @type {Tab} */
export const ibsTab = {
    title: 'IBS', uses: PARTS, applies: ({recording}) => recording.report_list.includes('ibs'),
    plan(context) {
        const [recording, keys] = [context.recording.recording_id, ['symbol', 'symbol,line', 'dso', 'tid']];
        return [
            grouped(context, {id: 'ops', title: 'Ops', report: 'ibs', keys, options: {recording, ...filtersOf(PARTS)}}),
            grouped(context, {
                id: 'fetches', title: 'Fetches, in the selected time, code and stacks', report: 'ibs', keys,
                options: {fetch: true, recording, ...filtersOf(OF_CODE)},
            })];
    },
};
