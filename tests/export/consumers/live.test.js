// Does a user's jobs on the page of `perfdb serve` in Chromium, and compares what it shows with the command line and SQL.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {copyFileSync, writeFileSync} from 'node:fs';
import {test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {
    PHONE, act, assertTable, centreOfBar, chips, commandOf, data, drag, inWork, mayRecord, openTab, rowButton, settled, withLive,
} from './live_support.js';
import {
    cutTables, explanations, frame, number, perfdb, readTable, rerun, samplesIn, scalar, withPage, withServer, work, exported,
} from './support.js';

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
    const [root] = rerun((await commandOf(page, 'flame')).replaceAll(/--call-path \S+/g, ''));
    assert.equal(root.samples, count('flame'));
    if (Object.keys(selected).length)
        assert.equal(number((await page.innerText('#amount')).split(' ')[0]), count());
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
    assert.deepEqual(await page.evaluate(() => [document.activeElement.ariaLabel, document.activeElement.ariaPressed]),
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
    assert.equal((await readTable(page, 'annotation')).reduce((sum, row) => sum + (row.instruction ? number(row.samples) : 0), 0),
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

test('a recording of page faults has its sites and fields, on both pages', async context => {
    const programs = fileURLToPath(new URL('../../track/programs', import.meta.url));
    if (!mayRecord())
        return context.skip('perf may not record here');
    inWork('gcc', '-g', '-I', `${programs}/../../../src/track`, '-o', 'pool', `${programs}/pool.c`);
    inWork('perf', 'record', '-N', '-k', 'mono', '-e', 'page-faults:u', '-c', '1', '-d', '-o', 'pool.data',
        `${process.env.BUILD}/perfdb`, 'track', './pool');
    perfdb('pool', 'import', work('pool.data'));
    await withLive('pool', async page => {
        await act(page, page.locator('#site tbody').getByRole('button', {name: /^apples/}).click());
        assert.equal(samplesIn(await explanations(page, '#timeline .slot')),
            scalar('pool', "SELECT count(*) FROM mem_samples WHERE alloc_site LIKE 'apples%'"));
        await act(page, page.locator('#site').getByRole('link', {name: /^apples/}).click());
        assert.match(await page.innerText('#blocks h2'), /blocks of apples/);
        await assertTable(page, 'blocks', 'symbol');
        assert.equal(await frame(page, 'apples').count(), 1);
    });
    await withPage(pathToFileURL(exported('pool', 'html', 'pool.html')).href, async page => {
        for (const [id, key] of [['sites', 'alloc_site'], ['fields', 'data_field']]) {
            const [first] = JSON.parse(perfdb('pool', 'mem', '--by', key, '--format', 'json'));
            const [shown] = await readTable(page, id);
            assert.deepEqual([shown[key.replace('_', ' ')], number(shown.samples)], [first[key] ?? '–', first.samples]);
        }
    });
});

test('latency, branches, IBS and diff have the rows of their commands', async () => {
    for (const [database, tab, id, by, key, measure] of [
['pebs', 'Memory', 'mem', 'data_field', 'data_field', 'p99'],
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

test('the order of a table and a search outlast other tabs and a reload', () => withLive('pebs', async page => {
    const ranked = await readTable(page, 'code');
    await page.locator('#code thead').getByRole('button', {name: 'symbol'}).click();
    const sorted = await readTable(page, 'code');
    assert.notDeepEqual(sorted, ranked);
    await act(page, page.fill('#flame input', 'no such function'));
    await openTab(page, 'SQL');
    await openTab(page, 'Explore');
    await act(page, page.reload());
    assert.deepEqual(await readTable(page, 'code'), sorted);
    assert.equal(await page.innerText('#flame output'), 'No function matches.');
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

test('a recording of time has no empty view, and marks what is inferred', () => withLive('time', async page => {
    assert.deepEqual(await page.locator('section:has(.badge)').evaluateAll(found => found.map(node => node.id)), ['field']);
    assert.equal(await page.locator('#level, #histogram, #site').count(), 0);
    await assertTable(page, 'field', 'data_field');
    const tabs = await page.locator('nav a').allInnerTexts();
    assert.deepEqual(tabs, ['Findings', 'Explore', 'Memory', 'Function', 'Types', 'Diff', 'SQL']);
    for (const [name, id] of [['Memory', 'mem'], ['Function', 'annotation'], ['Types', 'layout']]) {
        await openTab(page, name);
        assert.ok((await readTable(page, id)).length > 0, name);
        assert.equal(await page.innerText(`#${id} .badge`), 'inferred');
    }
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
    return withLive('changing', async (page, url) => {
        assert.equal(await page.locator('#histogram').count(), 0);
        await act(page, page.goto(`${url}&tab=ibs`));
        assert.match(await page.innerText('#ops'), /This does not apply: .*\nRecord on AMD/);
        perfdb('changing', 'import', '--binaries', data(''), data('ibs.data'));
        await act(page, page.getByLabel('Recording').selectOption('2: ibs.data'));
        await assertTable(page, 'ops', 'symbol');
        perfdb('changing', 'remove', '2');
        await page.getByText('The recording of this link is gone').waitFor();
    });
});

test('a link never shows another recording that took over the id', () => {
    copyFileSync(work('example-lbr.db'), work('reused.db'));
    return withLive('reused', async page => {
        perfdb('reused', 'remove', '1');
        perfdb('reused', 'import', data('ibs.data'));
        await openTab(page, 'Function'); // sooner than the page looks by itself
        assert.match(await page.innerText('main'), /The recording of this link is gone/);
        await act(page, page.reload());
        assert.match(await page.innerText('main'), /The recording of this link is gone/);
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
    await act(page, page.locator('#code').getByRole('link', {name: 'spin_lock'}).click());
    await openTab(page, 'Explore');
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
withPage(`${url}&tab=explore&latency=1-2`, async page => {
        await settled(page);
        assert.match(await page.innerText('#flame'), /No sample matches the selection/);
        server.kill('SIGSTOP');
        await page.getByRole('button', {name: 'Clear all'}).click();
        await page.locator('#flame[aria-busy=true]').waitFor();
        server.kill('SIGKILL');
        await settled(page);
        assert.match(await page.innerText('#flame'), /The server does not answer.*\n+Try again/);
        await page.locator('#status', {hasText: /does not answer.*out of date/}).waitFor();
    }, {offline: false})));

test('a link without the right token says so', () => withServer('pebs', async url => {
    for (const [link, told] of [[url.split('#')[0], /lacks the token/], [`${url}0`, /another token/]])
        await withPage(link, async page => assert.match(await page.innerText('main [role=alert]'), told), {offline: false});
}));

test('an idle page tells of a server that stopped or restarted', () => withServer('pebs', (url, server) =>
    withPage(url, async page => {
        await settled(page);
        server.kill();
        await page.locator('#status', {hasText: 'does not answer'}).waitFor();
        await withServer('pebs', () => page.locator('#status', {hasText: 'another token'}).waitFor(), '--port',
            new URL(url).port);
    }, {offline: false})));

test('every kind of click is one step, and Back returns to the same place', () => withLive('pebs', async page => {
    const where = () => page.evaluate(() => [location.hash, Math.round(scrollY), document.querySelector('main').innerText]);
    const targets = [() => page.locator('#timeline .slot').nth(9), () => rowButton(page, 'code', 'spin_lock'),
        () => page.locator('#level td.number').first(), () => frame(page, 'price_basket'),
        () => page.locator('#field').getByRole('link').first(), () => page.locator('#weights button').last()];
    for (const target of targets) {
        await target().evaluate(node => node.scrollIntoView({block: 'center'}));
        await settled(page);
        const before = await where();
        const {x, y, width, height} = await target().boundingBox();
        await act(page, page.mouse.click(x + width / 2, y + height / 2));
        assert.notEqual((await where())[0], before[0]);
        await act(page, page.goBack());
        assert.deepEqual(await where(), before);
    }
}, {viewport: {width: 1280, height: 600}}));

test('every name leads to its own view', () => withLive('pebs', async page => {
    const follow = (id, name) => act(page, page.locator(`#${id}`).getByRole('link', {name, exact: true}).first().click());
    await follow('field', 'stats[*].requests');
    assert.equal(await page.innerText('#layout h2'), 'Layout of worker_stats');
    assert.match(await page.innerText('#layout .selected'), /^requests/);
    await assertTable(page, 'users', 'symbol');
    const [{line}] = await readTable(page, 'users');
    await follow('users', line);
    assert.equal(await page.innerText('#annotation h2'), 'count_request');
    const rows = rerun(await commandOf(page, 'annotation'));
    assert.deepEqual(await page.locator('.sought a[data-key^=dso_addr]').allInnerTexts(),
        rows.filter(row => String(row.line) === line).map(row => row.dso_addr));
    assert.equal(number(await page.locator('.remark', {hasText: `shop.c:${line} `}).locator('td').nth(1).innerText()),
        scalar('pebs', `SELECT count(*) FROM mem_samples WHERE op = 'load' AND symbol = 'count_request' AND line = ${line}`));
    await follow('annotation', 'stats[*].requests');
    assert.equal(await page.innerText('#layout h2'), 'Layout of worker_stats');
    await follow('layout', 'bytes_sent');
    assert.deepEqual([...new Set((await readTable(page, 'users')).map(row => row.symbol))], ['count_bytes']);
    await follow('types', 'product');
    assert.equal(await page.locator('#users').count(), 0);
    await openTab(page, 'Explore');
    await follow('field', 'sessions[*]');
    assert.equal(await page.locator('#layout').count(), 0);
    await assertTable(page, 'users', 'symbol');
}));

test('a branch leads to its instruction, at the same address, and back', () => withLive('example-lbr', async page => {
    const [first] = await readTable(page, 'branches');
    assert.ok(!('from offset' in first));
    await act(page, page.locator('#branches').getByRole('link', {name: first['from addr']}).first().click());
    assert.ok((await page.innerText('#annotation h2')).startsWith(first['from symbol']));
    assert.equal(await page.innerText('.sought a[data-key^=dso_addr]'), first['from addr']);
    await act(page, page.locator('.sought a[data-key^=taken]').click());
    assert.deepEqual((await readTable(page, 'branches'))[0], first);
}, {at: 'tab=branches'}));

test('a switch keeps what still applies, and nothing else', async () => {
    await withLive('pair', async page => {
        await drag(page, 'histogram', 10, 12);
        await act(page, rowButton(page, 'code', 'count_request').click());
        await act(page, page.getByLabel('Event').selectOption('cpu/mem-stores/P'));
        assert.deepEqual(await chips(page), ['code: count_request']);
        await act(page, page.goto(`${page.url()}&verdict=mixed&code-filter=count`));
        await act(page, page.getByLabel('Recording').selectOption('1: old'));
        assert.deepEqual([...new URLSearchParams(page.url().split('#')[1]).keys()], ['event', 'r', 'tab', 'token']);
    });
    copyFileSync(work('pebs.db'), work('overloads.db'));
    execFileSync('sqlite3', [work('overloads.db'),
        "UPDATE _names SET name = 'get' WHERE name IN ('scan_stock', 'count_request')"]);
    await withLive('overloads', async page => {
        const start = () => page.locator('#annotation a[data-key^=dso_addr]').first().innerText();
        const first = await start();
        await act(page, page.getByLabel('Function of this name').selectOption('2'));
        const second = await start();
        await act(page, page.locator('#weights').getByRole('button', {name: 'samples'}).click());
        assert.deepEqual([first === second, await start(), await page.getByLabel('Function of this name').inputValue()],
            [false, second, '1']);
    }, {at: 'tab=function&function=get'});
});

test('a picture accounts for every byte, and the notes can be run as they stand', () => {
    copyFileSync(work('pebs.db'), work('holes.db'));
    execFileSync('sqlite3', [work('holes.db'), `UPDATE _types SET size = 400 WHERE name = 'product';
        UPDATE _leaves SET size = 300 WHERE path = 'next'; UPDATE _leaves SET size = 3 WHERE path = 'sku'`]);
    return withLive('holes', async page => {
        const boxes = await page.$$eval('.field', all => all.map(box => `${box.textContent} ${box.dataset.bytes}`));
        assert.deepEqual(boxes, ['sku 3', 'hole 5', 'price 8', 'stock 8', 'next 40', 'next 64', 'next 4', 'hole 60', 'hole 16']);
        assert.match(await page.innerText('#layout'), /lines 1–4[^]*product has 400 bytes, 81 of them in holes/);
        for (const name of await page.locator('nav a').allInnerTexts()) {
            await openTab(page, name);
            await page.$$eval('details', all => all.forEach(details => details.open = true));
            assert.doesNotMatch(await page.innerText('body'), /`/);
            const commands = (await page.locator('code').allInnerTexts()).filter(text => text.startsWith('perfdb '));
            assert.deepEqual(commands.filter(text => !/ -d |^perfdb track/.test(text)), []);
            assert.deepEqual(await page.$$eval('.bytes .start', all =>
                all.filter(node => node.scrollWidth > node.clientWidth).length), 0);
        }
    }, {at: 'tab=types&type=product'});
});

test('where no access has a field, the cause is the true one, and kernel frames have their colour', () => {
    copyFileSync(work('time.db'), work('untyped.db'));
    execFileSync('sqlite3', [work('untyped.db'), 'UPDATE _targets SET member_id = NULL']);
    return withLive('untyped', async page => {
        assert.match(await page.innerText('#field'), /For most, (the type that|it is a plain number)/);
        assert.doesNotMatch(await page.innerText('#field'), /-g\b/);
        await withLive('example-ibs', async other => {
            const isBlue = name => frame(other, name).first().evaluate(node => {
                const [red, , blue] = getComputedStyle(node).backgroundColor.match(/\d+/g).map(Number);
                return blue > red;
            });
            const kernel = scalar('example-ibs', "SELECT symbol FROM samples WHERE mode = 'kernel' AND symbol NOT NULL");
            assert.deepEqual([await isBlue(kernel), await isBlue('worker_loop')], [true, false]);
        }, {at: 'tab=explore&event=ibs_op/cnt_ctl=1/&weight=samples&binary=bpf_prog_socket_filter'});
    });
});

test('on a phone, numbers and the selection stay in sight, and a swipe scrolls', () => withLive('pebs', async page => {
    const isInSight = selector => page.$eval(selector, node => {
        const {top, bottom} = node.getBoundingClientRect();
        return top >= 0 && bottom <= innerHeight;
    });
    const [x, y] = await centreOfBar(page, 'timeline', 20);
    const session = await page.context().newCDPSession(page);
    const top = await page.evaluate(() => scrollY);
    for (const [step, type] of ['touchStart', ...Array(8).fill('touchMove'), 'touchEnd'].entries())
        await act(page, session.send('Input.dispatchTouchEvent',
            {type, touchPoints: step > 8 ? [] : [{x: x + 4 * step, y: y - 25 * step}]}));
    assert.deepEqual([await chips(page), await page.evaluate(() => scrollY) > top + 100], [[], true]);
    await act(page, rowButton(page, 'level', 'RAM').tap());
    assert.ok(await isInSight('#amount'));
    for (const name of ['Explore', 'Memory', 'Types', 'Sharing']) {
        await openTab(page, name);
        assert.deepEqual(await cutTables(page), [], name);
    }
    await act(page, page.locator('#lines tbody button').nth(1).tap());
    assert.ok(await isInSight('.bytes'));
}, {...PHONE, viewport: {width: 390, height: 600}}));
