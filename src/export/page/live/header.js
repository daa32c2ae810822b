// The head of the live page: which recording and event it shows, and how far the recording can be trusted.
import {code, element} from '../components/elements.js';
import {counted, duration, machineOf, visible} from '../components/values.js';
import {tagOf} from './recordings.js';
import {NOTHING} from './selection.js';
import {go} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */

/**
 * @param {string} label
 * @param {[string, string][]} entries Each is a value and its text.
 * @param {string | null} chosen
 * @param {(value: string) => void} choose
 */
export function menu(label, entries, chosen, choose) {
    const options = entries.map(([value, text]) =>
        element('option', {value, selected: value === chosen ? '' : undefined}, visible(text)));
    const select = element('select', {'data-key': label, 'aria-label': label, onchange: () => choose(select.value)},
        !entries.some(([value]) => value === chosen) && element('option', {selected: '', disabled: ''}, 'choose one'), options);
    return element('label', {}, `${label} `, select);
}

/** @type {(label: string, recordings: Row[], chosen: Row | undefined, choose: (tag: string) => void) => HTMLElement} */
export const recordingMenu = (label, recordings, chosen, choose) =>
    menu(label, recordings.map(row => [tagOf(row), `${row.recording_id}: ${row.name}`]), chosen ? tagOf(chosen) : null, choose);

/** @param {Row} recording Of `info`. */
function cautions(recording) {
    const found = [
        !recording.complete && 'It was cut short or damaged; this is the part that could be read.',
        recording.lost && `${counted(recording.lost, 'sample')} lost.`,
        ...recording.sentences,
        recording.missing_binary_list.length &&
            `Not found, so their code has no names: ${recording.missing_binary_list.join(' ')}.`,
    ].filter(Boolean);
    return found.length > 0 && element('details', {class: 'warning'},
        element('summary', {}, `${counted(found.length, 'note')} on what was lost, skipped or guessed`),
        found.map(text => element('p', {}, visible(text))), element('p', {}, code('perfdb info'), ' tells more.'));
}

/**
 * @param {Row[]} recordings
 * @param {Row | undefined} recording
 */
export function header(recordings, recording) {
    const afresh = {...NOTHING, event: null, weight: null, function: null, type: null, line: null, old: null};
    document.title = recording ? `${visible(recording.name)} · perfdb` : 'perfdb';
    return [
        element('div', {class: 'controls'}, element('h1', {}, 'perfdb'), recordings.length > 0 &&
            recordingMenu('Recording', recordings, recording, r => go({...afresh, r}))),
        recording && [element('p', {}, [counted(recording.samples, 'sample'),
            recording.seconds !== null && duration(recording.seconds * 1000), machineOf(recording)].filter(Boolean).join(' · ')),
        cautions(recording)],
    ];
}
