// Puts the sections together. One that has no data is left out.

const report = JSON.parse(document.getElementById('data').textContent);

// What the reports would have told at a terminal. Hints that the page answers in its own way are dropped.
function notesOn(...names) {
    const messages = report.notes.filter(row => names.includes(row.array)).map(row => row.message)
        .filter(message => !/--line|--limit|value for (missed_level|remote)/.test(message))
        .map(message => message.replace(/^.*?; events:/s, 'Events:').replace(/\.?$/, '.'));
    return messages.length > 0 && note([...new Set(messages)].join(' '));
}

function titledTable(title, name, {rows = report[name], omitted = [], styles = {}} = {}) {
    const about = report.about[name];
    const cut = report.notes.find(row => row.array === name && row.message.includes('--limit'));
    if (report.about.recordings.rows === 1)
        omitted = [...omitted, 'recording_id'];
    return rows.length > 0 && element('div', {id: name},
        title && element('h3', {}, title), table(rows, {...about.styles, ...styles}, omitted),
        cut && element('p', {class: 'note'}, cut.message.replace(/;.*/, '. '), code(`${about.command} --limit 0`),
            ' lists all.'),
        about.rows > report[name].length && note(`${commas(report[name].length)} of ${commas(about.rows)} rows.`));
}

function memorySection() {
    if (!report.latency_by_level.length)
        return [];
    const timed = report.latency_histogram.length > 0;
    const levels = report.latency_by_level.map(row => ({...row, level: levelName(row)}));
    return [
        timed && element('div', {class: 'pair'}, histogram(report.latency_histogram),
            report.heatmap.length > 0 && heatmap(report.heatmap, report.summary[0].bucket_ms)),
        titledTable('What served the accesses', 'latency_by_level',
            {rows: levels, omitted: ['missed_level', 'remote', 'latency_sum']}),
        notesOn('latency_by_level'),
    ];
}

function flameSection() {
    const trees = report.flames.filter(tree => tree.nodes.length > FIELDS_OF_NODE);
    const first = [report.chosen_weight, 'cost', 'period', 'samples']
        .find(weight => trees.some(tree => tree.weight === weight));
    const flat = !report.events.some(event => event.call_graph);
    return [trees.length > 0 && [new FlameGraph(trees, first ?? trees[0].weight).node,
        flat && note('No call chains were recorded, so there are no callers. Add -g to perf record.')]];
}

function sharingSection() {
    if (!report.contended_lines.length)
        return [];
    return [cacheLines(report), titledTable('All contended lines', 'contended_lines'),
        notesOn('contended_lines', 'line_accesses')];
}

function noted(names, ...tables) {
    return tables.some(Boolean) ? [...tables, notesOn(...names)] : [];
}

function weightName() {
    const weight = report.summary[0].weight;
    return weight === 'period' ? visible(report.flames.find(tree => tree.weight === weight)?.unit ?? weight) : weight;
}

function codeSection() {
    const hasLines = report.latency_by_code.some(row => row.line !== null);
    const subject = report.latency_histogram.length ? 'latency' : 'accesses';
    return noted(['top_code'],
        titledTable(`Memory ${subject} by ${hasLines ? 'source line' : 'function'}`, 'latency_by_code',
            {omitted: ['latency_sum']}),
        titledTable(`Functions, by ${weightName()}`, 'top_code'),
        report.top_binaries.length > 1 && titledTable(`Binaries, by ${weightName()}`, 'top_binaries'));
}

function threadSection() {
    const over = report.timeline.length > 1 && report.summary[0].samples > 0;
    return [over && [element('h3', {}, 'Samples over time'), timeline(report.timeline, report.summary[0].bucket_ms)],
        titledTable(`Threads, by ${weightName()}`, 'top_threads', {omitted: ['total', 'total_share']})];
}

function qualitySection() {
    const counts = {samples: 'count', lost: 'count', count: 'count', period_sum: 'amount'};
    const styles = {...counts, message: 'prose', problem: 'prose', duration_ms: 'amount'};
    return [
        report.recordings.length > 1 && titledTable('Recordings', 'recordings', {styles}),
        titledTable('Events', 'events', {styles}),
        titledTable('Lost, skipped or guessed', 'diagnostics', {styles}) || note('Nothing was lost, skipped or guessed.'),
        titledTable('Binaries that were not found', 'missing_binaries', {styles}),
        report.notes.filter(row => row.message.startsWith('Left empty')).map(row => note(`${row.array}: ${row.message}`)),
    ];
}

const sections = [
    ['overview', 'Summary', summarySection(report)],
    ['memory', 'Memory latency', memorySection()],
    ['flame', 'Flame graph', flameSection()],
    ['sharing', 'Contended cache lines', sharingSection()],
    ['code', 'Code', codeSection()],
    ['listings', 'Costliest functions', [report.annotations.length > 0 && [report.annotations.map(listing),
        note('Of a long function, only the instructions around the costly ones are shown.')]]],
    ['variables', 'Data', [titledTable(null, 'top_data', {omitted: ['latency_sum']})]],
    ['ibs', 'IBS', noted(['ibs_ops', 'ibs_fetches'], titledTable('Ops', 'ibs_ops'), titledTable('Fetches', 'ibs_fetches'))],
    ['branches', 'Branches', noted(['hot_branches', 'hot_blocks'],
        titledTable('Taken branches', 'hot_branches', {omitted: ['from_dso', 'to_dso', 'cycles_sum']}),
        titledTable('Straight-line blocks', 'hot_blocks'))],
    ['threads', 'Threads', threadSection()],
    ['quality', 'Events and data quality', qualitySection()],
].filter(([, , parts]) => parts.some(Boolean));

document.getElementById('header').append(...header(report));
document.getElementById('contents').append(...sections.map(([id, title]) => element('a', {href: `#${id}`}, title)));
document.getElementById('sections').append(...sections.map(([id, title, parts]) =>
    element('section', {id, 'aria-label': title}, id !== 'overview' && element('h2', {}, title), parts)));
document.getElementById('footer').append(`Made by perfdb ${report.perfdb_version}. Latencies are in core cycles. ` +
    'Cost, or wait, is latency times period. A dash stands for what was not measured.');
document.addEventListener('pointermove', followPointer);
document.addEventListener('scroll', () => { document.getElementById('tooltip').hidden = true; }, true);
