// A function's source lines and instructions, with what each cost.
import {element, note} from './elements.js';
import {describeColumn, tableCell} from './tables.js';
import {explain} from './tooltip.js';
import {baseName, largest, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */
/** @typedef {import('./tables.js').Column} Column */

const NO_MEASURES = ['dso_addr', 'instruction', 'file', 'line', 'source', 'inlined', 'jump_target', 'target_addr',
    'symbol', 'dso', 'basis', 'data_member', 'data_type', 'line_share', 'line_samples'];
/** They stand before the instruction, where no screen cuts them off, and a source line has its sums there. */
const FIRST_MEASURES = ['share', 'samples'];

/**
 * The lines of text that go before an instruction.
 * @type {(row: Row, before: Row) => Row[]}
 */
function remarksOn(row, before) {
    /** @type {Row[]} */
    const remarks = row.follows_gap ? [{text: '…'}] : [];
    if ((row.inlined ?? null) !== (before.inlined ?? null))
        remarks.push({text: row.inlined ? `inlined: ${row.inlined}` : 'not inlined'});
    if (row.line && (row.line !== before.line || row.file !== before.file))
        remarks.push({text: `${baseName(row.file ?? '')}:${row.line}  ${row.source?.trim() ?? ''}`, share: row.line_share,
            samples: row.line_samples});
    return remarks;
}

/**
 * @param {import('./answers.js').Rows} annotation Rows of `annotate`, which may lack their nulls.
 * @param {import('./tables.js').Linker} linked
 * @param {(row: Row) => boolean} [isSought]
 */
export function listing({rows, styles, names}, linked, isSought) {
    const used = [...FIRST_MEASURES, 'data_member', ...names.filter(name => ![...FIRST_MEASURES, ...NO_MEASURES].includes(name))]
        .filter((name, index) => index < FIRST_MEASURES.length || rows.some(row => row[name]))
        .map(name => describeColumn(name, styles[name], []));
    const [first, others] = [used.slice(0, FIRST_MEASURES.length), used.slice(FIRST_MEASURES.length)];
    const most = largest(rows.map(row => row.share ?? 0));
    /** @type {(row: Row, columns: Column[]) => HTMLElement[]} */
    const cells = (row, columns) => columns.map(column => row[column.name] ? tableCell(row, column, linked) : element('td'));
    const starts = new Set(rows.map(row => row.dso_addr));
    const body = rows.map((row, index) => [
        remarksOn(row, rows[index - 1] ?? {}).map(remark => element('tr', {class: 'remark'}, cells(remark, first),
            explain(element('td', {colspan: others.length + 2}, visible(remark.text)), () => [remark.text]))),
        element('tr', {style: `--heat: ${row.share / most || 0}`, class: isSought?.(row) ? 'sought' : undefined},
            cells(row, first),
            element('td', {}, row.jump_target ? '> ' : '  ', linked('dso_addr', row, row.dso_addr)),
            element('td', {class: 'instruction'}, starts.has(row.target_addr)
                ? linked('target_addr', row, visible(row.instruction)) : visible(row.instruction ?? '?')),
            cells(row, others))]);
    const headings = [...first, {name: 'address', kind: 'name'}, {name: 'instruction', kind: 'name'}, ...others].map(column =>
        element('th', {scope: 'col', class: column.kind}, column.name.replaceAll('_', ' ')));
    return [element('div', {class: 'scroll listing'},
        element('table', {}, element('thead', {}, element('tr', {}, headings)), element('tbody', {}, body))),
    rows.some(row => row.line) && note('A source line shows the sums of all its instructions, each time that it appears.')];
}
