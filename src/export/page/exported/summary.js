// The head of the exported page: what was recorded, the main figures, and what stands out.
import {noted, rowsOf} from '../components/answers.js';
import {code, element} from '../components/elements.js';
import {lineName, verdictCounts, verdictName} from '../components/lines.js';
import {
    amountOf, baseName, commas, counted, duration, machineOf, percent, place, plural, sum, visible,
} from '../components/values.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('../components/elements.js').Content} Content */
/** @typedef {import('./sections.js').Page} Page */
/** @typedef {import('./sections.js').Arrays} Arrays */

/** @type {(report: Arrays, data: import('./sections.js').Data) => Content} */
export function header(report, data) {
    const recordings = noted(data.answers.recordings, 'rows_cut')?.available ?? report.recordings.length;
    const [first] = report.recordings;
    const several = recordings > 1;
    const title = several ? counted(recordings, 'recording') : visible(first.name);
    const filters = report.summary[0].filters;
    document.title = `${title} · perfdb`;
    return [
        element('h1', {}, title),
        !several && element('p', {}, machineOf(first)),
        !several && first.cmdline && element('p', {}, code(first.cmdline)),
        filters && element('p', {}, 'Only the samples that match ', code(filters)),
    ];
}

/** @param {Arrays} report */
function tiles(report) {
    const [summary] = report.summary;
    const lines = [...verdictCounts(report.contended_lines).values()].reduce((a, b) => a + b, 0);
    const lost = sum(report.events, 'lost');
    const threads = plural(summary.threads, 'thread');
    const figures = [
        [plural(summary.samples, 'sample'), commas(summary.samples)],
        ['duration', summary.duration_ms !== null && duration(summary.duration_ms)],
        [summary.processes > 1 ? `${threads} in ${commas(summary.processes)} processes` : threads,
            summary.threads && commas(summary.threads)],
        ['mean sampled latency', summary.mean_latency && amountOf(summary.mean_latency, 'cycles')],
        [plural(lines, 'contended cache line'), lines && commas(lines)],
        [`${plural(lost, 'sample')} lost`, lost && commas(lost)],
    ];
    return element('dl', {class: 'tiles'}, figures.filter(([, value]) => value).map(([name, value]) =>
        element('div', {}, element('dt', {}, name), element('dd', {}, value))));
}

/** @type {(section: string, ...words: Content[]) => HTMLElement} */
const finding = (section, ...words) => element('li', {}, element('a', {href: `#${section}`}, ...words));
/** @param {string} text */
const caution = text => element('li', {class: 'warning'}, element('a', {href: '#quality'}, text));
/** @param {string} text */
const strong = text => element('strong', {}, visible(text));

/** @param {Arrays} report */
function memoryFindings(report) {
    const [level] = report.latency_by_level;
    if (!level?.share)
        return [];
    const [where] = report.latency_by_code;
    const data = report.top_data.find(row => row.share && (row.data_symbol ?? row.data_mapping));
    return [
        level.served_by && finding('memory', strong(level.served_by),
            ` served ${percent(level.access_share)} of the accesses, and caused `, strong(percent(level.share)),
            ` of the wait (median ${counted(level.p50, 'cycle')}).`),
        finding('code', strong(percent(where.share)), ' of the wait is in ', code(place(where)), data && [', and ',
            strong(percent(data.share)), ' is for data in ', code(data.data_symbol ?? baseName(data.data_mapping))], '.'),
    ];
}

/** @param {Arrays} report */
function inferredFindings({inferred_fields: fields}) {
    const field = fields.find(row => row.data_field);
    return field ? [finding('variables', strong(percent(field.share)), ' of the time at accesses is spent on ',
        code(field.data_field), '. That is inferred from samples of time.')] : [];
}

/**
 * The costliest line of each verdict, so that one kind does not hide another.
 * @param {Arrays} report
 */
function sharingFindings({contended_lines: lines}) {
    return lines.filter(line => line.verdict !== 'unknown' && line === lines.find(({verdict}) => verdict === line.verdict))
        .map(line => finding('sharing', strong(line.verdict === 'mixed' ? 'False and true sharing' :
            verdictName(line.verdict).replace(/^./, letter => letter.toUpperCase())), ' in ', code(lineName(line)),
        `: ${counted(line.threads, 'thread')}${line.hitm ? `, ${counted(line.hitm, 'HITM sample')}` : ''}.`));
}

/** @param {Arrays} report */
function stallFindings({ibs_ops: [op], ibs_fetches: [fetch]}) {
    return [
        op?.share && finding('ibs', 'Ops stall longest in ', code(op.symbol), ': ', strong(percent(op.share)),
            ` of the time from tag to retire (mean ${amountOf(op.tag_to_ret, 'cycles')}).`),
        fetch?.share && finding('ibs', 'Fetches stall longest in ', code(fetch.symbol), ': ', strong(percent(fetch.share)),
            ` of their latency (mean ${amountOf(fetch.fetch_latency, 'cycles')}).`),
    ];
}

/** @type {(report: Arrays, page: Page) => Content[]} */
function codeFindings(report, {weighed, weight}) {
    const [hottest] = rowsOf(weighed.top_code).rows;
    const missed = report.hot_branches.filter(row => row.mispredicted_count)
        .sort((a, b) => b.mispredicted_count - a.mispredicted_count)[0];
    return [
        hottest?.self_share && !report.latency_by_level[0]?.share && finding('code', code(hottest.symbol),
            ' is the hottest code, with ', strong(percent(hottest.self_share)), ` of the total, by ${weight}.`),
        missed && finding('branches', 'Of the hot branches, the one from ', code(missed.from_symbol), ' to ',
            code(missed.to_symbol), ' was mispredicted most often: ', strong(percent(missed.mispredict_rate)),
            ` of ${counted(missed.count, 'time')}.`),
    ];
}

/** @type {(report: Arrays, page: Page) => Content[]} */
function cautions(report, {weighed, weight}) {
    const missing = rowsOf(weighed.top_binaries).rows
        .filter(row => report.missing_binaries.some(({dso}) => dso === row.dso));
    const unnamed = sum(missing, 'self_share');
    const where = missing.length === 1 ? 'a binary that was not found; its' : 'binaries that were not found; their';
    return [
        !report.summary[0].samples && caution('No sample matches.'),
        report.recordings.some(row => !row.complete) &&
            caution('The recording was cut short or damaged. This is the part that could be read.'),
        unnamed >= 0.05 && caution(`By ${weight}, ${percent(unnamed)} is in ${where} code has no names.`),
    ];
}

/** @param {Page} page */
export function summarySection(page) {
    const {report} = page;
    const findings = [...memoryFindings(report), ...inferredFindings(report), ...sharingFindings(report),
        ...stallFindings(report), ...codeFindings(report, page), ...cautions(report, page)].filter(Boolean);
    return [tiles(report), findings.length > 0 && element('ul', {class: 'findings'}, findings)];
}
