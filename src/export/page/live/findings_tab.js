// The tab that the page opens on: the rows of `diagnose`, or else where the time goes.
import {rowsOf} from '../components/answers.js';
import {element} from '../components/elements.js';
import {findings} from '../components/findings.js';
import {table} from '../components/tables.js';
import {LINE_KEYS} from './data_tabs.js';
import {RANKED_ROWS} from './explore.js';
import {NO_FUNCTION, linked} from './links.js';
import {hasMoreRows} from './panel.js';
import {weightName} from './recordings.js';
import {NOTHING, filtersOf, weighedOptions} from './selection.js';
import {go, readState} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('./panel.js').Plan} Plan */

const MOST_FINDINGS = 20;
const USED = ['time'];

/** @param {Row} finding */
function selectButton(finding) {
    const {select_symbol: symbol, select_dso: dso, select_data_field: field, select_data_type: struct} = finding;
    const parts = {
        code: symbol && [symbol, ...dso ? [dso] : []], binary: symbol ? null : dso, field, struct, under: finding.select_frame,
        address: field || struct ? null : finding.cache_line,
    };
    const onclick = () => go({...NOTHING, ...NO_FUNCTION, time: readState().get('time'), ...parts, tab: 'explore'});
    return Object.values(parts).some(Boolean) && element('button', {class: 'primary', onclick}, 'Select its samples');
}

/** @type {(finding: Row, options: import('./api.js').Options) => [string, import('./api.js').Question][]} */
function evidenceOf({rank, cache_line: line, pid, data_type: type}, options) {
    if (line)
        return [[`line_${rank}`, {report: 'sharing', options: {...options, line, pid, by: LINE_KEYS}}]];
    return type ? [[`layout_${rank}`, {report: 'layout', options: {...options, type}}]] : [];
}

/** @type {(context: import('./panel.js').Context) => Plan} */
const costliestCode = context => ({
    id: 'hottest', title: `Where the ${weightName(context.profile, context.weight)} goes`, isCut: hasMoreRows,
    question: {report: 'top', options: {by: 'symbol,dso', ...weighedOptions(context, USED), limit: RANKED_ROWS}},
    draw: (data, view) => table(data, {view, linked}),
});

/** @type {import('./panel.js').Tab} */
export const findingsTab = {
    title: 'Findings', uses: USED,
    plan(context, known) {
        const options = {recording: context.recording.recording_id, ...filtersOf(USED)};
        const {rows} = rowsOf(known('findings'));
        return [{
            id: 'findings', title: 'Findings', ifEmpty: null,
            question: {report: 'diagnose', options: {...options, 'with-source': true, limit: MOST_FINDINGS}},
            also: Object.fromEntries(rows.flatMap(finding => evidenceOf(finding, options))),
            draw: (_, __, answer, evidence) =>
                findings(answer, {evidence, lineSize: context.recording.cache_line_size ?? 64, linked, action: selectButton}),
        }, ...known('findings') && !rows.length ? [costliestCode(context)] : []];
    },
};
