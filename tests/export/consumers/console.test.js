// The console of SQL on the live page.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {test} from 'node:test';
import {act, commandOf, openTab, runSql, sortBy, typeSql, withLive} from './live_support.js';
import {perfdb, readTable, rerun, sql} from './support.js';

const withConsole = (database, use, options) => withLive(database, use, {at: 'tab=sql', ...options});
const editor = page => page.$eval('.CodeMirror', node => node.CodeMirror.getValue());
const cells = page => page.locator('#sql td').allInnerTexts();

test('SQL gives exact rows, and its mistakes are pointed at', () => withConsole('pebs', async page => {
    await runSql(page, "SELECT count(*) AS n, 9007199254740993 AS n, NULL AS __proto__, '<b>' AS \"<i>\" FROM samples");
    assert.deepEqual(await cells(page), ['20000', '9007199254740993', '–', '<b>']);
    assert.equal(rerun(await commandOf(page, 'sql'))[0].n, 20000);
    await runSql(page, 'SELECT nonsense FROM samples');
    assert.match(await page.innerText('#sql [role=alert]'), /no such column: nonsense.*\n.*\n +\^/);
    await runSql(page, 'SELECT 1 WHERE 0');
    assert.match(await page.innerText('#sql'), /It gives no rows/);
    assert.ok(await page.evaluate(() => document.activeElement.closest('.CodeMirror') !== null));
}));

test('Back brings a statement with its rows, and nothing runs unasked', () => withConsole('pebs', async page => {
    const asked = [];
    page.on('request', request => asked.push(...request.postData()?.match(/SELECT \d+ AS n/g) ?? []));
    await runSql(page, 'SELECT 1 AS n');
    await typeSql(page, 'SELECT 2 AS n');
    await page.keyboard.press('Home');
    await act(page, page.keyboard.press('Control+Enter'));
    await page.keyboard.insertText('/* & #draft */ ');
    await openTab(page, 'Explore');
    await act(page, page.goBack());
    assert.deepEqual([await editor(page), await cells(page)], ['/* & #draft */ SELECT 2 AS n', ['2']]);
    await act(page, page.goBack());
    assert.deepEqual([await editor(page), await cells(page)], ['SELECT 1 AS n', ['1']]);
    await act(page, page.reload());
    assert.deepEqual([await editor(page), await cells(page)], ['SELECT 1 AS n', []]);
    assert.deepEqual(asked, ['SELECT 1 AS n', 'SELECT 2 AS n']);
}));

test('Stop ends a statement', () => withConsole('pebs', async page => {
    await typeSql(page, 'SELECT count(*) FROM samples a, samples b, samples c');
    await page.keyboard.press('Control+Enter');
    await Promise.all([page.waitForEvent('requestfailed'), page.getByRole('button', {name: 'Stop'}).click()]);
    await act(page);
    assert.match(await page.innerText('#sql'), /was stopped/);
    assert.ok(await page.getByRole('button', {name: 'Stop'}).isHidden());
}));

test('the public views are listed and completed, with their columns', () => withConsole('pebs', async page => {
    const columns = JSON.parse(perfdb('pebs', 'columns', '--format', 'json'));
    assert.deepEqual(await page.locator('#views summary').allInnerTexts(), [...new Set(columns.map(row => row.view))].sort());
    await typeSql(page, 'SELECT  FROM ');
    await page.keyboard.type('ibs_f');
    await page.locator('.CodeMirror-hint', {hasText: 'ibs_fetch_samples'}).waitFor();
    await page.keyboard.press('Enter');
    await page.$eval('.CodeMirror', node => node.CodeMirror.setCursor(0, 'SELECT '.length));
    await page.keyboard.type('l');
    await page.keyboard.press('Control+Space');
    assert.deepEqual(await page.locator('.CodeMirror-hint').allInnerTexts(), [
        ...columns.filter(row => row.view === 'ibs_fetch_samples' && row.column.startsWith('l')).map(row => row.column),
            'labels', 'LIMIT']);
}));

test('a long result is sorted, copied and downloaded whole', () => withConsole('names', async page => {
    const query = "SELECT sample_id * 4 + value AS n, symbol, '=1+1' AS formula FROM samples, json_each('[0,1,2,3]')";
    const rows = sql('names', query);
    await runSql(page, query);
    assert.equal(await page.innerText('#sql .count'), 'The first 50 rows');
    const [download] = await Promise.all([page.waitForEvent('download'), page.locator('#sql').getByText('Download').click()]);
    const lines = text => text.replaceAll('\r\n', '\n');
    assert.equal(lines(readFileSync(await download.path(), 'utf8')),
        lines(String(perfdb('names', 'query', '--format', 'csv', query))));
    for (let click = 0; click < 2; click++)
await sortBy(page, 'sql', 'n');
    assert.equal(Number((await readTable(page, 'sql'))[0].n), Math.max(...rows.map(row => row.n)));
    assert.match(page.url(), /sql-sorted=n/);
    await page.locator('#sql').getByText('Copy').click();
    await page.getByText('2,000 rows copied').waitFor();
    assert.ok((await page.evaluate(() => navigator.clipboard.readText())).startsWith(`n\tsymbol\tformula\n${rows.at(-1).n}\t`));
}, {permissions: ['clipboard-read', 'clipboard-write']}));
