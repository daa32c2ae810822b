// What a report answered, as answers.c writes it.
import {code, element, withCode} from './elements.js';
import {visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {{columns: string[], styles: string[], rows: unknown[][]}} Result */
/** @typedef {{command: string, results: Result[], notes: string[], error?: string}} Answer */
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
 * What a report would have told at a terminal, without the hints that a page answers in its own way.
 * @param {string[]} notes
 */
export const worthTelling = notes => [...new Set(notes
    .filter(message => !/^See |--limit 0|^Weight: |value for (missed_level|remote|data_type)/.test(message))
    .map(message => message.replace(/^.*?; events:/s, 'Events:').replace(/\.?$/, '.')))];

/**
 * That a table is cut, and the command that lists all of it.
 * @param {string[]} notes
 * @param {string} [command] If the page does not show it anyway.
 */
export function cutNote(notes, command) {
    const cut = notes.find(message => message.includes('--limit 0'));
    return cut && element('p', {class: 'note'}, cut.replace(/;.*/, '. '),
        code(command ? `${command} --limit 0` : '--limit 0'), ' lists all.');
}

/**
 * That a report does not apply to a recording is no alarm.
 * @param {string} message It may have several lines.
 */
export function failure(message) {
    const text = message.split('\n').map(visible).join('\n').replace(/^(this|the) /, word => `T${word.slice(1)}`);
    return /^This does not apply/.test(text) ? element('p', {class: 'empty'}, withCode(text))
        : element('p', {class: 'failure', role: 'alert'}, text);
}
