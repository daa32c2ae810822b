// The head of the live page: which recording and event it shows, and how far the recording can be trusted.
import {choice, element, withCode} from '../components/elements.js';
import {counted, duration, machineOf, visible} from '../components/values.js';
import {tagOf, weightName, weightsOf} from './recordings.js';
import {go, readState} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('./recordings.js').Listing} Listing */

/** The parts of the URL that say nothing of one recording's code, data or time. */
const OF_ANY_RECORDING = /^(token|tab|weight|event|sql|draft|measure|.*-(by|sorted|ascending))$/;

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

/**
 * Another event keeps the selection, but for what its samples do not have.
 * @param {import('./panel.js').Context} context
 */
export function weightControls({recording, profile, event, weight}) {
    /** @type {(chosen: string) => void} */
    const chooseEvent = chosen => go({
        event: chosen, ...!profile.timed.includes(chosen) && {latency: null},
        ...!profile.ofMemory.includes(chosen) && {level: null, field: null, site: null, struct: null, address: null},
    });
    return [recording.event_list.length > 1 &&
        menu('Event', recording.event_list.map((/** @type {string} */ name) => [name, name]), event, chooseEvent),
    choice('Weight', weightsOf(profile, event), weight, chosen => go({weight: chosen}), name => weightName(profile, name))];
}

/** @type {(recording: Row, database: Listing) => import('../components/elements.js').Content} */
function cautions(recording, {inCommands}) {
    const found = [
        !recording.complete && 'It was cut short or damaged; this is the part that could be read.',
        recording.lost && `${counted(recording.lost, 'sample')} lost.`,
        ...recording.sentences,
        recording.missing_binary_list.length &&
            `Not found, so their code has no names: ${recording.missing_binary_list.join(' ')}.`,
    ].filter(Boolean);
    return found.length > 0 && element('details', {class: 'warning'},
        element('summary', {}, `${counted(found.length, 'note')} on what was lost, skipped or guessed`),
        [...found, '`perfdb info` tells more.'].map(text => element('p', {}, withCode(inCommands(visible(text))))));
}

/**
 * @param {Listing} database
 * @param {Row | undefined} recording
 */
export function header(database, recording) {
    const {recordings} = database;
    const afresh = () =>
        Object.fromEntries([...readState().keys()].filter(part => !OF_ANY_RECORDING.test(part)).map(part => [part, null]));
    document.title = recording ? `${visible(recording.name)} · perfdb` : 'perfdb';
    return [
        element('div', {class: 'controls'}, element('h1', {}, 'perfdb'), recordings.length > 0 &&
            recordingMenu('Recording', recordings, recording, r => go({...afresh(), r}))),
        recording && [element('p', {}, [counted(recording.samples, 'sample'),
            recording.seconds !== null && duration(recording.seconds * 1000), machineOf(recording)].filter(Boolean).join(' · ')),
        cautions(recording, database)],
    ];
}
