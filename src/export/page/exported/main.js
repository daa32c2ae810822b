// The page of `export html`. A section that has no data is left out.
import {rowsOf} from '../components/answers.js';
import {byId, choice, element, nodesOf, refill} from '../components/elements.js';
import {startTooltips} from '../components/tooltip.js';
import {sectionsOf} from './sections.js';
import {header} from './summary.js';

/** @type {import('./sections.js').Data} */
const data = JSON.parse(byId('data').textContent ?? '');
// A weight does not apply if the events that were asked for have no common unit.
const weights = Object.keys(data.weighed).filter(name => !data.weighed[name].top_code?.error);
const first = [data.chosen_weight, 'cost', 'period', 'samples'].find(name => name && weights.includes(name)) ?? 'samples';
/** @type {import('./sections.js').Arrays} */
const report = Object.fromEntries(Object.entries(data.answers).map(([name, answer]) => [name, rowsOf(answer).rows]));
/** @type {import('./sections.js').Kept} */
const kept = {flame: {path: [], search: ''}, tables: new Map(), verdict: 'all'};

/** @param {string} weight */
function show(weight) {
    const sections = sectionsOf({data, report, weight, weighed: data.weighed[weight] ?? {}, kept})
        .filter(([, , content]) => nodesOf(content).length);
    refill(byId('links'), sections.map(([id, title]) => element('a', {href: `#${id}`}, title)));
    refill(byId('sections'), sections.map(([id, title, content]) =>
        element('section', {id, 'aria-label': title}, id !== 'overview' && element('h2', {}, title), content)));
}

refill(byId('header'), header(report, data));
refill(byId('weights'), weights.length > 1 && ['Weight', choice('Weight', weights, first, show)]);
show(first);
byId('footer').append(`Made by perfdb ${data.perfdb_version}. Latencies are in core cycles. ` +
    'Cost, or wait, is latency times period. A dash stands for what was not measured.');
startTooltips();
