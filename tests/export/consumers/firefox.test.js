// The main path through both pages, in Firefox. Puppeteer drives it, since Playwright needs a Firefox of its own.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import puppeteer from 'puppeteer-core';
import {act} from './live_support.js';
import {drawn, exported, number, onPath, readTable, rerun, scalar, withServer} from './support.js';

const textOf = (page, selector) => page.$eval(selector, node => node.innerText);
const countOf = (page, selector) => page.$$eval(selector, found => found.length);

async function click(page, selector, text) {
    const target = await page.evaluateHandle((among, wanted) => {
        const found = [...document.querySelectorAll(among)].find(node => node.textContent === wanted);
        found.scrollIntoView({block: 'center'});
        return found;
    }, selector, text);
    await act(page, target.click());
}

async function drag(page, from, to) {
    const bars = await page.$$('#histogram .slot');
    for (const [bar, press] of [[from, 'down'], [to, 'up']]) {
        const {x, y, width, height} = await bars[bar].boundingBox();
        await page.mouse.move(x + width / 2, y + height / 2, {steps: 3});
        await page.mouse[press]();
    }
    await act(page);
}

async function useLivePage(page, url) {
    const selected = async () => number((await textOf(page, '#amount')).split(' ')[0]);
    const count = where => scalar('pebs', `SELECT count(*) FROM mem_samples WHERE symbol = 'scan_stock' AND ${where}`);
    await act(page, page.goto(url));
    await click(page, 'button', 'Select its samples');
    assert.equal(await selected(), count('1'));
    await drag(page, 13, 17);
    assert.equal(await selected(), count('latency BETWEEN 384 AND 2047'));
    await click(page, '#code a', 'scan_stock');
    await click(page, '#annotation a', 'catalog[*].stock');
    assert.deepEqual((await readTable(page, 'layout')).map(row => [row.member, number(row.samples)]),
        rerun(await textOf(page, '#layout .command')).map(row => [row.member, row.samples]));
    await page.evaluate(() => history.back());
    await page.waitForSelector('#annotation');
    await click(page, 'nav a', 'SQL');
    await page.click('.CodeMirror');
    await page.keyboard.type(', 1');
    await click(page, 'button', 'Run');
    assert.deepEqual((await readTable(page, 'sql'))[0], {
        symbol: scalar('pebs', 'SELECT symbol FROM samples GROUP BY 1 ORDER BY count(*) DESC'),
        samples: String(scalar('pebs', 'SELECT count(*) FROM samples GROUP BY symbol ORDER BY 1 DESC')),
    });
    assert.match(await textOf(page, '#sql .command'), /DESC, 1/);
}

async function useExport(page) {
    await page.goto(pathToFileURL(exported('pebs', 'html', 'firefox.html')).href);
    await drawn(page);
    assert.deepEqual([await countOf(page, '.finding'), await countOf(page, '#histogram svg')], [3, 1]);
    await click(page, '.frame', 'price_basket');
    assert.doesNotMatch(await textOf(page, '.flame'), /spin_lock/);
}

test('from a finding to its samples, its code, its type and SQL', async () => {
    const executablePath = process.env.FIREFOX ?? onPath('firefox-esr') ?? onPath('firefox');
    const browser = await puppeteer.launch({browser: 'firefox', executablePath, timeout: 90000});
    try {
        const [page, errors] = [await browser.newPage(), []];
        page.on('pageerror', error => errors.push(error.message));
        await page.setViewport({width: 1400, height: 1000});
        await withServer('pebs', url => useLivePage(page, url));
        await useExport(page);
        assert.deepEqual(errors, []);
    } finally {
        await browser.close();
    }
});
