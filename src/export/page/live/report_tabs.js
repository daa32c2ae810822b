// The tabs that show a report as a table: latency, branches, IBS, the diff of two recordings, and SQL.
import {rowsOfResult} from '../components/answers.js';
import {choice, element, note} from '../components/elements.js';
import {table} from '../components/tables.js';
import {commas} from '../components/values.js';
import {RANKED_ROWS} from './explore.js';
import {menu, recordingMenu} from './header.js';
import {findRecording} from './recordings.js';
import {PARTS, filtersOf} from './selection.js';
import {go, settle} from './state.js';

/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */

const SQL_ROWS = 1000;
const OF_CODE = ['time', 'code', 'path'];
const NOTHING_TO_COMPARE = 'There is one recording. Import another to compare.';
const FIRST_SQL = 'SELECT symbol, count(*) AS samples FROM samples GROUP BY 1 ORDER BY 2 DESC';

/** @type {Plan['draw']} */
const plainTable = (data, view) =>
    table(data, {view, firstRows: 25, omitted: ['latency_sum', 'cycles_sum', 'from_dso', 'to_dso']});

/**
 * A report with a menu for its --by.
 * @param {import('./panel.js').Context} context
 * @param {{id: string, title: string, report: string, keys: string[], options: import('./api.js').Options}} what
 * @param {import('../components/elements.js').Content} [controls] Those before the menu.
 * @returns {Plan}
 */
function grouped({state}, {id, title, report, keys, options}, controls) {
    const by = state.get(`${id}-by`) ?? keys[0];
    return {
        id, title, question: {report, options: {...options, by, limit: RANKED_ROWS}}, draw: plainTable,
        ifEmpty: 'The selected samples give no row.',
        controls: element('div', {class: 'controls'}, controls,
            menu('By', [...new Set([...keys, by])].map(key => [key, key]), by, key => go({[`${id}-by`]: key}))),
    };
}

/** @type {Tab} */
export const latencyTab = {
    title: 'Latency', uses: PARTS,
    plan: context => [grouped(context, {
        id: 'mem', title: context.profile.isInferred ? 'Time at accesses, inferred' : 'Memory latency', report: 'mem',
        keys: ['served_by', 'symbol', 'symbol,line', 'data_field', 'data_symbol,data_mapping', 'alloc_site', 'tid', 'cpu', 'tlb']
            .filter(key => !context.profile.isInferred || !['served_by', 'tlb'].includes(key)),
        options: {recording: context.recording.recording_id, ...filtersOf(PARTS)},
    })],
};

/** @type {Tab} */
export const branchesTab = {
    title: 'Branches', uses: OF_CODE,
    plan: context => [grouped(context, {
        id: 'branches', title: 'Branches', report: 'branches', keys: ['edge', 'function', 'block', 'loop', 'target'],
        options: {recording: context.recording.recording_id, ...filtersOf(OF_CODE)},
    })],
};

/** @type {Tab} */
export const ibsTab = {
    title: 'IBS', uses: PARTS,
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

/** @type {Tab} */
export const diffTab = {
    title: 'Diff', uses: [], hasWeight: true,
    plan(context) {
        const {state, recordings, recording, weight, event} = context;
        const before = recordings[recordings.indexOf(recording) - 1] ?? recordings.find(other => other !== recording);
        if (!before)
            return [{id: 'diff', title: 'Diff', controls: element('p', {class: 'empty'}, NOTHING_TO_COMPARE)}];
        const compared = state.has('old') ? findRecording(recordings, state.get('old')) : before;
        const old = compared?.recording_id ?? state.get('old');
        const measure = state.get('measure') ?? 'amounts';
        // Two recordings often name one event differently, and then `diff` finds the pair by itself.
        const isShared = compared?.event_list.includes(event);
        return [grouped(context, {
            id: 'diff', title: `What changed in ${recording.name}, by ${weight}`, report: 'diff',
            keys: ['symbol', 'symbol,line', 'dso', 'comm', 'served_by', 'data_field', 'alloc_site'],
            options: {
                old, new: recording.recording_id, event: isShared ? event : state.get('event'), weight,
                relative: measure === 'shares',
            },
        }, [recordingMenu('Compared with', recordings, compared, chosen => go({old: chosen})),
            choice('Compare', ['amounts', 'shares'], measure, chosen => go({measure: chosen}))])];
    },
};

/** @param {string} sql */
function sqlForm(sql) {
    const run = () => go({sql: input.value, draft: null, run: String(Date.now())});
    const input = element('textarea', {
        rows: 5, spellcheck: false, autocapitalize: 'off', 'aria-label': 'SQL', 'data-key': 'sql',
        oninput: () => settle({draft: input.value}),
        onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(),
    }, sql);
    return [input, element('div', {class: 'controls'}, element('button', {onclick: run, 'data-key': 'run'}, 'Run'),
        element('span', {class: 'hint'}, 'Or Ctrl+Enter. The views hold this recording. PRAGMA table_list names them.'))];
}

/** @type {Tab} */
export const sqlTab = {
    title: 'SQL', uses: [],
    plan({state, recording}) {
        const sql = state.get('sql');
        const typed = state.get('draft') ?? sql ?? FIRST_SQL;
        return [{
            id: 'sql', title: 'SQL', controls: sqlForm(typed), controlsShow: sql ?? FIRST_SQL,
            ifEmpty: 'It gives no rows.',
            question: sql ? {report: 'query', sql, options: {recording: recording.recording_id, limit: SQL_ROWS}} : undefined,
            draw: (_, __, {results}) => results.filter(({rows}) => rows.length).map(result => [
                table(rowsOfResult(result), {firstRows: 50, keepsEmpty: true}),
                result.rows.length === SQL_ROWS && note(`These are the first ${commas(SQL_ROWS)} rows; there may be more.`)]),
        }];
    },
};
