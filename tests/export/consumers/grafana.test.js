// Shows the flamegraph export, and the dashboards' flame graph queries, in Grafana's own component.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {copyFileSync, readFileSync, writeFileSync} from 'node:fs';
import {test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {buildSync} from 'esbuild';
import {functionWeights, perfdb, scalar, sql, withPage, work} from './support.js';

buildSync({
    entryPoints: [fileURLToPath(new URL('grafana_page.js', import.meta.url))], outfile: work('grafana.js'),
    bundle: true, minify: true, loader: {'.css': 'empty'}, define: {global: 'window'},
    alias: {react: 'react'}, // the component brings a second copy, and hooks work only with one
});
writeFileSync(work('grafana.html'),
    '<meta charset="utf-8"><div id="panel" style="height: 1300px"></div><script src="grafana.js"></script>');

// The component's table of functions, as rows of text.
async function readTable(rows) {
    let cells;
    await withPage(pathToFileURL(work('grafana.html')).href, async page => {
        assert.equal(await page.evaluate(data => window.showFlameGraph(data), rows), null);
        await page.getByRole('cell').first().waitFor();
        await page.getByTestId('flameGraph').waitFor();
        cells = await page.$$eval('[role=row]', found => found.map(row =>
            [...row.querySelectorAll('[role=cell]')].slice(1).map(cell => cell.textContent)));
    });
    return new Map(cells.filter(row => row.length).map(([symbol, ...figures]) => [symbol, figures]));
}

const flamegraph = (database, ...options) => JSON.parse(perfdb(database, 'export', 'flamegraph', ...options));

// It shows three digits or so, as in "12.3 K".
function assertShown(text, expected) {
    const [digits, unit] = text.split(' ');
    const shown = Number(digits) * ({K: 1e3, Mil: 1e6, Bil: 1e9, Tri: 1e12}[unit] ?? 1);
    assert.ok(Math.abs(shown - expected) <= expected * 0.006, `${text} stands for ${expected}`);
}

async function assertFunctions(rows, expected) {
    const table = await readTable(rows);
    assert.equal(table.size, expected.length + 1);
    for (const {symbol, total, self} of expected) {
        assertShown(table.get(symbol)[0], self);
        assertShown(table.get(symbol)[1], total);
    }
}

for (const weight of ['period', 'cost']) {
    test(`Grafana shows the flamegraph export by ${weight} as SQL sums it`, () =>
        assertFunctions(flamegraph('pebs', '--weight', weight), functionWeights('pebs', weight)));
}

test('Grafana shows both sides of a diff', async () => {
    const table = await readTable(flamegraph('pair', 'old', 'new', '--weight', 'samples', '--op', 'load'));
    for (const side of [0, 1]) {
        const expected = functionWeights('pair', 'samples', side + 1);
        const whole = expected.reduce((sum, row) => sum + row.self, 0);
        for (const {symbol, total} of expected)
            assert.ok(Math.abs(parseFloat(table.get(symbol)[side]) - 100 * total / whole) < 0.06, symbol);
    }
});

test('Grafana shows awkward names as text', async () => {
    const rows = flamegraph('names', '--where', "dso LIKE '<img%'", '--time', '0,1');
    const table = await readTable(rows);
    assert.deepEqual(new Set(table.keys()), new Set(rows.map(row => row.label)));
    assert.ok([...table.keys()].some(name => name.startsWith('<img src=x')));
});

test('Grafana shows a function that is named like a method of every object', async () => {
    copyFileSync(work('pebs.db'), work('renamed.db'));
    execFileSync('sqlite3', [work('renamed.db'), "UPDATE _names SET name = 'toString' WHERE name = 'apply_tax'"]);
    assert.ok((await readTable(flamegraph('renamed'))).has('toString()'));
});

test("Grafana shows the SQLite dashboard's flame graph", () => {
    const dashboard = JSON.parse(readFileSync(new URL('../../../dashboards/sqlite.json', import.meta.url)));
    const query = dashboard.panels.find(panel => panel.type === 'flamegraph').targets[0].rawQueryText;
    const event = scalar('pebs', "SELECT event_id FROM events WHERE period_unit = 'loads'");
    const rows = sql('pebs', query.replaceAll('${recording}', 1).replaceAll('${event}', event));
    return assertFunctions(rows, functionWeights('pebs', 'period'));
});
