// The tabs that open one piece of data: a type or a field, an allocation site, or a contended cache line.
import {rowsOf} from '../components/answers.js';
import {element, note} from '../components/elements.js';
import {FlameGraph} from '../components/flame.js';
import {layoutPicture} from '../components/layout.js';
import {byteGrid, byteLegend, cacheLine, verdictChoice} from '../components/lines.js';
import {table} from '../components/tables.js';
import {treeOf} from '../components/tree.js';
import {sum} from '../components/values.js';
import {RANKED_ROWS, flameOptions} from './explore.js';
import {lineId, linked, linkedWithin} from './links.js';
import {hasMoreRows} from './panel.js';
import {allBut, filtersOf, weighedOptions} from './selection.js';
import {go} from './state.js';

/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */
/** @typedef {import('./panel.js').Context} Context */
/** @typedef {import('../components/values.js').Row} Row */

export const LINE_KEYS = 'line_offset,access_size,data_member,tid,symbol,line';

/**
 * The accesses to some data.
 * @param {Context} context
 * @param {{id: string, title: string, by: string, parts: string[], is: string[], filter?: string[]}} what
 * @returns {Plan}
 */
function accessesTo({recording}, {id, title, by, parts, is, filter = []}) {
    const selected = filtersOf(parts);
    return {
        id, title, isCut: hasMoreRows,
        question: {report: 'mem', options: {
            recording: recording.recording_id, by, ...selected, limit: RANKED_ROWS,
            is: [...selected.is, ...is], filter: [...selected.filter, ...filter],
        }},
        draw: (data, view) => table(data, {view, linked, omitted: ['latency_sum']}),
    };
}

/** @type {(context: Context, type: string | undefined) => Plan[]} */
function fieldPanels(context, type) {
    const [member, bytes] = [context.state.get('member'), context.state.get('bytes')];
    return !member && !bytes ? [] : [accessesTo(context, {
        id: 'users', title: `The code that touches ${member ?? `bytes ${bytes} of ${type}`}`,
        by: 'symbol,line,data_type', parts: allBut('field'),
        is: [member ? `data_field=${member}` : `data_type=${type}`], filter: bytes ? [`type_offset=${bytes}`] : [],
    })];
}

/** @param {import('../components/answers.js').Rows} layout */
const byMember = layout => ({
    ...layout, names: [...new Set(['member', ...layout.names])],
    rows: layout.rows.map(row => ({...row, member: row.member ?? '(hole)'})),
});

/** @type {(context: Context, type: string) => Plan[]} */
function typePanels({recording, state}, type) {
    const options = {type, recording: recording.recording_id};
    /** @type {(row: Row) => boolean} */
    const has = row => Boolean(state.get('member')?.endsWith(`.${row.member}`) ||
        state.get('bytes')?.startsWith(`${row.type_offset}-`));
    return [{
        id: 'layout', title: `Layout of ${type}`, ifEmpty: 'There is nothing to draw.',
        question: {report: 'layout', options: {...options, ...filtersOf(allBut('field'))}},
        draw: (data, view) => [layoutPicture(type, data.rows, recording.cache_line_size ?? 64),
            table(byMember(data), {
                view, firstRows: 40, omitted: ['type_size'], selection: {has},
                linked: (name, row, text) => row.member_type === null ? text : linkedWithin({data_type: type})(name, row, text),
            })],
    }, {
        id: 'advice', title: 'Advice, from all accesses in the selected time', ifEmpty: 'There is none.',
        question: {report: 'layout', options: {...options, advice: true, ...filtersOf(['time'])}},
        draw: data => table({...data, styles: {...data.styles, members: 'prose', change: 'prose', evidence: 'prose'}}),
    }];
}

/**
 * The type that a link opened, or else the selected one, or else the costliest. A field never opens another type than its
 * own, which its accesses tell where the link does not. A number, or an array of them, has no layout.
 * @type {(state: URLSearchParams, known: (id: string) => import('../components/answers.js').Answer | undefined) => any}
 */
function chosenType(state, known) {
    const isLinked = state.has('member') || state.has('type');
    const [field, type] = isLinked ? [state.get('member'), state.get('type')] : state.getAll('field');
    if (!field)
        return type ?? state.get('struct') ?? rowsOf(known('types')).rows[0]?.data_type;
    const users = known('users')?.command.includes(`data_field=${field}`) ? rowsOf(known('users')).rows : [];
    return field.includes('.') && (type || users[0]?.data_type);
}

/** @type {Tab} */
export const typesTab = {
    title: 'Types', uses: allBut('field'), applies: ({recording}) => recording.report_list.includes('layout'),
    plan(context, known) {
        const type = chosenType(context.state, known);
        return [...fieldPanels(context, type), ...type ? typePanels(context, type) : [], {
            id: 'types', title: 'The costliest types', ifEmpty: 'No selected sample has a known type.', isCut: hasMoreRows,
            question: {report: 'layout', options: {
                recording: context.recording.recording_id, ...filtersOf(allBut('field')), limit: RANKED_ROWS,
            }},
            draw: (data, view) => table(data, {view, linked, selection: {has: row => row.data_type === type}}),
        }];
    },
};

/** @type {(context: Context, site: string) => Plan[]} */
function sitePanels(context, site) {
    const [parts, is] = [allBut('site'), [`alloc_site=${site}`]];
    const options = weighedOptions(context, parts);
    const title = `What is touched in the blocks of ${site}`;
    return [accessesTo(context, {id: 'blocks', title, by: 'data_field,data_type,symbol', parts, is}), {
        id: 'allocating', title: 'The stacks that allocated them',
        question: {report: 'stacks', options: {...options, is: [...options.is, ...is], 'alloc-stacks': true, 'with-dso': true}},
        draw: ({rows, styles}, view) =>
            rows[0].samples > 0 && new FlameGraph(treeOf(rows), view, flameOptions(context, styles)).node,
    }];
}

/** @type {Tab} */
export const sitesTab = {
    title: 'Sites', uses: allBut('site'), hasWeight: true, applies: ({profile}) => !profile.lacking.includes('site'),
    plan(context, known) {
        const site = context.state.get('allocated') ?? context.state.get('site') ??
            rowsOf(known('sites')).rows.find(row => row.alloc_site)?.alloc_site;
        return [...site ? sitePanels(context, site) : [], {
            id: 'sites', title: 'The costliest allocation sites', isCut: hasMoreRows,
            question: {report: 'top', options: {by: 'alloc_site', ...weighedOptions(context, this.uses), limit: RANKED_ROWS}},
            draw: (data, view) => table(data, {view, linked, selection: {has: row => row.alloc_site === site}}),
        }];
    },
};

/**
 * An address names a shared line in every process, but also other processes' private ones. If those bring in more
 * accesses than the line has, the pid decides.
 * @param {Context} context
 * @param {string} id
 * @param {Row | undefined} listed The line's row, if the list has it.
 * @param {import('../components/answers.js').Answer | undefined} any
 * @returns {Plan}
 */
function linePanel({recording}, id, listed, any) {
    const [address, pid] = id.split('@');
    const [options, size] = [{recording: recording.recording_id, ...filtersOf(['time'])}, recording.cache_line_size ?? 64];
    /** @type {(rows: Row[]) => number} */
    const accesses = rows => sum(rows, 'loads') + sum(rows, 'stores');
    const needsPid = /^\d+$/.test(pid) && (!listed || (any?.command.includes(`--line ${address} `) &&
        (any.command.includes(`--pid ${pid} `) || accesses(rowsOf(any).rows) > accesses([listed]))));
    return {
        id: 'line', title: 'Who touches which bytes',
        question: {report: 'sharing', options: {line: address, pid: needsPid ? pid : null, by: LINE_KEYS, ...options}},
        also: listed ? {} : {found: {report: 'sharing', options: {...options, match: address}}},
        draw(data, _, __, {found}) {
            const line = listed ?? rowsOf(found).rows.find(row => lineId(row) === id);
            return [line ? cacheLine(line, data, size, linked)
                : [note(`Line ${address} is not contended.`), byteGrid(data.rows, size)],
                byteLegend(data.rows)];
        },
    };
}

/** @param {string} verdict */
const chooseVerdict = verdict => go({verdict: verdict === 'all' ? null : verdict, line: null});

/**
 * A verdict needs all accesses to a line, so only the time narrows it.
 * @type {Tab}
 */
export const sharingTab = {
    title: 'Sharing', uses: ['time'], applies: ({recording}) => recording.report_list.includes('sharing'),
    plan(context, known) {
        const verdict = context.state.get('verdict');
        const {rows} = rowsOf(known('lines'));
        const id = context.state.get('line') ?? (rows[0] && lineId(rows[0]));
        const options = {recording: context.recording.recording_id, ...filtersOf(['time']), limit: RANKED_ROWS};
        const all = {report: 'sharing', options: {...options, 'per-verdict': true}};
        const selection = {
            has: (/** @type {Row} */ row) => lineId(row) === id,
            toggle: (/** @type {Row} */ row) => go({line: lineId(row)}, {reveal: '#line'}),
        };
        return [...id && known('lines') ? [linePanel(context, id, rows.find(selection.has), known('line'))] : [], {
            id: 'lines', title: 'Contended cache lines', ifEmpty: null, isCut: hasMoreRows, also: {all},
            question: verdict ? {report: 'sharing', options: {...options, verdict}} : all,
            draw(data, view, _, also) {
                if (!rowsOf(also.all).rows.length)
                    return element('p', {class: 'empty'}, 'No cache line is contended.');
                return [verdictChoice(rowsOf(also.all).rows, verdict ?? 'all', chooseVerdict),
                    !data.rows.length && !view.isArranged ? element('p', {class: 'empty'}, 'No line has this verdict.')
                        : table({...data, names: [...new Set(['cache_line', ...data.names])]},
                            {view, selection, linked, omitted: ['recording_id', 'fix', 'verdict_lines']})];
            },
        }];
    },
};
