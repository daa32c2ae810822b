// A function's source lines and instructions, with what each cost.
import {element} from './elements.js';
import {describeColumn, tableCell} from './tables.js';
import {explain} from './tooltip.js';
import {baseName, largest, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */

const NO_MEASURES = ['dso_addr', 'instruction', 'file', 'line', 'source', 'inlined', 'jump_target', 'target_addr',
    'symbol', 'dso', 'basis'];

/**
 * The lines of text that go before an instruction.
 * @type {(row: Row, before: Row) => string[]}
 */
function remarksOn(row, before) {
    const remarks = row.follows_gap ? ['…'] : [];
    if ((row.inlined ?? null) !== (before.inlined ?? null))
        remarks.push(row.inlined ? `inlined: ${row.inlined}` : 'not inlined');
    if (row.line && (row.line !== before.line || row.file !== before.file))
        remarks.push(`${baseName(row.file ?? '')}:${row.line}  ${row.source?.trim() ?? ''}`);
    return remarks;
}

/** @param {import('./answers.js').Rows} annotation Rows of `annotate`, which may lack their nulls. */
export function listing({rows, styles}) {
    const columns = Object.keys(styles).filter(name => !NO_MEASURES.includes(name) && rows.some(row => row[name]))
        .map(name => describeColumn(name, styles[name], []));
    const most = largest(rows.map(row => row.share ?? 0));
    const body = rows.map((row, index) => [
        remarksOn(row, rows[index - 1] ?? {}).map(remark =>
            element('tr', {class: 'remark'},
                explain(element('td', {colspan: columns.length + 2}, visible(remark)), () => [remark]))),
        element('tr', {style: `--heat: ${row.share / most || 0}`},
            element('td', {}, `${row.jump_target ? '>' : ' '} ${row.dso_addr}`),
            element('td', {class: 'instruction'}, visible(row.instruction ?? '?')),
            columns.map(column => row[column.name] ? tableCell(row[column.name], column) : element('td')))]);
    const headings = [{name: 'address', kind: 'name'}, {name: 'instruction', kind: 'name'}, ...columns].map(column =>
        element('th', {scope: 'col', class: column.kind}, column.name.replaceAll('_', ' ')));
    return element('div', {class: 'scroll listing'},
        element('table', {}, element('thead', {}, element('tr', {}, headings)), element('tbody', {}, body)));
}
