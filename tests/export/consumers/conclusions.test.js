// Both pages open on the rows of `diagnose`, and compare two recordings as `diff` does.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {act, assertTable, commandOf, inWork, mayRecord, openTab, withLive} from './live_support.js';
import {exported, number, perfdb, readTable, rerun, scalar, withPage} from './support.js';

const json = (database, ...words) => JSON.parse(perfdb(database, ...words, '--format', 'json'));
const withExport = (database, use, ...options) =>
    withPage(pathToFileURL(exported(database, 'html', 'found.html', ...options)).href, use);
const percent = fraction => `${Math.round(100 * fraction)}%`;
const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

async function assertFindings(page, findings) {
    const shown = await page.locator('.finding').allInnerTexts();
    assert.equal(shown.length, findings.length);
    findings.forEach((row, index) => {
        const gain = row.gain_high === null ? `${percent(row.share)} of the memory cost`
            : `saves ${percent(row.gain_low)} to ${percent(row.gain_high)}`;
        for (const part of [`${row.rank}. ${row.finding.replaceAll('_', ' ')}`, gain, `:${row.line}`, row.source, row.evidence,
            row.change])
            assert.ok(shown[index].includes(part.replaceAll('`', '')), part);
    });
}

async function assertTotal(page, rows) {
    const [old, now] = ['old', 'new'].map(side => rows.reduce((sum, row) => sum + row[side], 0));
    assert.equal(await page.innerText('.changes strong'), `${now > old ? '+' : ''}${(100 * (now / old - 1)).toFixed(1)}%`);
}

test('the pages open on the findings, with a picture of each', async () => {
    const findings = json('pebs', 'diagnose', '--with-source');
    assert.deepEqual(findings.map(row => row.finding), ['remote_memory', 'false_sharing', 'lock_contention']);
    const check = async page => {
        await assertFindings(page, findings);
        assert.deepEqual(await page.locator('.finding').first().locator('.field').allInnerTexts(),
            ['sku', 'price', 'stock', 'next']);
        assert.equal(await page.locator('.finding').nth(1).locator('.byte.write').count(), 8);
    };
    await withLive('pebs', check, {at: ''});
    await withExport('pebs', check, '--source', ROOT);
    await withExport('pebs', async page => assert.equal(await page.locator('.finding pre').count(), 0));
});

test('one click selects the samples of a finding', () => withLive('pebs', async page => {
    const expected = ["symbol = 'scan_stock'", "data_symbol = 'stats'", "data_symbol = 'queue'"];
    for (const [index, where] of expected.entries()) {
        await act(page, page.getByRole('button', {name: 'Select its samples'}).nth(index).click());
        assert.equal(number((await page.innerText('#amount')).split(' ')[0]),
            scalar('pebs', `SELECT count(*) FROM mem_samples WHERE op = 'load' AND ${where}`));
        await act(page, page.goBack());
    }
}, {at: ''}));

test('without a finding, they say so and show where the time goes', async () => {
    assert.deepEqual(json('time', 'diagnose'), []);
    const check = async page => {
        assert.match(await page.innerText('.no-finding'), /^No finding\. The time goes to/);
        const [[shown], [first]] = [await readTable(page, 'hottest'), json('time', 'top')];
        assert.deepEqual([shown.symbol, number(shown.samples)], [first.symbol, first.samples]);
    };
    await withLive('time', check, {at: ''});
    await withExport('time', check);
});

test('Diff opens with the earlier recording as the old, from either, and swaps', async () => {
    for (const recording of [1, 2]) {
        await withLive('pair', async page => {
            assert.match(await page.innerText('#changes h2'), /^From old to new/);
            assert.match(page.url(), /new=\w+&old=\w+/);
            await assertTotal(page, json('pair', 'diff', 'old', 'new', '--weight', 'cost'));
            await act(page, page.getByRole('button', {name: 'Swap'}).click());
            await act(page, page.getByRole('button', {name: 'hitm'}).click());
            await act(page, page.reload());
            await assertTotal(page, json('pair', 'diff', 'new', 'old', '--weight', 'hitm'));
            await assertTable(page, 'diff', 'data_field', 'new_samples');
        }, {at: `tab=diff&r=${recording}`});
    }
    assert.throws(() => exported('pair', 'html', 'none.html', '--baseline', 'nothing'));
});

test('a real program goes from its finding to its measured gain', async context => {
    if (!mayRecord())
        return context.skip('perf may not record here');
    for (const [name, option] of [['before', '-DCURED=0'], ['after', '-DCURED=1']]) {
        inWork('gcc', '-O2', '-g', option, '-o', name, `${ROOT}/bench/ailments/fitted/accounts.c`);
        inWork(`${process.env.BUILD}/perfdb`, 'record', '-q', '-d', 'real.db', '-o', `${name}.data`, '--name', name, '--',
            `./${name}`);
    }
    const checkDiff = async page => {
        await assertTotal(page, json('real', 'diff'));
        assert.match(await page.innerText('.changes'), /Gone: sparse_struct in interest[^]*The measured gain is/);
    };
    await withLive('real', async page => {
        const findings = rerun(await commandOf(page, 'findings'));
        await assertFindings(page, findings);
        assert.match(await page.innerText('.finding h3'), /sparse struct\s*inferred/);
        assert.match(await page.innerText('.evidence'), /working set\s+about [\d.]+ MiB\s+last cache[^]*account has 192 bytes/);
        await act(page, page.getByRole('button', {name: 'Select its samples'}).first().click());
        assert.ok(Math.abs(number((await page.innerText('#amount')).split(' ')[0]) / findings[0].samples - 1) < 0.25);
        await openTab(page, 'Diff');
        await checkDiff(page);
        await act(page, page.locator('#diff').getByRole('link', {name: 'interest'}).click());
        assert.ok((await readTable(page, 'annotation')).length > 0);
    }, {at: 'r=1'});
    await withExport('real', checkDiff, '--baseline', 'before');
});
