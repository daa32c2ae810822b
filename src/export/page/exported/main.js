// The page of `export html`. A section that has no data is left out.
import {byId, choice, element, nodesOf, refill} from '../components/elements.js';
import {startTooltips} from '../components/tooltip.js';
import {sectionsOf} from './sections.js';
import {header} from './summary.js';

/** @type {import('./sections.js').Report} */
const report = JSON.parse(byId('data').textContent ?? '');
// A weight does not apply if the events that were asked for have no common unit.
const weights = Object.keys(report.weighed).filter(name => !report.weighed[name].views.top_code.error);
/** @type {(weight: string) => string} */
const nameOf = weight => report.is_off_cpu && weight === 'period' ? 'off_cpu' : weight;
const first = [report.chosen_weight, 'cost', 'period', 'samples'].find(name => weights.includes(name)) ?? 'samples';
/** @type {import('./sections.js').Kept} */
const kept = {flame: {path: [], search: ''}, tables: new Map(), verdict: 'all'};

/** @param {string} weight */
function show(weight) {
    const sections = sectionsOf({report, weight: nameOf(weight), weighed: report.weighed[weight], kept,
        tree: report.flames.find((/** @type {{weight: string}} */ tree) => tree.weight === weight),
    }).filter(([, , content]) => nodesOf(content).length);
    refill(byId('links'), sections.map(([id, title]) => element('a', {href: `#${id}`}, title)));
    refill(byId('sections'), sections.map(([id, title, content]) =>
        element('section', {id, 'aria-label': title}, id !== 'overview' && element('h2', {}, title), content)));
}

refill(byId('header'), header(report));
refill(byId('weights'), weights.length > 1 && ['Weight', choice('Weight', weights, first, show, nameOf)]);
show(first);
byId('footer').append(`Made by perfdb ${report.perfdb_version}. Latencies are in core cycles. ` +
    'Cost, or wait, is latency times period. A dash stands for what was not measured.');
startTooltips();
