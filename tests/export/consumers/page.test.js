// Uses the html export in Chromium as a reader would, and compares what it shows with SQL.
import assert from 'node:assert/strict';
import {statSync} from 'node:fs';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {
    WEIGHTS, cutTables, drawn, explanations, exported, frame, functionWeights, number, perfdb, readTable, rerun, samplesIn,
    scalar, sql, withPage,
} from './support.js';

function withReport(database, use, {filters = [], ...options} = {}) {
    const file = exported(database, 'html', `${database}.html`, ...filters);
    const url = pathToFileURL(file).href;
    return withPage(url, async (page, seen) => {
        await drawn(page);
        await use(page, file);
        assert.deepEqual(seen.requests, [url]);
        assert.deepEqual(seen.complaints, []);
        assert.doesNotMatch(await page.innerText('body'), /\b(NaN|undefined|null|Infinity)\b|\[object/);
    }, options);
}

const sectionsOf = page => page.$$eval('section', found => found.map(section => section.id).join(' '));

async function weigh(page, weight) {
    await page.locator('#weights').getByRole('button', {name: weight}).click();
    await drawn(page);
}

async function tooltipOf(page, locator) {
    await locator.scrollIntoViewIfNeeded();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await locator.hover({position: {x: 1, y: 1}});
    return page.innerText('#tooltip');
}

test('inferred fields are shown, and called so', () => withReport('time', async page => {
    const field = scalar('time', 'SELECT data_field FROM inferred_accesses WHERE data_field NOT NULL ' +
        'GROUP BY data_field, op ORDER BY sum(period) DESC LIMIT 1');
    assert.ok((await page.innerText('#fields')).includes(field), field);
    assert.equal(await page.innerText('#fields .badge'), 'inferred');
    assert.match(await page.innerText('#variables'), /inferred from samples of time/);
}));

test('sections without data are left out', async () => {
    for (const [database, filters, expected] of [
        ['pebs', [], 'overview findings time memory flame sharing code listings variables threads quality'],
        ['example-ibs', [], 'overview findings time memory flame sharing code listings variables ibs threads quality'],
        ['example-lbr', [], 'overview findings time flame code listings branches threads quality'],
        ['pebs', ['--pid', '1'], 'overview quality'],
        ['pair', ['-r', 'all', '--level', 'L2'], 'overview findings time memory flame code variables threads quality'],
    ]) {
        await withReport(database, async page => assert.equal(await sectionsOf(page), expected), {filters});
    }
});

test('a listing has the samples of its function', () => withReport('example-pebs', async page => {
    const symbol = await page.innerText('.function summary code');
    const shown = (await readTable(page, 'listings')).map(row => row.instruction ? number(row.samples) : 0);
    assert.equal(shown.reduce((a, b) => a + b), scalar('example-pebs',
        `SELECT count(*) FROM mem_samples WHERE op = 'load' AND symbol = '${symbol}'`));
}));

test('long names do not push the measures of a listing out of sight', () => withReport('pebs', async page => {
    for (const selector of ['.listing .remark td[colspan]',  '.listing .instruction']) {
        const overflow = await page.$eval(selector, cell => {
            cell.textContent = 'std::map<long, long>::find > '.repeat(50);
            return cell.closest('table').offsetWidth - cell.closest('.scroll').clientWidth;
        });
        assert.ok(overflow <= 0, `${selector}: ${overflow} pixels`);
    }
}));

test('the summary and the table of levels have the counts of SQL', () => withReport('pebs', async page => {
    assert.equal(number(await page.innerText('.tiles dd')), scalar('pebs', 'SELECT count(*) FROM samples'));
    const shown = (await readTable(page, 'latency_by_level')).filter(row => row.op === 'load')
        .map(row => ({level: row['served by'], samples: number(row.samples), p99: number(row.p99)}));
    assert.deepEqual(shown, sql('pebs', `
        SELECT iif(remote, 'remote ', '') || level || iif(snoop = 'hitm', ' HITM', '') AS level,
               count(*) AS samples, percentile(latency, 99) AS p99
        FROM mem_samples WHERE op = 'load' GROUP BY 1 ORDER BY sum(latency * period) DESC`));
}));

test('the histogram and the heatmap hold every latency', () => withReport('ibs', async page => {
    await weigh(page, 'samples');
    const count = where => scalar('ibs', `SELECT count(latency) FROM mem_samples WHERE ${where}`);
    const bars = await explanations(page, '#histogram rect');
    assert.equal(samplesIn(bars), count('1'));
    assert.equal(samplesIn(bars.filter(line => line.startsWith('L3'))), count("level = 'L3'"));
    assert.equal(samplesIn(await explanations(page, '#heatmap rect')), count('1'));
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
        await weigh(page, weight);
        const [, total] = (await tooltipOf(page, frame(page, 'price_basket'))).match(/total \w+: ([\d,]+)/);
        assert.equal(number(total), totals.get('price_basket'));
        assert.ok(Math.abs(await widthOf('price_basket') - full * share('price_basket')) < 1);
        await page.fill('#flame input', 'FIND_PROD');
        assert.equal(await page.locator('.frame.match').count(), 2);
        assert.match(await page.innerText('#flame output'), RegExp(`${(100 * share('find_product')).toFixed(1)}%`));
        await page.fill('#flame input', '');
    }
    await frame(page, 'price_basket').click();
    await weigh(page, 'samples');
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
    await table.getByRole('searchbox').fill('count_ ');
    assert.deepEqual((await readTable(page, 'top_code')).map(row => row.symbol), ['count_bytes', 'count_request']);
    await table.getByRole('searchbox').fill('tests/export'); // of the binary's path, which is not shown
    assert.match(await table.innerText(), /No row has “tests\/export”/);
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

test('the weight changes all that has one', () => withReport('pebs', async page => {
    const total = lines => lines.reduce((sum, line) =>
        sum + number(line.match(/(?:cost|latency|period) (\d+(,\d+)*)/)?.[1] ?? '0'), 0);
    for (const weight of ['cost', 'latency', 'period']) {
        if (weight !== 'cost')
            await weigh(page, weight);
        for (const id of ['timeline', 'histogram', 'heatmap']) {
            assert.equal(total(await explanations(page, `#${id} rect`)),
                scalar('pebs', `SELECT sum(${WEIGHTS[weight]}) FROM mem_samples WHERE op = 'load'`), `${id} by ${weight}`);
        }
        for (const [id, key] of [['top_code', 'symbol'], ['top_threads', 'tid']]) {
            const expected = JSON.parse(perfdb('pebs', 'top', '--by', key, '--weight', weight, '--format', 'json', '-n', '4'));
            assert.deepEqual((await readTable(page, id)).slice(0, 4).map(row => [row[key], row['self share']]),
                expected.map(row => [String(row[key]), `${(100 * row.self_share).toFixed(1)}%`]));
        }
        assert.equal(await page.innerText('.function summary code'), (await readTable(page, 'top_code'))[0].symbol);
    }
}));

test('what is cut offers no sort, and its search gives a least share', () => withReport('maze', async page => {
    assert.equal(await page.locator('#top_code thead button, #top_code input').count(), 0);
    const rows = JSON.parse(perfdb('maze', 'top', '--by', 'symbol,dso', '--format', 'json'));
    assert.equal(await page.innerText('#top_code .count'), `10 of ${rows.length.toLocaleString('en-US')} rows`);
    await page.fill('#flame input', '0x1');
    assert.match(await page.innerText('#flame output'), /^Matches hold at least/);
}));

test('cheap false sharing is found by its verdict, and offsets have no sign', () => withReport('lines', async page => {
    await page.getByRole('button', {name: 'false sharing (1)'}).click();
    assert.deepEqual(await page.locator('.verdict').allInnerTexts(), ['false sharing']);
    await page.getByRole('button', {name: 'true sharing (339)'}).click();
    assert.equal(await page.innerText('#contended_lines .count'), '10 of 339 rows');
    assert.equal((await readTable(page, 'hot_branches'))[0]['to offset'], '0xffffffffb1e00a67');
}));

test('warnings and commands follow the filters and the weight', async () => {
    await withReport('two', async page => assert.match(await page.innerText('.warning'), /100.0% is in a binary that/),
        {filters: ['--tid', '8']});
    await withReport('maze', async page => {
        await weigh(page, 'latency');
        const [first] = rerun(await page.innerText('#top_code .note code'));
        const [shown] = await readTable(page, 'top_code');
        assert.deepEqual([shown.symbol.slice(-8), number(shown.samples)], [first.symbol.slice(-8), first.samples]);
        assert.match(await page.innerText('#top_code .note code'), /--weight latency --level L2 -d \S+ --limit 0$/);
    }, {filters: ['--level', 'L2']});
});

test('one is singular and two are plural', async () => {
    const phrases = [
        ['sample\n1\n', 'samples\n2\n'], ['thread\n1\n', 'threads\n2\n'], ['latency\n1 cycle\n', 'latency\n2 cycles\n'],
        ['1 load in all', '2 loads in all'],
        ['in a binary that was not found; its code', 'in binaries that were not found; their code']];
    for (const [index, database] of ['one', 'two'].entries()) {
        await withReport(database, async page => {
            const words = await page.innerText('main');
            phrases.forEach(pair => assert.ok(words.includes(pair[index]), pair[index]));
        }, {filters: ['--weight', 'period']});
    }
});

test('a keyboard walks the pictures, and Reset keeps the focus', () => withReport('pebs', async page => {
    const press = async (...keys) => {
        for (const key of keys)
            await page.keyboard.press(key);
        return page.innerText('#tooltip');
    };
    await page.focus('#flame input');
    assert.match(await press('Tab', 'Tab', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter'), /^reindex_catalog\n/);
    assert.equal(await frame(page, 'handle_request').count(), 0);
    await press('Shift+Tab', 'Enter');
    assert.equal(await frame(page, 'handle_request').count(), 1);
    assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Reset zoom');
    const pictures = {'#timeline .chart': /from 50 ms/, '#heatmap .chart': /from 50 ms/, '.bytes': /^byte 1/};
    for (const [selector, told] of Object.entries(pictures)) {
        await page.focus(selector);
        assert.match(await press('ArrowRight', 'ArrowRight'), told);
    }
}));

test('on a phone a tap explains, and no table hides its numbers', () => withReport('pebs', async page => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
    await page.locator('#timeline .slot').nth(50).tap();
    assert.match(await page.innerText('#tooltip'), /^50 ms from 2\.\d+ s\n\d+ samples, cost /);
    assert.deepEqual((await cutTables(page)).filter(id => !id.startsWith('function-')), []);
}, {viewport: {width: 400, height: 800}, hasTouch: true}));

test('no column is cut at 1,280 pixels or in print, and print has the legends', async () => {
    for (const database of ['pebs', 'example-ibs', 'example-lbr', 'maze']) {
        await withReport(database, async page => {
            await page.$$eval('details', all => all.forEach(details => details.open = true));
            assert.deepEqual(await cutTables(page), [], database);
            await page.setViewportSize({width: 740, height: 1000});
            await page.emulateMedia({media: 'print'});
            await drawn(page);
            assert.deepEqual(await cutTables(page), [], database);
            assert.equal(await page.locator('.legend:visible').count(), await page.locator('.legend').count());
        }, {viewport: {width: 1280, height: 800}});
    }
});

// By WCAG's measure, which asks 4.5 of text.
function weakTexts() {
    const pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const rgba = colour => {
        pen.clearRect(0, 0, 1, 1);
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data];
    };
    const light = colour => colour.slice(0, 3).map(part => part > 10 ? ((part / 255 + 0.055) / 1.055) ** 2.4 : part / 3295)
        .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
    const behind = node => rgba(getComputedStyle(node).backgroundColor)[3] ? rgba(getComputedStyle(node).backgroundColor)
        : behind(node.parentElement);
    return [...document.querySelectorAll('body :not(script)')]
        .filter(node => node.checkVisibility() && [...node.childNodes].some(child => child.nodeValue?.trim()))
        .filter(node => {
            const style = getComputedStyle(node);
            const ratio = light(rgba(node instanceof SVGElement ? style.fill : style.color)) / light(behind(node));
            return Math.max(ratio, 1 / ratio) < 4.5;
        }).map(node => `${node.className} ${node.textContent}`);
}

test('all text has enough contrast, in light and in dark', async () => {
    for (const colorScheme of ['light', 'dark'])
        await withReport('pebs', async page => assert.deepEqual(await page.evaluate(weakTexts), []), {colorScheme});
});

const checkSmallAndQuick = (database, context) => withReport(database, async (page, file) => {
    assert.equal(number(await page.innerText('.tiles dd')), scalar(database, 'SELECT samples FROM recordings'));
    // The page's CPU time, which a busy machine does not stretch.
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable', {timeDomain: 'threadTicks'});
    const spent = async () => {
        await drawn(page);
        const {metrics} = await session.send('Performance.getMetrics');
        return 1000 * metrics.find(({name}) => name === 'ThreadTime').value;
    };
    let [before, slowest] = [await spent(), 0];
    for (const selector of ['#weights button', '.frame:nth-child(2)', '#flame button:has(+ output)']) {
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
