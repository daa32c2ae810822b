// What a report answered, as answer_json.c writes it.
import {code, element, withCode} from './elements.js';
import {commas, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {{columns: string[], styles: string[], rows: unknown[][]}} Result */
/** @typedef {{code: string, level: string, text: string, values: Record<string, any>}} Note */
/** @typedef {{command: string, results: Result[], coded_notes: Note[], error?: string, error_code?: string}} Answer */
/** @typedef {{rows: Row[], styles: Record<string, string>, names?: string[]}} Rows `names` orders the columns. */

/**
 * @param {Result | undefined} result
 * @returns {Rows}
 */
export function rowsOfResult(result) {
    const {columns = [], styles = [], rows = []} = result ?? {};
    const names = columns.map((name, index) => columns.indexOf(name) < index ? `${name}:${index + 1}` : name);
    /** @type {(values: any[]) => Record<string, any>} */
    const named = values => Object.fromEntries(names.map((name, index) => [name, values[index]]));
    return {names, styles: named(styles), rows: rows.map(named)};
}

/** @param {Answer | undefined} answer */
export const rowsOf = answer => rowsOfResult(answer?.results[0]);

/**
 * The values of an answer's note, if it has one with this code.
 * @type {(answer: Answer | undefined, noteCode: string) => Record<string, any> | undefined}
 */
export const noted = (answer, noteCode) => answer?.coded_notes.find(note => note.code === noteCode)?.values;

/** The hints that a page answers in its own way. */
const ANSWERED_BY_PAGE = ['next_step', 'rows_cut', 'weight', 'nothing_matches', 'frames_kept'];
const KEYS_ADDED_BY_PAGE = ['missed_level', 'remote', 'data_type'];

/** @param {Note} note */
const sentenceOf = ({code: noteCode, level, text, values}) => (noteCode === 'selection' ? `Events: ${values.events}`
    : `${level === 'warning' ? 'warning: ' : ''}${text}`).replace(/\.?$/, '.');

/**
 * What reports would have told at a terminal, each sentence once.
 * @param {(Answer | undefined)[]} answers
 * @param {string[]} [omitted] More codes to leave out.
 */
export const worthTelling = (answers, omitted = []) => [...new Set(answers.flatMap(answer => answer?.coded_notes ?? [])
    .filter(note => ![...ANSWERED_BY_PAGE, ...omitted].includes(note.code))
    .filter(note => note.code !== 'key_unknown' || !KEYS_ADDED_BY_PAGE.includes(note.values.key)).map(sentenceOf))];

/**
 * That a table is cut, and the command that lists all of it.
 * @param {Answer} answer
 * @param {string} [command] If the page does not show it anyway.
 */
export function cutNote(answer, command) {
    const cut = noted(answer, 'rows_cut');
    return cut && element('p', {class: 'note'}, `${commas(cut.shown)} of ${commas(cut.available)} rows. `,
        answer.command && [code(command ? `${command} --limit 0` : '--limit 0'), ' lists all.']);
}

/**
 * That a report does not apply to a recording is no alarm.
 * @param {string} message It may have several lines.
 * @param {string} [errorCode]
 */
export function failure(message, errorCode) {
    const text = message.split('\n').map(visible).join('\n').replace(/^(this|the) /, word => `T${word.slice(1)}`);
    return errorCode === 'does_not_apply' ? element('p', {class: 'empty'}, withCode(text))
        : element('p', {class: 'failure', role: 'alert'}, text);
}
