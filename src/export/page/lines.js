// Contended cache lines, drawn byte by byte for each thread.

const VERDICTS = {
    false_sharing: 'The threads use different bytes. Give each its own line.',
    true_sharing: 'The threads share written bytes. Padding will not help: share less, or less often.',
    mixed: 'Some written bytes are shared, and others only lie near them. Move those away.',
    unknown: 'There are too few samples to tell how the line is shared.',
};
const FIRST_THREADS = 16;

// `object` is the variables' names or, failing those, the mapping's.
const lineName = line =>
    !line.object ? line.cache_line : /^[/[]/.test(line.object) ? `${baseName(line.object)} ${line.cache_line}` : line.object;
const verdictName = line => line.verdict.replace('_', ' ');
const place = row => row.file ? `${row.symbol} (${baseName(row.file)}:${row.line})` : row.symbol;

// A kind that no event sampled is null, and is left out.
const accessCounts = row => [row.hitm !== null && `${commas(row.hitm)} HITM`,
    row.loads !== null && counted(row.loads, 'load'), row.stores !== null && counted(row.stores, 'store')].filter(Boolean);

function byteCell(offset, accesses) {
    const here = accesses.filter(row => row.line_offset <= offset && offset < row.line_offset + (row.access_size ?? 1));
    const writes = sum(here, 'stores') + sum(here, 'locked');
    const kinds = [offset & 8 && 'odd', sum(here, 'loads') && 'read', writes && 'write'];
    const cell = element('div', {class: ['byte', ...kinds.filter(Boolean)].join(' ')});
    return explain(cell, () => [`byte ${offset}`, here[0]?.data_member, ...here.slice(0, 6).map(row =>
        `${place(row)}: ${accessCounts(row).join(', ')}`)]);
}

// Labels that each run from their offset to the next one's.
function byteLabels(labels, size, kind) {
    const offsets = [...labels.keys()].sort((a, b) => a - b);
    return offsets.map((offset, index) => element('div', {
        class: `label ${kind}`, title: visible(labels.get(offset)),
        style: `grid-column: ${offset + 2} / ${(offsets[index + 1] ?? size) + 2}`,
    }, visible(labels.get(offset))));
}

// The variable's name heads the picture, so a field can do without it.
function memberLabels(line, accesses) {
    const named = accesses.filter(row => row.data_member).sort((a, b) => a.line_offset - b.line_offset);
    const shorten = member => member.startsWith(line.object) && member.slice(line.object.length) || member;
    return new Map([...groupBy(named, row => row.data_member)].map(([member, [row]]) =>
        [row.line_offset, shorten(member)]));
}

function byteGrid(line, accesses, threads, size) {
    const ruler = new Map(Array.from({length: size / 8}, (_, word) => [8 * word, 8 * word]));
    const members = memberLabels(line, accesses);
    const rowStart = text => element('div', {class: 'label', style: 'grid-column: 1'}, visible(text));
    return element('div', {class: 'bytes', style: `grid-template-columns: 150px repeat(${size}, minmax(0, 1fr))`},
        rowStart('byte'), byteLabels(ruler, size, ''),
        members.size > 0 && [rowStart('field'), byteLabels(members, size, 'member')],
        threads.map(([tid, own]) => [rowStart(`${own[0].comm ?? 'thread'} ${tid}`),
            Array.from({length: size}, (_, offset) => byteCell(offset, own))]));
}

function cacheLine(line, accesses, size, styles) {
    const threads = [...groupBy(accesses, row => row.tid)];
    const shown = threads.slice(0, FIRST_THREADS).sort(([a], [b]) => a - b);
    const figures = [`line ${line.cache_line}`, line.pid !== null && `pid ${line.pid}`, ...accessCounts(line)];
    return element('div', {class: 'cache-line'},
        element('h3', {}, code(lineName(line)), element('span', {class: `verdict ${line.verdict}`}, verdictName(line)),
            note(figures.filter(Boolean).join(' · ')), note(VERDICTS[line.verdict])),
        element('div', {class: 'scroll'}, byteGrid(line, accesses, shown, size)),
        shown.length < line.threads &&
            note(`${shown.length} of ${counted(line.threads, 'thread')} ${shown.length === 1 ? 'is' : 'are'} drawn.`),
        element('details', {}, element('summary', {}, 'Who reads and writes it'), table(accesses, styles, ['rank'])));
}

function cacheLines(report) {
    const size = report.summary[0].cache_line_size;
    const key = [['read', 'read'], ['write', 'written or locked'], ['read write', 'both']].map(([kind, name]) =>
        element('span', {}, element('i', {class: `swatch ${kind}`}), name));
    const sized = report.line_accesses.every(row => row.access_size);
    return [
        element('div', {class: 'controls legend'}, key,
            !sized && 'Where the hardware does not tell the size of an access, only its first byte is marked.'),
        [...groupBy(report.line_accesses, row => row.rank)].map(([rank, accesses]) =>
            cacheLine(report.contended_lines[rank - 1], accesses, size, report.about.line_accesses.styles)),
    ];
}
