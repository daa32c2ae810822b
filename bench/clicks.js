// Clicks through the page of `perfdb serve` in Chromium, and prints as JSON how many seconds each click took.
// usage: node clicks.js CHROMIUM URL ROUNDS
import {chromium} from 'playwright-core';

/** @typedef {import('playwright-core').Page} Page */

const [executablePath, url, rounds] = process.argv.slice(2);

/** @type {(page: Page, id: string, from: number, to: number) => Promise<void>} */
async function drag(page, id, from, to) {
    await page.locator(`#${id} .chart`).scrollIntoViewIfNeeded();
    const box = await page.locator(`#${id} .chart`).boundingBox();
    if (!box)
        throw new Error(`#${id} shows no chart`);
    await page.mouse.move(box.x + from * box.width, box.y + box.height / 2);
    await page.mouse.down();
    await page.mouse.move(box.x + to * box.width, box.y + box.height / 2);
    await page.mouse.up();
}

/**
 * Each starts on a fresh page, which knows no earlier answers, and takes the costliest row, since that leaves the most samples.
 * @type {Record<string, {needs: string, act: (page: Page) => Promise<void>}>}
 */
const CLICKS = {
    'the slow half of the histogram': {needs: '#histogram .chart', act: page => drag(page, 'histogram', 0.55, 0.97)},
    'half of the time': {needs: '#timeline .chart', act: page => drag(page, 'timeline', 0.3, 0.75)},
    'a function': {needs: '#code tbody button', act: page => page.locator('#code tbody button').first().click()},
    'a field': {needs: '#field tbody button', act: page => page.locator('#field tbody button').first().click()},
    'a memory level': {needs: '#level tbody button', act: page => page.locator('#level tbody button').first().click()},
    'a frame': {needs: '.frame', act: page => page.locator('.frame').nth(2).click()},
    'another weight, of all samples': {needs: '.frame', act: page => page.locator('#weights button').last().click()},
};

/**
 * Runs in the page: from the release of the button to the frame after the last view was filled.
 * @returns {{seconds: Promise<number>}}
 */
function startWatch() {
    let [released, wasBusy] = [0, false];
    addEventListener('pointerup', event => { released = event.timeStamp; }, {capture: true, once: true});
    return {seconds: new Promise(done => new MutationObserver((_, observer) => {
        const isBusy = Boolean(document.querySelector('[aria-busy=true]'));
        if (wasBusy && !isBusy) {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => done((performance.now() - released) / 1000)));
        }
        wasBusy ||= isBusy;
    }).observe(document.body, {attributeFilter: ['aria-busy'], subtree: true}))};
}

/** @type {(page: Page, act: (page: Page) => Promise<void>) => Promise<number>} */
async function timed(page, act) {
    const watch = await page.evaluateHandle(startWatch);
    await act(page);
    const seconds = await watch.evaluate(started => started.seconds);
    if (await page.locator('main [role=alert]').count())
        throw new Error(await page.locator('main [role=alert]').first().innerText());
    return seconds;
}

const browser = await chromium.launch({executablePath, args: ['--disable-gpu']});
const page = await browser.newPage({viewport: {width: 1400, height: 1400}});
/** @type {Record<string, number[]>} */
const times = {};
for (let round = 0; round < Number(rounds); round++)
    for (const [name, {needs, act}] of Object.entries(CLICKS)) {
        await page.goto('about:blank');
        await page.goto(url);
        await page.waitForSelector('.frame');
        if (await page.locator(needs).count())
            (times[name] ??= []).push(await timed(page, act));
    }
await browser.close();
console.log(JSON.stringify(times));
