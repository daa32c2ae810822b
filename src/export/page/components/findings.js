// The rows of `diagnose`, each with a picture of its evidence.
import {scaleLog} from 'd3-scale';
import {noted, noteText, rowsOf} from './answers.js';
import {badge, code, element, withCode} from './elements.js';
import {layoutPicture} from './layout.js';
import {byteGrid, byteLegend} from './lines.js';
import {baseName, bytes, counted, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {import('./elements.js').Content} Content */
/** @typedef {import('./answers.js').Answer} Answer */
/**
 * @typedef {object} Surroundings
 * @property {Record<string, Answer | undefined>} evidence For the finding of rank N, `layout_N` or `line_N`.
 * @property {number} lineSize
 * @property {import('./tables.js').Linker} linked
 * @property {(finding: Row) => Content} [action]
 */

/** @param {number} fraction */
const whole = fraction => `${Math.round(100 * fraction)}%`;

/** @param {Row} finding */
function gain({gain_low: low, gain_high: high, share}) {
    const [words, sure, most] = high === null ? [`${whole(share)} of the memory cost`, share, share]
        : [`saves ${whole(low)} to ${whole(high)} of the CPU time`, low, high];
    return element('span', {class: 'gain'}, element('i', {style: `--sure: ${100 * sure}%; --most: ${100 * most}%`}), words);
}

/** @param {Row} finding */
function againstCaches(finding) {
    /** @type {[string, number][]} */
    const sizes = [['working set', finding.working_set], ['last cache', finding.last_cache_size], ['L2', finding.l2_size]];
    const numbers = sizes.map(([, size]) => size);
    const x = scaleLog().domain([Math.min(...numbers) / 4, Math.max(...numbers)]).range([0, 100]);
    return [element('div', {class: 'sizes'}, sizes.map(([name, size], index) => [element('span', {}, name),
        element('span', {}, element('i', {class: index ? '' : 'used', style: `width: ${x(size)}%`})),
        element('span', {}, `${index ? '' : 'about '}${bytes(size)}`)])),
    element('div', {class: 'legend'}, 'On a log scale.')];
}

/** @type {(finding: Row, surroundings: Surroundings) => Content} */
function picture(finding, {evidence, lineSize}) {
    const [fields, accesses] = ['layout', 'line'].map(kind => rowsOf(evidence[`${kind}_${finding.rank}`]).rows);
    return [finding.working_set && againstCaches(finding),
        fields.length > 0 && layoutPicture(finding.data_type, fields, lineSize),
        accesses.length > 0 && [byteGrid(accesses, lineSize), byteLegend(accesses)]];
}

/** @type {(finding: Row, surroundings: Surroundings) => HTMLElement} */
function article(finding, surroundings) {
    /** @type {(name: string, text?: string) => Content} */
    const named = (name, text = finding[name]) => finding[name] !== null && surroundings.linked(name, finding, code(text));
    /** @type {[string, Content][]} */
    const parts = [
        ['Where', finding.symbol && [named('symbol'),
            finding.file && [' at ', named('line', `${baseName(finding.file)}:${finding.line}`)],
            finding.source && element('pre', {}, visible(finding.source))]],
        ['Data', (finding.data ?? finding.alloc_site ?? finding.cache_line) && [named('data'),
            finding.alloc_site && [' allocated in ', named('alloc_site')],
            finding.cache_line && [' in line ', named('cache_line')]]],
        ['Why', withCode(visible(finding.evidence))], ['Change', withCode(visible(finding.change))]];
    return element('article', {class: 'finding'},
        element('h3', {}, `${finding.rank}. ${finding.finding.replaceAll('_', ' ')}`, finding.basis === 'inferred' && badge(),
            gain(finding)),
        element('div', {},
            element('dl', {}, parts.map(([name, content]) => content && [element('dt', {}, name), element('dd', {}, content)])),
            element('div', {class: 'controls'}, surroundings.action?.(finding),
                element('span', {class: 'hint'}, `It rests on ${counted(finding.samples, 'sample')}. `, code(finding.command)))),
        element('div', {class: 'evidence'}, picture(finding, surroundings)));
}

/** @type {(answer: Answer, surroundings: Surroundings) => Content} */
export function findings(answer, surroundings) {
    /** @type {(wanted: string) => Content[]} */
    const sentences = wanted => answer.coded_notes.filter(note => note.code === wanted)
        .map(note => withCode(noteText(note, answer)));
    const unseen = sentences('not_shown');
    return [rowsOf(answer).rows.map(finding => article(finding, surroundings)),
        noted(answer, 'no_findings') && element('p', {class: 'no-finding'}, sentences('no_findings')),
        unseen.length > 0 && element('details', {}, element('summary', {}, 'What this recording cannot show'),
            unseen.map(sentence => element('p', {class: 'note'}, sentence)))];
}
