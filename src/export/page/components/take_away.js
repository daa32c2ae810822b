// Copies rows to the clipboard, or saves them as CSV, with whole names and exact numbers.
import {element} from './elements.js';
import {counted} from './values.js';

/** @typedef {import('./answers.js').Rows} Rows */

/** The minifier would turn an escape into the character itself, and an export holds no control character. */
const TAB = String.fromCharCode(9);

/**
 * As in the command line's CSV, text that a spreadsheet would run gets a quote first.
 * @type {(value: unknown, separator: string) => string}
 */
function field(value, separator) {
    const isFormula = typeof value === 'string' && /^[=+\-@\t\r]/.test(value) && !/^-\d+$/.test(value);
    const text = `${isFormula ? "'" : ''}${value ?? ''}`;
    return text.includes(separator) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @type {(data: Rows, separator: string) => string} */
const separated = ({names, rows}, separator) => [names, ...rows.map(row => names.map(name => row[name]))]
    .map(values => `${values.map(value => field(value, separator)).join(separator)}\n`).join('');

/** @param {Rows} data */
function save(data) {
    const href = URL.createObjectURL(new Blob([separated(data, ',')], {type: 'text/csv'}));
    element('a', {href, download: 'perfdb.csv'}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {Rows} data */
function copy(data) {
    if (!navigator.clipboard)
        throw new Error('A browser copies only on localhost or with HTTPS. Download the rows instead.');
    return navigator.clipboard.writeText(separated(data, TAB));
}

/** @param {() => Rows | Promise<Rows>} allRows */
export function takeAway(allRows) {
    const outcome = element('output');
    /** @type {(label: string, done: string, take: (data: Rows) => unknown) => HTMLElement} */
    const button = (label, done, take) => element('button', {'data-key': label, class: 'quiet', async onclick() {
        try {
            outcome.textContent = '…';
            const data = await allRows();
            await take(data);
            outcome.textContent = `${counted(data.rows.length, 'row')} ${done}.`;
        } catch (error) {
            outcome.textContent = /** @type {Error} */ (error).message;
        }
    }}, label);
    return [button('Copy', 'copied', copy), button('Download', 'saved', save), outcome];
}
