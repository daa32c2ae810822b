// Does a user's jobs on the page of `perfdb serve` in Chromium, and compares what it shows with the command line and SQL.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {copyFileSync, writeFileSync} from 'node:fs';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import {
    cutTables, drawn, explanations, frame, number, perfdb, readTable, rerun, samplesIn, scalar, withPage, withServer, work,
} from './support.js';

const PHONE = {viewport: {width: 390, height: 800}, hasTouch: true, isMobile: true};
const data = name => fileURLToPath(new URL(`../../data/${name}`, import.meta.url));

async function settled(page) {
    await drawn(page);
    await page.waitForFunction(() => document.querySelector('main section') &&
        !document.querySelector('[aria-busy=true]') && !document.querySelector('main').textContent.includes('Loading…'));
    await drawn(page);
}

async function act(page, step) {
    await step;
    await settled(page);
}

// The policy's refusals come as complaints.
const withLive = (database, use, options = {}, ...serverOptions) => withServer(database, url =>
    withPage(url, async (page, seen) => {
        await settled(page);
        await use(page, url);
        assert.deepEqual(seen.requests.filter(request => !request.startsWith(url.split('#')[0])), []);
        assert.deepEqual(seen.complaints, []);
        assert.doesNotMatch(await page.innerText('body'), /\b(NaN|undefined|null|Infinity|false(?!.sharing))\b|\[object/);
    }, {offline: false, ...options}), ...serverOptions);

const commandOf = (page, id) => page.innerText(`#${id} .command`);
const openTab = (page, name) => act(page, page.locator('nav').getByRole('link', {name}).click());
const rowButton = (page, id, name) => page.locator(`#${id} tbody`).getByRole('button', {name, exact: true});
const chips = page => page.locator('.chip span').allInnerTexts();

async function centreOfBar(page, id, index) {
    const bar = page.locator(`#${id} .slot`).nth(index);
    await bar.scrollIntoViewIfNeeded();
    const {x, y, width, height} = await bar.boundingBox();
    return [x + width / 2, y + height / 2];
}

async function drag(page, id, from, to) {
    await page.mouse.move(...await centreOfBar(page, id, from));
    await page.mouse.down();
    await page.mouse.move(...await centreOfBar(page, id, to), {steps: 3});
    await act(page, page.mouse.up());
}

// A table has the first rows of its own command.
async function assertTable(page, id, key, measure = 'samples') {
    const shown = (await readTable(page, id))
        .map(row => [row[key.replaceAll('_', ' ')], number(row[measure.replaceAll('_', ' ')])]);
    const expected = rerun(await commandOf(page, id)).map(row => [String(row[key] ?? '–'), row[measure] ?? NaN]);
    assert.ok(shown.length > 0);
    assert.deepEqual(shown, expected.slice(0, shown.length), id);
}

// `selected` has a condition in SQL for each view that has a selection. A view heeds all but its own.
async function assertExplore(page, selected) {
    const count = own => scalar('pebs', `SELECT count(*) FROM mem_samples WHERE ${
        ["op = 'load'", ...Object.entries(selected).filter(([id]) => id !== own).map(([, where]) => where)].join(' AND ')}`);
    for (const id of ['timeline', 'histogram'])
        assert.equal(samplesIn(await explanations(page, `#${id} .slot`)), count(id), id);
    for (const [id, key] of [['code', 'symbol'], ['field', 'data_field'], ['level', 'served_by']]) {
        await assertTable(page, id, key);
        assert.equal(rerun(await commandOf(page, id)).reduce((sum, row) => sum + row.samples, 0), count(id), id);
    }
    const [root] = rerun(await commandOf(page, 'flame'));
    assert.equal(root.samples, count());
    assert.ok((await explanations(page, '.frame')).includes(`total cost: ${root.total.toLocaleString('en-US')} (100.0%)`));
}

const below = name => `stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = '${name}')`;

test('each selection narrows all other views, and the URL keeps it', () => withLive('pebs', async page => {
    const selected = {};
    await assertExplore(page, selected);
    await drag(page, 'histogram', 10, 17);
    assert.deepEqual(await chips(page), ['latency: 128 to 2,047 cycles']);
    await assertExplore(page, Object.assign(selected, {histogram: 'latency BETWEEN 128 AND 2047'}));
    await drag(page, 'timeline', 29, 20);
    await assertExplore(page,
        Object.assign(selected, {timeline: '(time - (SELECT first_time FROM recordings)) / 1000000000 = 2'}));
    await act(page, rowButton(page, 'level', 'RAM').click());
    await assertExplore(page, Object.assign(selected, {level: "level = 'RAM' AND NOT remote"}));
    await act(page, frame(page, 'price_basket').click());
    await assertExplore(page, Object.assign(selected, {flame: below('price_basket')}));
    await act(page, rowButton(page, 'field', 'catalog[*].price').click());
    await act(page, rowButton(page, 'code', 'find_product').click());
    const all = {...selected, field: "data_field = 'catalog[*].price'", code: "symbol = 'find_product'"};
    await assertExplore(page, all);
    await act(page, page.reload());
    await assertExplore(page, all);
    await withPage(page.url(), async other => assertExplore(other, await settled(other) ?? all), {offline: false});
    await act(page, page.goBack());
    await act(page, page.goBack());
    await assertExplore(page, selected);
    await act(page, page.getByRole('button', {name: /^time: 2 s to 3 s/}).click());
    delete selected.timeline;
    await assertExplore(page, selected);
    await act(page, page.getByRole('button', {name: 'Clear all'}).click());
    await assertExplore(page, {});
    await page.route('**/api/**', () => undefined); // Back needs no server
    await act(page, page.goBack());
    await assertExplore(page, selected);
}));

test('a keyboard alone gets from the slow tail to the instruction', () => withLive('pebs', async page => {
    const press = async (...keys) => {
        for (const key of keys)
            await act(page, page.keyboard.press(key));
    };
    const tabTo = async selector => {
        for (let step = 0; !await page.evaluate(wanted => document.activeElement.matches(wanted), selector); step++) {
            assert.ok(step < 150, `Tab never reaches ${selector}`);
            await page.keyboard.press('Tab');
        }
    };
    await tabTo('#histogram .chart');
    await press('End', ...Array(8).fill('Shift+ArrowLeft'), 'Enter');
    const [, from] = (await chips(page))[0].match(/([\d,]+) to/);
    const selected = {histogram: `latency >= ${number(from)}`};
    await assertExplore(page, selected);
    await tabTo('#level tbody button');
    await press('Enter');
    assert.deepEqual(await page.evaluate(() => [document.activeElement.textContent, document.activeElement.ariaPressed]),
        ['remote RAM', 'true']);
    await press('Space');
    await tabTo('.flame');
    await press('ArrowDown', 'ArrowDown', 'Enter');
    await assertExplore(page, {...selected, flame: below('reindex_catalog')});
    await press('Escape');
    await tabTo('#code a');
    await press('Enter');
    assert.equal(await page.innerText('#annotation h2'), 'scan_stock');
    assert.equal(await page.evaluate(() => document.activeElement.id), 'annotation');
    assert.equal((await readTable(page, 'annotation')).reduce((sum, row) => sum + number(row.samples ?? ''), 0),
        scalar('pebs', `SELECT count(*) FROM mem_samples WHERE symbol = 'scan_stock' AND ${selected.histogram}`));
    assert.match(await page.innerText('#annotation'), /shop\.c:\d+ +return catalog/);
}));

test('on a phone, taps lead from a bucket to a layout and to a contended line', () => withLive('pebs', async page => {
    await act(page, page.touchscreen.tap(...await centreOfBar(page, 'histogram', 12)));
    await assertExplore(page, {histogram: 'latency BETWEEN 256 AND 383'});
    await act(page, page.locator('#field').getByRole('link').first().tap());
    assert.equal(await page.innerText('#layout h2'), 'Layout of product');
    await assertTable(page, 'layout', 'member');
    await page.locator('.field').nth(1).tap();
    assert.match(await page.innerText('#tooltip'), /^price\nuint64_t\n8 bytes at 8\n/);
    await openTab(page, 'Sharing');
    assert.match(await page.innerText('.chip'), /not applied here/);
    await assertTable(page, 'lines', 'cache_line', 'hitm');
    assert.equal(await page.locator('.byte.write').count(), 8);
    await act(page, page.locator('#lines tbody button').nth(1).tap());
    assert.match(await page.innerText('.cache-line h3'), /queue\s+true sharing/);
    for (const name of await page.locator('nav a').allInnerTexts()) {
        await openTab(page, name);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, name);
    }
}, PHONE));

test('allocation sites narrow the other views', async context => {
    const run = (...words) => execFileSync(words[0], words.slice(1), {cwd: work(''), stdio: 'pipe'});
    const programs = fileURLToPath(new URL('../../track/programs', import.meta.url));
    try {
        run('perf', 'record', '-N', '-e', 'page-faults:u', '-o', 'trial.data', 'true');
    } catch {
        return context.skip('perf may not record here');
    }
    run('gcc', '-g', '-I', `${programs}/../../../src/track`, '-o', 'pool', `${programs}/pool.c`);
    run('perf', 'record', '-N', '-k', 'mono', '-e', 'page-faults:u', '-c', '1', '-d', '-o', 'pool.data',
        `${process.env.BUILD}/perfdb`, 'track', './pool');
    perfdb('pool', 'import', work('pool.data'));
    await withLive('pool', async page => {
        await act(page, page.locator('#site tbody').getByRole('button', {name: /^apples/}).click());
        assert.equal(samplesIn(await explanations(page, '#timeline .slot')),
            scalar('pool', "SELECT count(*) FROM mem_samples WHERE alloc_site LIKE 'apples%'"));
    });
});

test('latency, branches, IBS and diff have the rows of their commands', async () => {
    for (const [database, tab, id, by, key, measure] of [
        ['pebs', 'Latency', 'mem', 'data_field', 'data_field', 'p99'],
        ['example-lbr', 'Branches', 'branches', 'function', 'from_symbol', 'count'],
        ['example-ibs', 'IBS', 'ops', 'tid', 'tid', 'loads'],
        ['pair', 'Diff', 'diff', 'served_by', 'served_by', 'new_samples'],
    ]) {
        await withLive(database, async page => {
            await openTab(page, tab);
            assert.deepEqual(await cutTables(page), []);
            await act(page, page.locator(`#${id}`).getByLabel('By', {exact: true}).selectOption(by));
            await assertTable(page, id, key, measure);
        }, {viewport: {width: 1280, height: 800}});
    }
});

test('SQL gives exact rows, and its mistakes are pointed at', () => withLive('pebs', async page => {
    const ask = async sql => {
        await page.fill('textarea', sql);
        await act(page, page.keyboard.press('Control+Enter'));
    };
    await openTab(page, 'SQL');
    await ask("SELECT count(*) AS n, 9007199254740993 AS n, NULL AS __proto__, '<b>' AS \"<i>\" FROM samples");
    assert.deepEqual(await page.locator('#sql td').allInnerTexts(), ['20000', '9007199254740993', '–', '<b>']);
    assert.equal(rerun(await commandOf(page, 'sql'))[0].n, 20000);
    await ask('SELECT nonsense FROM samples');
    assert.match(await page.innerText('#sql [role=alert]'), /no such column: nonsense.*\n.*\n +\^/);
    await ask('SELECT 1 WHERE 0');
    assert.match(await page.innerText('#sql'), /It gives no rows/);
    assert.equal(await page.evaluate(() => document.activeElement.tagName), 'TEXTAREA');
}));

test('the order of a table, a search and unrun SQL outlast other tabs and a reload', () => withLive('pebs', async page => {
    const ranked = await readTable(page, 'code');
    await page.locator('#code thead').getByRole('button', {name: 'symbol'}).click();
    const sorted = await readTable(page, 'code');
    assert.notDeepEqual(sorted, ranked);
    await page.fill('#flame input', 'no such function');
    await openTab(page, 'SQL');
    await page.fill('textarea', 'SELECT 1 -- & #not run');
    await openTab(page, 'Explore');
    await act(page, page.reload());
    assert.deepEqual(await readTable(page, 'code'), sorted);
    assert.equal(await page.innerText('#flame output'), 'No frame here matches.');
    await openTab(page, 'SQL');
    assert.equal(await page.inputValue('textarea'), 'SELECT 1 -- & #not run');
    assert.equal(await page.locator('#sql td').count(), 0);
}));

test('hostile names stay text, and select their own samples', () => withLive('names', async page => {
    await page.locator('#code').getByRole('button', {name: /^Show/}).click();
    const [text, rows] = [await page.textContent('body'), await readTable(page, 'code')];
    for (const name of ['script><!--', '<img src=x onerror', 'two\\nlines', '\\x1b[31mred', 'bad\ufffd', '__proto__']) {
        assert.ok(text.includes(name), name);
        const index = rows.findIndex(row => row.symbol.includes(name));
        await act(page, page.locator('#code tbody button').nth(index).click());
        assert.equal(samplesIn(await explanations(page, '#timeline .slot')), number(rows[index].samples), name);
        assert.equal(rerun(await commandOf(page, 'flame'))[0].samples, number(rows[index].samples), name);
    }
    for (const name of await page.locator('nav a').allInnerTexts()) {
        await openTab(page, name);
        assert.equal(await page.locator('img, body script').count(), 0);
    }
    assert.equal(await page.title(), 'names.data · perfdb');
}));

test('inferred accesses have fields and no levels', () => withLive('time', async page => {
    assert.match(await page.innerText('#field'), /inferred from samples of time/);
    assert.equal(await page.locator('#level').count(), 0);
    await openTab(page, 'Latency');
    assert.match(await page.innerText('#mem'), /Time at accesses, inferred/);
}));

test('hostile source lines stay text', () => {
    const line = '</td><img src=x onerror=alert(1)><script>alert(1)</script>';
    writeFileSync(work('shop.c'), `${line}\n`.repeat(200));
    return withLive('stale', async page => {
        await openTab(page, 'Function');
        assert.ok((await page.innerText('.remark')).endsWith(line));
        assert.equal(await page.locator('img, body script').count(), 0);
    }, {}, '--source', work(''));
});

test('imports and removals show without a reload', () => {
    copyFileSync(work('example-lbr.db'), work('changing.db'));
    return withLive('changing', async page => {
        assert.equal(await page.locator('#histogram').count(), 0);
        await openTab(page, 'IBS');
        assert.match(await page.innerText('#ops'), /This does not apply: .*\nRecord on AMD/);
        perfdb('changing', 'import', '--binaries', data(''), data('ibs.data'));
        await act(page, page.getByLabel('Recording').selectOption('2: ibs.data'));
        await assertTable(page, 'ops', 'symbol');
        perfdb('changing', 'remove', '2');
        await page.getByText('This recording is not in the database').waitFor();
    });
});

test('a link never shows another recording that took over the id', () => {
    copyFileSync(work('example-lbr.db'), work('reused.db'));
    return withLive('reused', async page => {
        perfdb('reused', 'remove', '1');
        perfdb('reused', 'import', data('ibs.data'));
        await act(page, page.reload());
        assert.match(await page.innerText('main'), /This recording is not in the database/);
    });
});

test('diff pairs events of other names, and layout tells of contention', () => {
    copyFileSync(work('pebs.db'), work('unlike.db'));
    execFileSync('sqlite3', [work('unlike.db'), "UPDATE _events SET name = replace(name, '/P', '/pp')"]);
    perfdb('unlike', 'import', '--binaries', data(''), data('pebs.data'));
    return withLive('unlike', async (page, url) => {
        await openTab(page, 'Diff');
        await assertTable(page, 'diff', 'symbol', 'old_samples');
        await act(page, page.goto(`${url}&r=1&tab=types&type=worker_stats`));
        assert.match(await page.innerText('main'), /threads contend for this type/);
    });
});

test('the panel that was clicked stays where it is, and a selected function opens', () => withLive('pebs', async page => {
    await page.locator('#flame').scrollIntoViewIfNeeded();
    await frame(page, 'scan_stock').hover();
    const {y} = await page.locator('#flame').boundingBox();
    await act(page, frame(page, 'scan_stock').click());
    assert.ok(Math.abs((await page.locator('#flame').boundingBox()).y - y) <= 1);
    await act(page, page.getByRole('button', {name: 'Clear all'}).click());
    assert.equal(await page.locator('#field tr', {hasText: 'sessions[*]'}).getByRole('link').count(), 0);
    await act(page, rowButton(page, 'code', 'count_bytes').click());
    await openTab(page, 'Function');
    assert.equal(await page.innerText('#annotation h2'), 'count_bytes');
}, {viewport: {width: 1280, height: 700}}));

test('names that symbolize adds show without a reload, and an idle page reads no sample', () => {
    copyFileSync(data('pebs.data'), work('bare.data'));
    perfdb('bare', 'import', work('bare.data'));
    return withLive('bare', async page => {
        assert.match(await page.innerText('#field'), /The recording has none/);
        const look = (await page.waitForRequest('**/api/batch')).postData();
        assert.doesNotMatch(look, /"info"|samples/);
        perfdb('bare', 'symbolize', '--binaries', data(''));
        await act(page, page.locator('#field table').waitFor());
        await assertTable(page, 'field', 'data_field');
    });
});

test('loading, empty and failed states say what is going on', () => withServer('pebs', (url, server) =>
    withPage(`${url}&latency=1-2`, async page => {
        await settled(page);
        assert.match(await page.innerText('#flame'), /No sample matches the selection/);
        server.kill('SIGSTOP');
        await page.getByRole('button', {name: 'Clear all'}).click();
        await page.locator('#flame[aria-busy=true]').waitFor();
        server.kill('SIGKILL');
        await settled(page);
        assert.match(await page.innerText('#flame'), /The server does not answer.*\n+Try again/);
    }, {offline: false})));

test('a link without the right token says so', () => withServer('pebs', async url => {
    for (const [link, told] of [[url.split('#')[0], /lacks the token/], [`${url}0`, /another token/]])
        await withPage(link, async page => assert.match(await page.innerText('[role=alert]'), told), {offline: false});
}));
