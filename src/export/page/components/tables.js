// Tables that sort by any column and filter by text, both as the cells read.
import {element, refill} from './elements.js';
import {explain} from './tooltip.js';
import {amount, baseName, commas, duration, largest, percent, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {{name: string, style: string, kind: string, most: number}} Column */
/** @typedef {{filter: string, all: boolean, sorted?: string, ascending?: boolean}} TableView How a reader set it. */
/**
 * @typedef {object} TableOptions
 * @property {string[]} [omitted]
 * @property {Record<string, string>} [labels] Headings other than the columns' names.
 * @property {number} [firstRows]
 * @property {boolean} [keepsEmpty] Shows the columns that have no value, too.
 * @property {TableView} [view] To keep it from one table to the next.
 * @property {{has: (row: Row) => boolean, toggle: (row: Row) => void}} [selection]
 * @property {(row: Row) => import('./elements.js').Content} [action] What ends a row, such as a link.
 */

const LONG_TEXT = 24;
/** @type {(format: (number: number) => string) => (number: number) => string} */
const signed = format => number => (number > 0 ? '+' : '') + format(number);
/** @type {Record<string, ((number: number) => string) | undefined>} */
const NUMBER_FORMATS = {
    count: commas, amount, fraction: percent, share: percent, delta: signed(amount), change: signed(percent),
    decimal: number => number.toLocaleString('en-US', {minimumFractionDigits: 1, maximumFractionDigits: 1}),
    ratio: number => number.toPrecision(3),
    chance: number => number < 0.001 ? '<0.001' : number.toFixed(3),
    duration: nanoseconds => duration(nanoseconds / 1e6),
    time_delta: signed(nanoseconds => duration(nanoseconds / 1e6)),
};

/** @type {(value: any, column: Column) => string} */
function cellText(value, {style}) {
    if (value === null || value === undefined)
        return '–';
    if (style === 'flag')
        return value ? 'yes' : 'no';
    return visible(style === 'path' ? baseName(value) : NUMBER_FORMATS[style]?.(value) ?? value);
}

/**
 * @param {any} value
 * @param {Column} column
 */
export function tableCell(value, column) {
    const text = cellText(value, column);
    if (value === null)
        return element('td', {class: `unknown ${column.kind}`}, text);
    if (column.style === 'share')
        return element('td', {class: 'share', style: `--bar-length: ${value / column.most || 0}`}, text);
    const isLong = column.kind === 'name' && text.length > LONG_TEXT;
    const cell = element('td', {class: column.kind}, isLong ? element('span', {class: 'long'}, text) : text);
    if (isLong || ['path', 'amount', 'delta'].includes(column.style))
        [cell, ...cell.children].forEach(part => explain(part, () => [typeof value === 'number' ? commas(value) : value]));
    return cell;
}

/** @type {(a: any, b: any, column: Column) => number} */
function compareValues(a, b, column) {
    if (['address', 'offset'].includes(column.style) && [a, b].every(value => /^0x[\da-f]+$/.test(value)))
        [a, b] = [BigInt(a), BigInt(b)];
    if (typeof a === 'string' || typeof b === 'string')
        return cellText(a, column).localeCompare(cellText(b, column), 'en', {numeric: true});
    return Number(a > b) - Number(a < b);
}

/**
 * A plain number is an id or a line, which reads best as a name does.
 * @type {(name: string, style: string, values: any[]) => Column}
 */
export function describeColumn(name, style, values) {
    const kind = ['share', 'prose'].includes(style) ? style : NUMBER_FORMATS[style] ? 'number' : 'name';
    return {name, style, kind, most: style === 'share' ? largest(values) : 0};
}

/**
 * The rows that a view lets through, in its order. Unknown values come last in either direction.
 * @type {(rows: Row[], columns: Column[], view: TableView) => Row[]}
 */
function arrange(rows, columns, view) {
    const sought = view.filter.trim().toLowerCase();
    /** @type {(text: string, column: Column) => boolean} */
    const matches = (text, column) =>
        text.toLowerCase().includes(sought) || (column.kind === 'number' && text.replaceAll(',', '').includes(sought));
    const found = rows.filter(row => !sought || columns.some(column => matches(cellText(row[column.name], column), column)));
    const column = columns.find(({name}) => name === view.sorted);
    return !column ? found : found.sort(({[column.name]: a}, {[column.name]: b}) => a === null || b === null
        ? Number(a === null) - Number(b === null) : (view.ascending ? 1 : -1) * compareValues(a, b, column));
}

/** @type {(row: Row, columns: Column[], options: TableOptions) => HTMLElement} */
function tableRow(row, columns, {selection, action}) {
    const cells = columns.map(column => tableCell(row[column.name], column));
    const end = action && element('td', {class: 'action'}, action(row));
    if (!selection)
        return element('tr', {}, cells, end);
    const key = JSON.stringify([row[columns[0].name], row.dso, row.pid]);
    const button = element('button', {'aria-pressed': selection.has(row), 'data-key': key}, [...cells[0].childNodes]);
    cells[0].append(button);
    /** @param {Event} event */
    const onclick = event => end?.contains(/** @type {Node} */ (event.target)) || selection.toggle(row);
    return element('tr', {class: selection.has(row) ? 'selectable selected' : 'selectable', onclick}, cells, end);
}

/** @type {(column: Column, view: TableView, label: string | undefined, draw: () => void) => HTMLElement} */
function heading(column, view, label, draw) {
    const isSorted = view.sorted === column.name;
    const sort = () => {
        view.ascending = isSorted ? !view.ascending : ['name', 'prose'].includes(column.kind);
        view.sorted = column.name;
        draw();
    };
    return element('th',
        {scope: 'col', class: column.kind, 'aria-sort': isSorted ? view.ascending ? 'ascending' : 'descending' : undefined},
        element('button', {onclick: sort, 'data-key': `sort ${column.name}`}, visible(label ?? column.name)));
}

/**
 * @param {import('./answers.js').Rows} data It has a row.
 * @param {TableOptions} [options]
 */
export function table({rows, styles, names = Object.keys(rows[0])}, options = {}) {
    const {omitted = [], labels = {}, firstRows = 10, keepsEmpty, view = {filter: '', all: false}} = options;
    const columns = names
        .filter((name, index) => !omitted.includes(name) && (keepsEmpty || name !== 'basis' || rows[0].basis !== 'measured') &&
            (keepsEmpty || (options.selection && !index) || rows.some(row => row[name] !== null)))
        .map(name => describeColumn(name, styles[name], rows.map(row => row[name])));
    /** @type {(name: string) => string} */
    const labelOf = name => Object.hasOwn(labels, name) ? labels[name] : keepsEmpty ? name : name.replaceAll('_', ' ');
    const isShort = rows.length <= firstRows + 2;
    const grid = element('table');
    const empty = element('p', {class: 'empty', role: 'status'});
    const more = element('button', {'data-key': 'more', onclick: () => { view.all = !view.all; draw(); }});
    const search = element('input', {
        type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows', value: view.filter, 'data-key': 'filter',
        oninput: () => { view.filter = search.value; draw(); },
    });

    function draw() {
        const found = arrange(rows, columns, view);
        const shown = found.filter((row, index) => view.all || isShort || index < firstRows || options.selection?.has(row));
        refill(grid, [
            element('thead', {}, element('tr', {}, columns.map(column => heading(column, view, labelOf(column.name), draw)),
                options.action && element('td'))),
            element('tbody', {}, shown.map(row => tableRow(row, columns, options)))]);
        empty.hidden = found.length > 0;
        empty.textContent = found.length ? '' : `None of these rows has “${visible(view.filter.trim())}”.`;
        more.hidden = isShort || found.length <= firstRows;
        more.textContent = view.all ? 'Show fewer' : `Show ${commas(found.length)} rows`;
    }

    draw();
    return element('div', {}, element('div', {class: 'scroll'}, grid), empty,
        (!isShort || view.filter) && element('div', {class: 'controls'}, search, more));
}
