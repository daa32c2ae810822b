// A sort, a filter, a search or a share on the live page is of all the data, and not of the part that it was sent.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {test} from 'node:test';
import {act, commandOf, sortBy, withLive} from './live_support.js';
import {explanations, frame, number, perfdb, readTable, rerun, scalar} from './support.js';

const all = (database, ...words) => JSON.parse(perfdb(database, ...words, '--format', 'json'));
const percent = fraction => `${(100 * fraction).toFixed(1)}%`;
const LOADS = "SELECT sum(cost) FROM mem_samples WHERE op = 'load'";

test('all rows take part in a sort and in a filter', () => withLive('named', async page => {
    const rows = all('named', 'top', '--by', 'symbol,dso', '--weight', 'cost');
    assert.ok(rows.length > 1000);
    assert.equal(await page.innerText('#code .count'), `8 of ${rows.length.toLocaleString('en-US')} rows`);
    await sortBy(page, 'code', 'total_share');
    assert.deepEqual((await readTable(page, 'code')).map(row => row.symbol),
        rows.toSorted((a, b) => b.total - a.total).slice(0, 8).map(row => row.symbol));
    await sortBy(page, 'code', 'total_share');
    await page.locator('#code input').pressSequentially('N_19');
    await act(page);
    const found = rows.filter(row => row.symbol.includes('n_19')).sort((a, b) => a.total - b.total);
    assert.deepEqual((await readTable(page, 'code')).map(row => row.symbol), found.slice(0, 8).map(row => row.symbol));
    assert.equal(await page.innerText('#code .count'), `8 of ${found.length} rows`);
    assert.deepEqual(rerun(await commandOf(page, 'code')), found);
    await act(page, page.reload());
    assert.equal((await readTable(page, 'code'))[0].symbol, found[0].symbol);
    await act(page, page.fill('#code input', 'no such name'));
    assert.match(await page.innerText('#code .count'), /No row has/);
    await act(page, page.fill('#code input', ''));
    const [download] = await Promise.all([page.waitForEvent('download'), page.locator('#code').getByText('Download').click()]);
    assert.equal(readFileSync(await download.path(), 'utf8').trim().split('\n').length, rows.length + 1);
}));

test('the branch that is mispredicted most leads, however seldom it is taken', () => withLive('lbr', async page => {
    const rows = all('lbr', 'branches');
    const wrong = rows.toSorted((a, b) => b.mispredict_rate - a.mispredict_rate).slice(0, 25);
    assert.ok(wrong.some(row => rows.indexOf(row) >= 200));
    await sortBy(page, 'branches', 'mispredict_rate');
    assert.deepEqual((await readTable(page, 'branches')).map(row => row['from symbol']), wrong.map(row => row.from_symbol));
}, {at: 'tab=branches'}));

test('a verdict, a sort and a link see all contended lines', () => withLive('lines', async (page, url) => {
    const lines = all('lines', 'sharing').filter(row => row.verdict === 'true_sharing');
    await act(page, page.getByRole('button', {name: `true sharing (${lines.length})`}).click());
    await sortBy(page, 'lines', 'cache_line');
    await sortBy(page, 'lines', 'cache_line');
    assert.deepEqual((await readTable(page, 'lines')).slice(0, 10).map(row => row['cache line']),
        lines.map(row => row.cache_line).sort().reverse().slice(0, 10));
    const last = lines.at(-1);
    await act(page, page.goto(`${url}&tab=sharing&line=${last.cache_line}@${last.pid}`));
    assert.match(await page.innerText('.cache-line h3'), RegExp(`true sharing\\s+line ${last.cache_line}`));
}, {at: 'tab=sharing'}));

test('a search counts the frames that are too small to be sent', () => withLive('named', async page => {
    await act(page, page.fill('#flame input', 'Tion_12'));
    const share = scalar('named', `${LOADS} AND stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol GLOB '*tion_12*')`) /
        scalar('named', LOADS);
    assert.equal(await page.innerText('#flame output'), `Matches hold ${percent(share)} of the total`);
    const sent = rerun(await commandOf(page, 'flame')).filter(row => row.symbol.includes('tion_12'));
    assert.notEqual(percent(sent.reduce((sum, row) => sum + row.share, 0)), percent(share));
}));

test('a deep zoom brings finer frames, and all shares stay true', () => withLive('named', async page => {
    const tree = all('named', 'stacks', '--weight', 'cost');
    const at = tree.findIndex((row, index) => row.depth > 3 && row.share < 0.0008 && tree[index + 1].depth > row.depth);
    const path = tree.slice(0, at + 1).reduce((rows, row) => [...rows.slice(0, row.depth), row], []);
    const zoom = path.slice(1, -1).map(row => `&path=${row.symbol}`).join('');
    await act(page, page.goto(page.url() + zoom));
    await act(page, frame(page, tree[at].symbol).last().click());
    const told = await explanations(page, '.frame');
    for (const row of [...path, tree[at + 1]])
        assert.ok(told.some(line => line.startsWith(`total cost: ${row.total.toLocaleString('en-US')} (`)), row.symbol);
    assert.ok(told.includes(`total cost: ${path[2].total.toLocaleString('en-US')} (${percent(path[2].share)})`));
    assert.equal(number((await page.innerText('#amount')).split(' ')[0]), tree[at].samples);
}));
