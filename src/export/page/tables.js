// Tables that sort by any column and filter by text. `styles` tells how the report means each column.

const FIRST_ROWS = 10;
const CELL_FORMATS = {
    count: commas, amount, fraction: percent, share: percent, path: baseName,
    offset: number => `0x${number.toString(16)}`,
    decimal: number => number.toLocaleString('en-US', {minimumFractionDigits: 1, maximumFractionDigits: 1}),
};

function tableCell(value, column) {
    if (value === null)
        return element('td', {class: `unknown ${column.kind}`}, '–');
    const text = visible((CELL_FORMATS[column.style] ?? String)(value));
    if (column.style === 'share')
        return element('td', {class: 'share', style: `--bar-length: ${value / column.most || 0}`}, text);
    return element('td', {class: column.kind, title: visible(value)}, text);
}

// Unknown values come last in either direction.
function compareCells(a, b, column, direction) {
    if (a === null || b === null)
        return (a === null) - (b === null);
    if (column.style === 'address')
        [a, b] = [BigInt(a), BigInt(b)];
    return direction * ((a > b) - (a < b));
}

// A plain number is an id or a line, which reads best as a name does.
function describeColumn(name, style, values) {
    const isAmount = ['count', 'amount', 'decimal', 'fraction'].includes(style);
    const kind = isAmount ? 'number' : ['share', 'prose'].includes(style) ? style : 'name';
    return {name, style, kind, most: style === 'share' && largest(values)};
}

function table(rows, styles, omitted = []) {
    const columns = Object.keys(rows[0])
        .filter(name => !omitted.includes(name) && rows.some(row => row[name] !== null))
        .map(name => describeColumn(name, styles[name], rows.map(row => row[name])));
    const view = {rows: [...rows], filter: '', all: rows.length <= FIRST_ROWS + 2};
    const body = element('tbody');
    const more = element('button', {onclick: () => { view.all = !view.all; draw(); }});
    const search = element('input', {
        type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows',
        oninput: () => { view.filter = search.value.toLowerCase(); draw(); },
    });
    const headings = columns.map((column, index) => element('th', {scope: 'col', class: column.kind},
        element('button', {onclick: () => sortBy(index)}, column.name.replaceAll('_', ' '))));

    function draw() {
        const matches = row => columns.some(({name}) => String(row[name] ?? '').toLowerCase().includes(view.filter));
        const found = view.rows.filter(matches);
        body.replaceChildren(...(view.all ? found : found.slice(0, FIRST_ROWS)).map(row =>
            element('tr', {}, columns.map(column => tableCell(row[column.name], column)))));
        more.hidden = found.length <= FIRST_ROWS;
        more.textContent = view.all ? 'Show fewer' : `Show ${commas(found.length)} rows`;
    }

    function sortBy(index) {
        const column = columns[index];
        const before = headings[index].getAttribute('aria-sort');
        const ascending = before ? before === 'descending' : ['name', 'prose'].includes(column.kind);
        headings.forEach(heading => heading.removeAttribute('aria-sort'));
        headings[index].setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
        view.rows.sort((a, b) => compareCells(a[column.name], b[column.name], column, ascending ? 1 : -1));
        draw();
    }

    draw();
    const grid = element('table', {}, element('thead', {}, element('tr', {}, headings)), body);
    return element('div', {}, element('div', {class: 'scroll'}, grid),
        !view.all && element('div', {class: 'controls'}, search, more));
}
