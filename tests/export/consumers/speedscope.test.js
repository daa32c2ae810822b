// Opens the speedscope and folded exports in speedscope, and reads its table of functions.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {exported, functionWeights, scalar, withPage} from './support.js';

const APPLICATION = new URL('../../../node_modules/speedscope/dist/release/index.html', import.meta.url).href;

async function readTable(file) {
    let cells;
    await withPage(APPLICATION, async page => {
        await page.setInputFiles('#file', file);
        await page.waitForFunction(() => document.title !== 'speedscope');
        await page.getByText('Sandwich').click();
        await page.locator('tr:has(td)').first().waitFor();
        cells = await page.$$eval('tr:has(td)', rows =>
            rows.map(row => [...row.cells].map(cell => cell.textContent)));
    }, {viewport: {width: 900, height: 700}});
    const number = text => Number(text.split(' ')[0].replaceAll(',', ''));
    return cells.map(([total, self, symbol]) => ({symbol, total: number(total), self: number(self)}))
        .sort((a, b) => a.symbol < b.symbol ? -1 : 1);
}

for (const format of ['speedscope', 'folded']) {
    const file = format === 'folded' ? 'profile.folded' : 'profile.speedscope.json';

    for (const weight of ['period', 'cost']) {
        test(`speedscope shows the ${format} export by ${weight} as SQL sums it`, async () => {
            const table = await readTable(exported('pebs', format, file, '--weight', weight, '--op', 'load'));
            assert.deepEqual(table, functionWeights('pebs', weight));
        });
    }

    test(`awkward names stay one frame each in the ${format} export`, async () => {
        const table = await readTable(exported('names', format, file));
        assert.equal(table.length, scalar('names', 'SELECT count(DISTINCT dso || dso_offset) FROM stack_frames'));
        assert.equal(table.reduce((sum, row) => sum + row.self, 0), scalar('names', 'SELECT sum(period) FROM samples'));
    });
}
