// Before and after: the total, the findings that went or came, and the rows of `diff`.
import {changes} from '../components/changes.js';
import {choice, element} from '../components/elements.js';
import {table} from '../components/tables.js';
import {recordingMenu} from './header.js';
import {linkedWithin} from './links.js';
import {findRecording, tagOf, weightName} from './recordings.js';
import {grouped, keysWithValues} from './report_tabs.js';
import {go, settle} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */

const KEYS = ['symbol', 'symbol,line', 'dso', 'comm', 'served_by', 'data_field', 'alloc_site'];
const NOTHING_TO_COMPARE = 'There is one recording. Import another to compare.';

/**
 * Unless the URL says otherwise, the recording at hand is compared with its neighbour, and the earlier one is the old.
 * @param {import('./panel.js').Context} context
 * @returns {(Row | undefined)[]}
 */
function sidesOf({state, recordings, recording}) {
    const later = Math.max(recordings.indexOf(recording), 1);
    return ['old', 'new'].map((side, index) => state.has(side) ? findRecording(recordings, state.get(side))
        : recordings[later - 1 + index]);
}

/** @param {string} text */
const empty = text => element('p', {class: 'empty'}, text);

/** @type {import('./panel.js').Tab} */
export const diffTab = {
    title: 'Diff', uses: [], hasWeight: true,
    plan(context) {
        const {state, recordings, profile, weight, event} = context;
        const [old, now] = sidesOf(context);
        const menus = [recordingMenu('Old', recordings, old, tag => go({old: tag})),
            recordingMenu('New', recordings, now, tag => go({new: tag}))];
        if (!old || !now) {
            const gone = [element('div', {class: 'controls'}, menus), empty('A recording of this link is gone.')];
            return [{id: 'changes', title: 'Diff', controls: state.has('old') ? gone : empty(NOTHING_TO_COMPARE)}];
        }
        settle({old: tagOf(old), new: tagOf(now)});
        const measure = state.get('measure') ?? 'amounts';
        // Two recordings often name one event differently, and then `diff` finds the pair by itself.
        const isShared = [old, now].every(side => side.event_list.includes(event));
        const options = {old: old.recording_id, new: now.recording_id, event: isShared ? event : state.get('event'), weight};
        const keys = keysWithValues(profile, [...new Set([...weight === 'hitm' ? ['data_field'] : [], ...KEYS])]);
        const rows = grouped(context, {id: 'diff', title: 'What changed', report: 'diff', keys,
            options: {...options, relative: measure === 'shares'}});
        return [{
            id: 'changes', title: `From ${old.name} to ${now.name}, by ${weightName(profile, weight)}`, ifEmpty: null,
            controls: element('div', {class: 'controls'}, menus,
                element('button', {'data-key': 'swap', onclick: () => go({old: tagOf(now), new: tagOf(old)})}, 'Swap')),
            question: {report: 'diff', options: {...options, by: 'dso', findings: true, limit: 1}},
            draw: (_, __, answer) => changes(answer),
        }, {
            ...rows, draw: (data, view) => table(data, {view, firstRows: 25, linked: linkedWithin({recording_tag: tagOf(now)})}),
            controls: [rows.controls, element('div', {class: 'controls'},
                choice('Compare', ['amounts', 'shares'], measure, chosen => go({measure: chosen})))],
        }];
    },
};
