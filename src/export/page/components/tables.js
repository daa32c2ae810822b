// Tables that sort by any column and filter by name. Both are of all the report's rows, or else are not offered.
import {element, refill} from './elements.js';
import {takeAway} from './take_away.js';
import {explain} from './tooltip.js';
import {amount, baseName, commas, duration, largest, percent, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {import('./answers.js').Rows} Rows */
/** @typedef {import('./elements.js').Content} Content */
/** @typedef {{name: string, style: string, kind: string, most: number, label?: string}} Column */
/** @typedef {(column: string, row: Row, content: Content) => Content} Linker Makes a link of a name that has a view. */
/**
 * @typedef {object} TableView How a reader set it.
 * @property {string} filter
 * @property {boolean} all
 * @property {string} [sorted]
 * @property {boolean} [ascending]
 * @property {boolean} [isArranged] The rows have this order and filter already.
 * @property {() => void} [askAgain] Gets the rows that have them.
 * @property {(result: number) => Promise<Rows>} [allRows]
 */
/**
 * @typedef {object} TableOptions
 * @property {string[]} [omitted]
 * @property {Record<string, string>} [labels] Headings other than the columns' names.
 * @property {number} [firstRows]
 * @property {boolean} [keepsEmpty] Shows the columns that have no value, too.
 * @property {number} [result] Which of its answer's it is.
 * @property {TableView} [view] To keep it from one table to the next.
 * @property {{has: (row: Row) => boolean, toggle?: (row: Row) => void}} [selection]
 * @property {Linker} [linked]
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
 * On a phone a row wraps, and each cell shows its label.
 * @type {(row: Row, column: Column, linked?: Linker) => HTMLElement}
 */
export function tableCell(row, column, linked) {
    const value = row[column.name];
    const text = cellText(value, column);
    const label = {'data-label': column.label};
    if (value === null)
        return element('td', {class: `unknown ${column.kind}`, ...label}, text);
    if (column.style === 'share')
        return element('td', {class: 'share', style: `--bar-length: ${value / column.most || 0}`, ...label}, text);
    const isLong = column.kind === 'name' && text.length > LONG_TEXT;
    const content = linked ? linked(column.name, row, text) : text;
    const cell = element('td', {class: column.kind, ...label}, isLong ? element('span', {class: 'long'}, content) : content);
    if (isLong || ['path', 'amount', 'delta'].includes(column.style))
        [cell, ...cell.querySelectorAll('*')].forEach(part =>
            explain(part, () => [typeof value === 'number' ? commas(value) : value]));
    return cell;
}

/** @type {(a: any, b: any, column: Column) => number} */
function compareValues(a, b, column) {
    if ([a, b].every(value => /^(-?\d+|0x[\da-f]+)$/.test(value)))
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
 * As --match and --order-by do. Unknown values come last in either direction.
 * @type {(rows: Row[], columns: Column[], view: TableView) => Row[]}
 */
function arrange(rows, columns, view) {
    const sought = view.filter.trim().toLowerCase();
    const found = rows.filter(row => !sought ||
        columns.some(column => !NUMBER_FORMATS[column.style] &&
            cellText(row[column.name], column).toLowerCase().includes(sought)));
    const column = columns.find(({name}) => name === view.sorted);
    return !column ? found : found.sort(({[column.name]: a}, {[column.name]: b}) => a === null || b === null
        ? Number(a === null) - Number(b === null) : (view.ascending ? 1 : -1) * compareValues(a, b, column));
}

/** @type {(row: Row, columns: Column[], options: TableOptions) => HTMLElement} */
function tableRow(row, columns, {selection, linked}) {
    const cells = columns.map(column => tableCell(row, column, linked));
    const [isSelected, toggle] = [selection?.has(row), selection?.toggle];
    if (!toggle)
        return element('tr', {class: isSelected ? 'selected' : undefined}, cells);
    cells[0].prepend(element('button', {
        class: 'pick', 'aria-pressed': isSelected, 'aria-label': cells[0].textContent,
        'data-key': JSON.stringify([row[columns[0].name], row.dso, row.pid]),
    }));
    /** @param {Event} event */
    const onclick = event => /** @type {Element} */ (event.target).closest('a') || toggle(row);
    return element('tr', {class: isSelected ? 'selectable selected' : 'selectable', onclick}, cells);
}

/** @type {(column: Column, view: TableView, changed: (() => void) | undefined) => HTMLElement} */
function heading(column, view, changed) {
    const isSorted = view.sorted === column.name;
    const sort = () => {
        view.ascending = isSorted ? !view.ascending : ['name', 'prose'].includes(column.kind);
        view.sorted = column.name;
        changed?.();
    };
    const direction = view.ascending ? 'ascending' : 'descending';
    return element('th', {scope: 'col', class: column.kind, 'aria-sort': changed && isSorted ? direction : undefined},
        changed ? element('button', {onclick: sort, 'data-key': `sort ${column.name}`}, column.label) : column.label);
}

/**
 * Code goes by its address, as in a listing, and by its file offset only where the address is unknown.
 * @type {(data: Rows, options: TableOptions) => Column[]}
 */
function columnsOf({rows, styles, names}, {omitted = [], labels = {}, keepsEmpty, selection}) {
    /** @type {(name: string, index: number) => boolean} */
    const tells = (name, index) => name !== 'basis' && (!rows.length || Boolean(selection && !index) || rows.some(row =>
        row[name] !== null && !(name.endsWith('_offset') && row[name.replace('_offset', '_addr')])));
    return names.filter((name, index) => !omitted.includes(name) && (keepsEmpty || tells(name, index))).map(name => ({
        ...describeColumn(name, styles[name], rows.map(row => row[name])),
        label: visible(Object.hasOwn(labels, name) ? labels[name] : keepsEmpty ? name
            : name === 'period' && styles[name] === 'duration' ? 'time' : name.replaceAll('_', ' ')),
    }));
}

/** @type {(shown: number, found: number, available: number | undefined) => string} */
const rowCount = (shown, found, available) => available === Infinity ? `The first ${commas(shown)} rows`
    : shown < (available ?? found) ? `${commas(shown)} of ${commas(available ?? found)} rows` : '';

/**
 * @param {Rows} data
 * @param {TableOptions} [options]
 */
export function table(data, options = {}) {
    const {firstRows = 10, result = 0, view = {filter: '', all: false}} = options;
    const columns = columnsOf(data, options);
    const isPart = Boolean(data.available || view.isArranged);
    const changed = isPart ? view.askAgain : draw;
    const arranged = () => isPart ? data.rows : arrange(data.rows, columns, view);
    const isShort = data.rows.length <= firstRows + 2;
    const [grid, count] = [element('table', {class: 'rows'}), element('span', {class: 'hint count', role: 'status'})];
    const more = element('button', {'data-key': 'more', onclick: () => { view.all = !view.all; draw(); }});
    const search = element('input', {
        type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows', value: view.filter, 'data-key': 'filter',
        oninput: () => { view.filter = search.value; changed?.(); },
    });

    function draw() {
        const found = arranged();
        const shown = found.filter((row, index) => view.all || isShort || index < firstRows || options.selection?.has(row));
        refill(grid, [element('thead', {}, element('tr', {}, columns.map(column => heading(column, view, changed)))),
            element('tbody', {}, shown.map(row => tableRow(row, columns, options)))]);
        count.textContent = found.length ? rowCount(shown.length, found.length, data.available)
            : `No row has “${visible(view.filter.trim())}”.`;
        more.hidden = isShort || found.length <= firstRows;
        more.textContent = view.all ? 'Show fewer' : 'Show more';
    }

    draw();
    return element('div', {}, element('div', {class: 'scroll'}, grid),
        element('div', {class: 'controls'}, changed && (!isShort || view.filter) && search, more, count,
            takeAway(() => isPart && view.allRows ? view.allRows(result) : {...data, rows: arranged()})));
}
