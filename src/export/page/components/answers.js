// What a report answered, as answer_json.c writes it.
import {code, element, withCode} from './elements.js';
import {visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {{columns: string[], styles: string[], rows: unknown[][]}} Result */
/** @typedef {{code: string, level: string, text: string, values: Record<string, any>}} Note */
/** @typedef {{command: string, results: Result[], coded_notes: Note[], error?: string, error_code?: string}} Answer */
/**
 * @typedef {object} Rows
 * @property {Row[]} rows
 * @property {Record<string, string>} styles
 * @property {string[]} names In the order of the columns.
 * @property {number} [available] Set if the report has more rows than these; Infinity if it does not tell how many.
 */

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


/**
 * The values of an answer's note, if it has one with this code.
 * @type {(answer: Answer | undefined, noteCode: string) => Record<string, any> | undefined}
 */
export const noted = (answer, noteCode) => answer?.coded_notes.find(note => note.code === noteCode)?.values;

/** @type {(answer: Answer | undefined) => Rows} */
export const rowsOf = answer => ({...rowsOfResult(answer?.results[0]), available: noted(answer, 'rows_cut')?.available});

/** The notes that a page answers in its own way. */
const ANSWERED_BY_PAGE = ['next_step', 'rows_cut', 'weight', 'nothing_matches', 'frames_kept', 'no_findings', 'not_shown',
    'total_change', 'finding_gone', 'finding_new', 'finding_stays', 'gain_measured', 'has_advice'];
const KEYS_ADDED_BY_PAGE = ['missed_level', 'remote', 'data_type'];

/**
 * A reader of a page is not in the database's folder, so each command of perfdb's gets the -d of an answer's own.
 * @type {(text: string, answer: Answer) => string}
 */
export function withDatabase(text, {command}) {
    const option = command?.match(/ -d (?:'[^']*'|\\.|[^\s'])+/)?.[0] ?? '';
    return text.replace(/`perfdb (?!track|columns)([a-z]+)([^`]*)`/g,
        (whole, name, rest) => rest.includes(' -d ') ? whole : `\`perfdb ${name}${option}${rest}\``);
}

/** @type {(note: Note, answer: Answer) => string} */
export const noteText = ({code: noteCode, level, text, values}, answer) => (noteCode === 'selection' ? `Events: ${values.events}`
    : visible(`${level === 'warning' ? 'warning: ' : ''}${withDatabase(text, answer)}`)).replace(/\.?$/, '.');

/**
 * What reports would have told at a terminal, each sentence once.
 * @param {(Answer | undefined)[]} answers
 * @param {string[]} [omitted] More codes to leave out.
 */
export const worthTelling = (answers, omitted = []) => [...new Set(answers.flatMap(answer => answer?.coded_notes
    .filter(note => ![...ANSWERED_BY_PAGE, ...omitted].includes(note.code))
    .filter(note => note.code !== 'key_unknown' || !KEYS_ADDED_BY_PAGE.includes(note.values.key))
    .map(note => noteText(note, answer)) ?? []))];

/**
 * For a page that cannot ask for more: the command that lists all of a table that is cut.
 * @param {Answer} answer
 */
export const cutNote = answer => noted(answer, 'rows_cut') && element('p', {class: 'note'},
    'It is cut, so it cannot be sorted or filtered here. ',
    answer.command && [code(`${answer.command} --limit 0`), ' lists all.']);

/**
 * That a report does not apply to a recording is no alarm.
 * @param {string} message It may have several lines.
 * @param {string} [errorCode]
 */
export function failure(message, errorCode) {
    const text = message.split('\n').map(visible).join('\n').replace(/^(this|the) /, word => `T${word.slice(1)}`);
    return errorCode === 'does_not_apply' ? element('p', {class: 'empty'}, withCode(text))
        : element('p', {class: 'failure', role: 'alert'}, withCode(text));
}
