// The costliest functions, with their source lines and instructions.

const NO_MEASURES = ['dso_addr', 'instruction', 'file', 'line', 'source', 'inlined', 'jump_target', 'target_addr',
    'symbol', 'dso'];

/** @typedef {Record<string, any>} Instruction A row of `perfdb annotate`, without its nulls. */

/**
 * The lines of text that go before an instruction.
 * @param {Instruction} row
 * @param {Instruction} before
 * @returns {string[]}
 */
function remarksOn(row, before) {
    const remarks = [];
    if (row.inlined !== before.inlined)
        remarks.push(row.inlined ? `inlined: ${row.inlined}` : 'not inlined');
    if (row.line && (row.line !== before.line || row.file !== before.file))
        remarks.push(`${baseName(row.file ?? '')}:${row.line}  ${row.source?.trim() ?? ''}`);
    return remarks;
}

/**
 * @param {{rows: Instruction[], styles: Record<string, string>, notes: string[]}} annotation
 * @param {number} rank
 * @returns {HTMLElement}
 */
function listing({rows, styles, notes}, rank) {
    const columns = Object.keys(styles).filter(name => !NO_MEASURES.includes(name) && rows.some(row => row[name]))
        .map(name => describeColumn(name, styles[name], []));
    const most = largest(rows.map(row => row.share ?? 0));
    const body = rows.map((row, index) => [
        remarksOn(row, rows[index - 1] ?? {}).map(remark => element('tr', {class: 'remark'},
            element('td', {colspan: columns.length + 2, title: visible(remark)}, visible(remark)))),
        element('tr', {style: `--heat: ${row.share / most || 0}`},
            element('td', {}, `${row.jump_target ? '>' : ' '} ${row.dso_addr}`),
            element('td', {class: 'instruction', title: visible(row.instruction)}, visible(row.instruction)),
            columns.map(column => row[column.name] ? tableCell(row[column.name], column) : element('td')))]);
    const headings = ['address', 'instruction'].map(name => ({name, kind: 'name'})).concat(columns).map(column =>
        element('th', {scope: 'col', class: column.kind}, column.name.replaceAll('_', ' ')));
    return element('details', rank ? {class: 'listing'} : {class: 'listing', open: ''},
        element('summary', {}, code(rows[0].symbol ?? '?'), ` in ${visible(baseName(rows[0].dso ?? '?'))}`),
        element('div', {class: 'scroll'},
            element('table', {}, element('thead', {}, element('tr', {}, headings)), element('tbody', {}, body))),
        note(notes.filter(message => !/^(Recording|Left out)/.test(message)).join(' ')));
}
