// The head of the exported page: what was recorded, the main figures, and how far they can be trusted.
import {noted, rowsOf} from '../components/answers.js';
import {code, element} from '../components/elements.js';
import {verdictCounts} from '../components/lines.js';
import {amountOf, commas, counted, duration, machineOf, percent, plural, sum, visible} from '../components/values.js';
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

/** @param {string} text */
const caution = text => element('li', {class: 'warning'}, element('a', {href: '#quality'}, text));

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
    const found = cautions(report, page).filter(Boolean);
    return [tiles(report), found.length > 0 && element('ul', {class: 'cautions'}, found)];
}
