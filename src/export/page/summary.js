// The head of the page: what was recorded, the main figures, and what stands out.

function header(report) {
    const [first] = report.recordings;
    const several = report.about.recordings.rows > 1;
    const title = several ? counted(report.about.recordings.rows, 'recording') : visible(first.name);
    const machine = [first.hostname, first.cpu_desc, first.nr_cpus && counted(first.nr_cpus, 'CPU'),
        first.os_release && `Linux ${first.os_release}`, first.started_at?.replace(/T(.*)\..*/, ' $1 UTC')];
    const filters = report.summary[0].filters;
    document.title = `${title} · perfdb`;
    return [
        element('h1', {}, title),
        !several && element('p', {}, visible(machine.filter(Boolean).join(' · '))),
        !several && first.cmdline && element('p', {}, code(first.cmdline)),
        filters && element('p', {}, 'Only the samples that match ', code(filters)),
    ].filter(Boolean);
}

function tiles(report) {
    const [summary] = report.summary;
    const lines = report.contended_lines.length;
    const lost = sum(report.events, 'lost');
    const threads = plural(summary.threads, 'thread');
    const figures = [
        [plural(summary.samples, 'sample'), commas(summary.samples)],
        ['duration', summary.duration_ms !== null && duration(summary.duration_ms)],
        [summary.processes > 1 ? `${threads} in ${commas(summary.processes)} processes` : threads,
            summary.threads && commas(summary.threads)],
        ['mean sampled latency', summary.mean_latency && amountOf(summary.mean_latency, 'cycles')],
        lines < report.row_limit ? [plural(lines, 'contended cache line'), lines && String(lines)]
            : ['contended cache lines', lines && `${lines}+`],
        [`${plural(lost, 'sample')} lost`, lost && commas(lost)],
    ];
    return element('dl', {class: 'tiles'}, figures.filter(([, value]) => value).map(([name, value]) =>
        element('div', {}, element('dt', {}, name), element('dd', {}, value))));
}

const finding = (section, ...words) => element('li', {}, element('a', {href: `#${section}`}, words));
const caution = text => element('li', {class: 'warning'}, element('a', {href: '#quality'}, text));
const strong = text => element('strong', {}, text);

function memoryFindings(report) {
    const [level] = report.latency_by_level;
    if (!level?.share)
        return [];
    const [where] = report.latency_by_code;
    const data = report.top_data.find(row => row.share && (row.data_symbol ?? row.data_mapping));
    return [
        level.level && finding('memory', strong(levelName(level)),
            ` served ${percent(level.access_share)} of the accesses, and caused `, strong(percent(level.share)),
            ` of the wait (median ${counted(level.p50, 'cycle')}).`),
        finding('code', strong(percent(where.share)), ' of the wait is in ', code(place(where)), data && [', and ',
            strong(percent(data.share)), ' is for data in ', code(data.data_symbol ?? baseName(data.data_mapping))], '.'),
    ];
}

function sharingFindings(report) {
    return report.contended_lines.filter(line => line.verdict !== 'unknown').slice(0, 2).map(line =>
        finding('sharing', strong(line.verdict === 'mixed' ? 'False and true sharing' :
            verdictName(line).replace(/^./, letter => letter.toUpperCase())), ' in ', code(lineName(line)),
        `: ${counted(line.threads, 'thread')}${line.hitm ? `, ${counted(line.hitm, 'HITM sample')}` : ''}.`));
}

function codeFindings(report) {
    const [hottest] = report.top_code;
    const missed = report.hot_branches.filter(row => row.mispredicted_count)
        .sort((a, b) => b.mispredicted_count - a.mispredicted_count)[0];
    return [
        hottest?.self_share && !report.latency_by_level[0]?.share && finding('code', code(hottest.symbol),
            ' is the hottest code, with ', strong(percent(hottest.self_share)), ' of the total.'),
        missed && finding('branches', 'Of the hot branches, the one from ', code(missed.from_symbol), ' to ',
            code(missed.to_symbol), ' was mispredicted most often: ', strong(percent(missed.mispredict_rate)),
            ` of ${counted(missed.count, 'time')}.`),
    ];
}

function cautions(report) {
    const unnamed = sum(report.missing_binaries, 'samples') / sum(report.recordings, 'samples');
    const missing = report.missing_binaries.length === 1 ? 'a binary that was not found; its'
        : 'binaries that were not found; their';
    return [
        !report.summary[0].samples && caution('No sample matches.'),
        report.recordings.some(row => !row.complete) &&
            caution('The recording was cut short or damaged. This is the part that could be read.'),
        unnamed >= 0.05 && caution(`${percent(unnamed)} of the samples are in ${missing} code has no names.`),
    ];
}

function summarySection(report) {
    const findings = [memoryFindings(report), sharingFindings(report), codeFindings(report), cautions(report)]
        .flat().filter(Boolean);
    return [tiles(report), findings.length > 0 && element('ul', {class: 'findings'}, findings)];
}
