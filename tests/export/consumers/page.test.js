// Uses the html export in Chromium as a reader would, and compares what it shows with SQL.
import assert from 'node:assert/strict';
import {statSync} from 'node:fs';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {WEIGHTS, exported, functionWeights, scalar, sql, withPage} from './support.js';

function withReport(database, use, {filters = [], ...options} = {}) {
    const file = exported(database, 'html', `${database}.html`, ...filters);
    const url = pathToFileURL(file).href;
    return withPage(url, async (page, seen) => {
        await page.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
        await use(page, file);
        assert.deepEqual(seen.requests, [url]);
        assert.deepEqual(seen.complaints, []);
        assert.doesNotMatch(await page.innerText('body'), /\b(NaN|undefined|null|Infinity)\b|\[object/);
    }, options);
}

const number = text => Number(text.replaceAll(',', ''));
const frame = (page, name) => page.locator('.frame').getByText(name, {exact: true});
const sectionsOf = page => page.$$eval('section', found => found.map(section => section.id).join(' '));

async function tooltipOf(page, locator) {
    await locator.scrollIntoViewIfNeeded();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await locator.hover({position: {x: 1, y: 1}});
    return page.innerText('#tooltip');
}

// The tooltips of all that matches, without the wait for a pointer.
const explanations = (page, selector) =>
    page.$$eval(selector, found => found.flatMap(node => node.explanation?.() ?? []).filter(Boolean));

const readTable = (page, id) => page.$eval(`#${id} table`, table => {
    const [names, ...rows] = [...table.rows].map(row => [...row.cells].map(cell => cell.textContent));
    return rows.map(row => Object.fromEntries(row.map((text, index) => [names[index], text])));
});

test('sections without data are left out', async () => {
    for (const [database, filters, expected] of [
        ['pebs', [], 'overview memory flame sharing code listings variables threads quality'],
        ['example-ibs', [], 'overview memory flame sharing code listings variables ibs threads quality'],
        ['example-lbr', [], 'overview flame code listings branches threads quality'],
        ['pebs', ['--pid', '1'], 'overview quality'],
        ['pair', ['-r', 'all', '--level', 'L2'], 'overview memory flame code variables threads quality'],
    ]) {
        await withReport(database, async page => assert.equal(await sectionsOf(page), expected), {filters});
    }
});

test('a listing has the samples of its function', () => withReport('example-pebs', async page => {
    const symbol = await page.innerText('.listing summary code');
    const shown = (await readTable(page, 'listings')).map(row => number(row.samples ?? ''));
    assert.equal(shown.reduce((a, b) => a + b), scalar('example-pebs',
        `SELECT count(*) FROM mem_samples WHERE op = 'load' AND symbol = '${symbol}'`));
}));

test('long names do not push the measures of a listing out of sight', () => withReport('pebs', async page => {
    for (const selector of ['.listing .remark td', '.listing .instruction']) {
        const overflow = await page.$eval(selector, cell => {
            cell.textContent = 'std::map<long, long>::find > '.repeat(50);
            return cell.closest('table').offsetWidth - cell.closest('.scroll').clientWidth;
        });
        assert.ok(overflow <= 0, `${selector}: ${overflow} pixels`);
    }
}));

test('the summary and the table of levels have the counts of SQL', () => withReport('pebs', async page => {
    assert.equal(number(await page.innerText('.tiles dd')), scalar('pebs', 'SELECT count(*) FROM samples'));
    assert.match(await page.innerText('.findings'), /False sharing in stats: 4 threads/);
    const shown = (await readTable(page, 'latency_by_level')).filter(row => row.op === 'load')
        .map(row => ({level: row.level, samples: number(row.samples), p99: number(row.p99)}));
    assert.deepEqual(shown, sql('pebs', `
        SELECT iif(remote, 'remote ', '') || level AS level, count(*) AS samples, percentile(latency, 99) AS p99
        FROM mem_samples WHERE op = 'load' GROUP BY 1 ORDER BY sum(latency * period) DESC`));
}));

test('the histogram and the heatmap hold every latency', () => withReport('ibs', async page => {
    const samples = lines => lines.reduce((sum, line) => sum + number(line.match(/([\d,]+) sample/)?.[1] ?? '0'), 0);
    const count = where => scalar('ibs', `SELECT count(latency) FROM mem_samples WHERE ${where}`);
    const bars = await explanations(page, '#histogram rect');
    assert.equal(samples(bars), count('1'));
    assert.equal(samples(bars.filter(line => line.startsWith('L3:'))), count("level = 'L3'"));
    assert.equal(samples(await explanations(page, '#heatmap rect')), count('1'));
    const cell = await tooltipOf(page, page.locator('#heatmap rect').first());
    const [, samplesInCell, from, to] = cell.match(/^(\d+) samples?\n(\d+) to (\d+) cycles\nfrom 0 ms$/);
    const [, step] = (await page.innerText('#heatmap .legend')).match(/in (\d+) ms/);
    assert.equal(Number(samplesInCell),
        count(`latency BETWEEN ${from} AND ${to} AND time < (SELECT first_time + ${step}e6 FROM recordings)`));
}));

test('the flame graph weighs, zooms and searches', () => withReport('pebs', async page => {
    const widthOf = async name => (await frame(page, name).boundingBox()).width;
    const full = await widthOf('[all]');
    for (const weight of Object.keys(WEIGHTS)) {
        const totals = new Map(functionWeights('pebs', weight).map(row => [row.symbol, row.total]));
        const share = name => totals.get(name) / totals.get('worker_main');
        await page.locator('#flame').getByRole('button', {name: weight}).click();
        const [, total] = (await tooltipOf(page, frame(page, 'price_basket'))).match(/total \w+: ([\d,]+)/);
        assert.equal(number(total), totals.get('price_basket'));
        assert.ok(Math.abs(await widthOf('price_basket') - full * share('price_basket')) < 1);
        await page.fill('#flame input', 'FIND_PROD');
        assert.equal(await page.locator('.frame.match').count(), 2);
        assert.match(await page.innerText('#flame output'), RegExp(`${(100 * share('find_product')).toFixed(1)}%`));
        await page.fill('#flame input', '');
    }
    await frame(page, 'price_basket').click();
    await page.locator('#flame').getByRole('button', {name: 'samples'}).click();
    assert.equal(await widthOf('price_basket'), full);
    assert.equal(await frame(page, 'spin_lock').count(), 0);
    await page.getByRole('button', {name: 'Reset zoom'}).click();
    assert.equal(await frame(page, 'spin_lock').count(), 1);
}));

test('tables sort and filter', () => withReport('pebs', async page => {
    const table = page.locator('#top_code');
    await table.getByRole('button', {name: /^Show/}).click();
    await table.getByRole('button', {name: 'samples'}).click();
    const counts = async () => (await readTable(page, 'top_code')).map(row => number(row.samples));
    const descending = await counts();
    assert.equal(descending.length, functionWeights('pebs', 'samples').length);
    assert.deepEqual(descending, [...descending].sort((a, b) => b - a));
    await table.getByRole('button', {name: 'samples'}).click();
    assert.deepEqual(await counts(), descending.reverse());
    await table.getByRole('button', {name: 'symbol'}).click();
    await table.getByRole('searchbox').fill('count_');
    assert.deepEqual((await readTable(page, 'top_code')).map(row => row.symbol), ['count_bytes', 'count_request']);
}));

test('a contended line is drawn as 64 bytes for each thread', async () => {
    for (const [database, size] of [['pebs', 1], ['ibs', 8]]) {
        await withReport(database, async page => {
            const line = page.locator('.cache-line').filter({hasText: 'false sharing'});
            const written = await line.locator('.byte').evaluateAll(bytes =>
                bytes.map(byte => byte.classList.contains('write')));
            const own = (thread, offset) => offset >> 4 === thread && offset % 8 < size;
            assert.deepEqual(written, Array.from({length: 4 * 64}, (_, at) => own(at >> 6, at % 64)));
            assert.match(await tooltipOf(page, line.locator('.byte').nth(64 + 24)),
                /^byte 24\nstats\[1\]\.bytes_sent\ncount_bytes \(shop\.c:\d+\): /);
        });
    }
});

test('awkward names stay text', () => withReport('names', async page => {
    await page.$$eval('button', all => all.forEach(button => /^Show/.test(button.textContent) && button.click()));
    const text = await page.textContent('main');
    for (const name of ['</script><!--', '<img src=x onerror', 'two\\nlines', '\\x1b[31mred', 'bad\ufffd', '/*@'])
        assert.ok((text + await page.textContent('header')).includes(name), name);
    assert.equal(await page.title(), 'names.data · perfdb');
    assert.equal(await page.locator('img').count(), 0);
    assert.equal(await page.locator('script').count(), 2);
}));

test('a phone needs no sideways scrolling', () => withReport('pebs', async page => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
}, {viewport: {width: 400, height: 800}, colorScheme: 'dark'}));

const checkSmallAndQuick = (database, context) => withReport(database, async (page, file) => {
    assert.equal(number(await page.innerText('.tiles dd')), scalar(database, 'SELECT samples FROM recordings'));
    // The page's CPU time, which a busy machine does not stretch.
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable', {timeDomain: 'threadTicks'});
    const spent = async () => {
        await page.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
        const {metrics} = await session.send('Performance.getMetrics');
        return 1000 * metrics.find(({name}) => name === 'ThreadTime').value;
    };
    let [before, slowest] = [await spent(), 0];
    for (const selector of ['#flame .choice button', '.frame:nth-child(2)', '#flame button:has(+ output)']) {
        await page.$eval(selector, node => node.click());
        const after = await spent();
        [before, slowest] = [after, Math.max(slowest, after - before)];
    }
    const size = statSync(file).size;
    context.diagnostic(`${size} bytes; the slowest click took ${slowest.toFixed()} ms of CPU`);
    assert.ok(size < 5e6);
    assert.ok(slowest > 0 && slowest < 1500);
});

test('millions of samples make a small, quick page', context => checkSmallAndQuick('millions', context));
test('stacks that never merge make a small, quick page', context => checkSmallAndQuick('maze', context));
