// The sections of the exported page, for one weight.
import {group} from 'd3-array';
import {cutNote, failure, noted, rowsOf, rowsOfResult, worthTelling} from '../components/answers.js';
import {changes} from '../components/changes.js';
import {histogram, timeline} from '../components/charts.js';
import {badge, code, element, note, refill} from '../components/elements.js';
import {findings} from '../components/findings.js';
import {FlameGraph} from '../components/flame.js';
import {heatmap} from '../components/heatmap.js';
import {byteLegend, cacheLine, verdictChoice} from '../components/lines.js';
import {listing} from '../components/listing.js';
import {table} from '../components/tables.js';
import {treeOf} from '../components/tree.js';
import {amount, baseName, largest, visible} from '../components/values.js';
import {summarySection} from './summary.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('../components/elements.js').Content} Content */
/** @typedef {import('../components/answers.js').Answer} Answer */
/** @typedef {Record<string, Answer | undefined>} Answers One that does not apply is null. */
/** @typedef {Record<string, Row[]>} Arrays The rows of `Data.answers`, as `export json` has them. */
/**
 * @typedef {object} Data What html.c writes.
 * @property {string} perfdb_version
 * @property {string | null} chosen_weight
 * @property {string | null} baseline
 * @property {Answers} answers
 * @property {Record<string, Answers>} weighed By weight.
 * @property {Answers} conclusions See conclusions.h.
 * @property {Answers} flames By weight; see flames.h.
 */
/**
 * @typedef {object} Kept What a reader set, which outlasts a change of weight.
 * @property {import('../components/flame.js').FlameView} flame
 * @property {Map<string, import('../components/tables.js').TableView>} tables
 * @property {string} verdict
 */
/**
 * @typedef {object} Page
 * @property {Data} data
 * @property {Arrays} report
 * @property {string} weight
 * @property {Answers} weighed
 * @property {Kept} kept
 */
const FIRST_PICTURES = 6;

/** @type {(...answers: (Answer | undefined)[]) => Content} */
const told = (...answers) => worthTelling(answers).length > 0 && note(worthTelling(answers).join(' '));

/** @type {(page: Page, name: string) => import('../components/tables.js').TableView | undefined} */
const viewOf = ({kept}, name) => kept.tables.set(name, kept.tables.get(name) ?? {filter: '', all: false}).get(name);

/** @type {(page: Page) => import('../components/answers.js').Rows[]} */
const listingsOf = ({weighed}) => Object.keys(weighed).filter(name => name.startsWith('listing_'))
    .map(name => rowsOf(weighed[name]));

/**
 * A name is a link where the page has its view.
 * @type {(page: Page) => import('../components/tables.js').Linker}
 */
function linker(page) {
    const functions = listingsOf(page).map(({rows}) => rows[0].symbol);
    const lines = page.report.line_accesses.map(row => page.report.contended_lines[row.rank - 1].cache_line);
    return (name, row, content) => {
        const symbol = /^(from_|to_)?(symbol|line|addr)$/.test(name) && row[name.replace(/line|addr/, 'symbol')];
        const id = functions.includes(symbol) ? `function-${functions.indexOf(symbol)}`
            : name === 'cache_line' && lines.includes(row.cache_line) ? `line-${row.cache_line}`
                : name === 'alloc_site' && row.finding ? 'sites' : name === 'data' && 'fields';
        const onclick = () => document.querySelector(`details[id="${id}"]`)?.setAttribute('open', '');
        return id ? element('a', {href: `#${id}`, onclick}, content) : content;
    };
}

/**
 * @param {Page} page
 * @param {string | null} title
 * @param {string} name
 * @param {{answer?: Answer, rows?: Row[], omitted?: string[], styles?: Record<string, string>}} [options] By default it
 *     is of the report's array of that name.
 */
function arrayTable(page, title, name, options = {}) {
    const {answer = page.data.answers[name], rows = rowsOf(answer).rows, omitted = [], styles = {}} = options;
    const data = rowsOf(answer);
    const available = rows[0]?.verdict_lines && rows.length < data.rows.length ? rows[0].verdict_lines : data.available;
    return answer && rows.length > 0 && element('div', {id: name},
        title && element('h3', {}, title, noted(answer, 'inferred') && badge()),
        table({...data, rows, styles: {...data.styles, ...styles}, available: available > rows.length ? available : undefined}, {
            omitted: page.report.recordings.length === 1 ? [...omitted, 'recording_id'] : omitted, view: viewOf(page, name),
            linked: linker(page),
        }),
        available > rows.length && cutNote(answer));
}

/** @type {(page: Page, title: string, name: string, omitted?: string[]) => Content} */
const weighedTable = (page, title, name, omitted) =>
    page.weighed[name] && arrayTable(page, `${title}, by ${page.weight}`, name, {answer: page.weighed[name], omitted});

/** @param {Page} page */
function findingsSection(page) {
    const {conclusions} = page.data;
    const answer = conclusions.findings;
    if (!answer || !page.report.summary[0].samples)
        return null;
    return answer.error ? failure(answer.error, answer.error_code) : [
        findings(answer, {evidence: conclusions, lineSize: page.report.summary[0].cache_line_size ?? 64, linked: linker(page)}),
        !rowsOf(answer).rows.length && arrayTable(page, `The costliest code, by ${page.weight}`, 'hottest',
            {answer: page.weighed.top_code}),
        told(answer)];
}

/** @param {Page} page */
function diffSection(page) {
    const answer = page.data.conclusions.diff;
    const names = page.report.recordings.map(row => row.name).join(', ');
    return answer && [element('h3', {}, visible(`From ${page.data.baseline} to ${names}`)),
        changes(answer), arrayTable(page, null, 'diff', {answer}), told(answer), note(`\`${answer.command}\``)];
}

/** @type {(id: string, title: string, picture: Content) => Content} */
const titled = (id, title, picture) => picture && element('div', {id}, element('h3', {}, title), picture);

/** @param {Page} page */
function timeSection({report, weighed, weight}) {
    const step = report.summary[0].bucket_ms;
    const data = rowsOf(weighed.timeline);
    const rows = data.rows.filter(row => row.seconds !== null);
    const slots = rows.map(row => Math.round(row.seconds * 1000 / step));
    const first = Math.min(...slots);
    return rows.length > 1 && [titled('timeline', `By ${weight}`,
        timeline(data, weight, {step: step * 1e6, first, count: largest(slots) - first + 1})),
    told(weighed.timeline)];
}

/** @param {Page} page */
function memorySection(page) {
    const {report, weighed, weight} = page;
    const [buckets, cells] = ['histogram', 'heatmap'].map(name => rowsOf(weighed[name]).rows);
    const hasHeat = cells.some(row => Object.entries(row).some(([name, value]) => name !== 'time' && value));
    return report.latency_by_level.length > 0 && [
        buckets.length > 0 && element('div', {class: 'pair'},
            titled('histogram', `Latency in cycles, by ${weight}`, histogram(buckets, weight)),
            titled('heatmap', `Latency over time, by ${weight}`, hasHeat && heatmap(cells, weight, report.summary[0].bucket_ms))),
        arrayTable(page, 'What served the accesses', 'latency_by_level', {omitted: ['latency_sum']}),
        told(page.data.answers.latency_by_level),
    ];
}

/** @param {Page} page */
function flameSection(page) {
    const {data, report, weight, kept} = page;
    const answer = data.flames[weight];
    const nodes = rowsOfResult(answer?.results[1]).rows;
    if (nodes.length <= 1)
        return null;
    const names = [null, ...rowsOf(answer).rows.map(row => row.name)];
    const root = treeOf(nodes.map(node => ({...node, symbol: names[node.symbol], dso: names[node.dso]})));
    const {least_total: least, unit} = noted(answer, 'frames_kept') ?? {};
    const small = least > 1 ? ` Frames below ${amount(least)} are not kept.` : '';
    return [new FlameGraph(root, kept.flame, {weight, unit, linked: linker(page), isCut: least > 1}).node,
        note(`Events: ${noted(answer, 'selection')?.events}. ` +
            `Kernel code is blue, and stripes are frames too small to draw.${small}`),
        !report.events.some((/** @type {Row} */ event) => event.call_graph) &&
            note('No call chains were recorded, so there are no callers. Add -g to perf record.')];
}

/** @type {(page: Page, verdict: string) => Content} */
function linesWith(page, verdict) {
    const {contended_lines: lines, line_accesses: accesses, summary} = page.report;
    const data = rowsOf(page.data.answers.line_accesses);
    /** @type {(line: Row) => boolean} */
    const isShown = line => verdict === 'all' || line.verdict === verdict;
    const pictures = [...group(/** @type {Row[]} */ (accesses), row => row.rank)]
        .filter(([rank]) => isShown(lines[rank - 1])).slice(0, FIRST_PICTURES).map(([rank, rows]) =>
            cacheLine(lines[rank - 1], {...data, rows}, summary[0].cache_line_size, linker(page)));
    const options = {rows: lines.filter(isShown), omitted: ['verdict_lines', 'fix']};
    return !options.rows.length ? element('p', {class: 'empty'}, 'No line has this verdict.')
        : [byteLegend(accesses), pictures, arrayTable(page, 'The costliest lines', 'contended_lines', options)];
}

/** @param {Page} page */
function sharingSection(page) {
    const {report, kept} = page;
    if (!report.contended_lines.length)
        return null;
    const holder = element('div', {}, linesWith(page, kept.verdict));
    /** @type {(verdict: string) => void} */
    const choose = verdict => refill(holder, linesWith(page, kept.verdict = verdict));
    return [verdictChoice(report.contended_lines, kept.verdict, choose),
        holder, told(page.data.answers.contended_lines, page.data.answers.line_accesses)];
}

/** @type {(answers: (Answer | undefined)[], ...tables: Content[]) => Content} */
const withNotes = (answers, ...tables) => tables.some(Boolean) && [...tables, told(...answers)];

/** @param {Page} page */
function codeSection(page) {
    /** @type {Row[]} */
    const rows = page.report.latency_by_code;
    const subject = rows[0]?.basis === 'inferred' ? 'waits' : rows.some(row => row.cost !== null) ? 'latency' : 'accesses';
    const title = `Memory ${subject} by ${rows.some(row => row.line !== null) ? 'source line' : 'function'}`;
    return withNotes([page.weighed.top_code],
        arrayTable(page, title, 'latency_by_code', {omitted: ['latency_sum']}), weighedTable(page, 'Functions', 'top_code'),
        rowsOf(page.weighed.top_binaries).rows.length > 1 && weighedTable(page, 'Binaries', 'top_binaries'));
}

/** @param {Page} page */
function dataSection(page) {
    /** @type {(title: string, name: string, key: string) => Content} */
    const keyed = (title, name, key) => page.report[name].some(row => row[key]) &&
        arrayTable(page, title, name, {omitted: ['latency_sum']});
    return withNotes([page.data.answers.fields], keyed('Fields', 'fields', 'data_field'),
        keyed('Allocation sites', 'sites', 'alloc_site'),
        arrayTable(page, 'Variables and mappings', 'top_data', {omitted: ['latency_sum']}));
}

/** @param {Page} page */
function listingSection(page) {
    const listings = listingsOf(page).map((data, rank) =>
        element('details', {class: 'function', id: `function-${rank}`, open: rank ? undefined : ''},
            element('summary', {}, code(data.rows[0].symbol ?? '?'), ` in ${visible(baseName(data.rows[0].dso ?? '?'))}`),
            listing(data, linker(page)),
            note(worthTelling([page.weighed[`listing_${rank + 1}`]], ['selection', 'events_left_out']).join(' '))));
    return listings.length > 0 && [listings,
        note(`They are the costliest by ${page.weight}. ` +
            'Of a long function, only the instructions around the costly ones are shown.')];
}

/** @param {Page} page */
function qualitySection(page) {
    const counts = {samples: 'count', lost: 'count', count: 'count', period_sum: 'amount'};
    const styles = {...counts, message: 'prose', problem: 'prose', duration_ms: 'amount'};
    return [
        page.report.summary[0].filters && note('These are of the whole recording, whatever the filters.'),
        page.report.recordings.length > 1 && arrayTable(page, 'Recordings', 'recordings', {styles}),
        arrayTable(page, 'Events', 'events', {styles}),
        arrayTable(page, 'Lost, skipped or guessed', 'diagnostics', {styles}) || note('Nothing was lost, skipped or guessed.'),
        arrayTable(page, 'Binaries that were not found', 'missing_binaries', {styles}),
        Object.entries(page.data.answers).map(([name, answer]) => answer?.error && note(`${name}: Left empty: ${answer.error}`)),
    ];
}

/**
 * @param {Page} page
 * @returns {[string, string, Content][]} Each section's id, title and content.
 */
export const sectionsOf = page => [
    ['overview', 'Summary', summarySection(page)],
    ['changes', 'Before and after', diffSection(page)],
    ['findings', 'Findings', findingsSection(page)],
    ['time', 'Over time', timeSection(page)],
    ['memory', 'Memory latency', memorySection(page)],
    ['flame', 'Flame graph', flameSection(page)],
    ['sharing', 'Contended cache lines', sharingSection(page)],
    ['code', 'Code', codeSection(page)],
    ['listings', 'Costliest functions', listingSection(page)],
    ['variables', 'Data', dataSection(page)],
    ['ibs', 'IBS', withNotes([page.data.answers.ibs_ops, page.data.answers.ibs_fetches],
        arrayTable(page, 'Ops', 'ibs_ops'), arrayTable(page, 'Fetches', 'ibs_fetches'))],
    ['branches', 'Branches', withNotes([page.data.answers.hot_branches, page.data.answers.hot_blocks],
        arrayTable(page, 'Taken branches', 'hot_branches', {omitted: ['from_dso', 'to_dso', 'cycles_sum']}),
        arrayTable(page, 'Straight-line blocks', 'hot_blocks'))],
    ['threads', 'Threads', weighedTable(page, 'Threads', 'top_threads', ['total', 'total_share'])],
    ['quality', 'Events and data quality', qualitySection(page)],
];
