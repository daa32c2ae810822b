// What the checks of the page of `perfdb serve` share.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';
import {drawn, number, readTable, rerun, withPage, withServer, work} from './support.js';

export const PHONE = {viewport: {width: 390, height: 800}, hasTouch: true, isMobile: true};
export const data = name => fileURLToPath(new URL(`../../data/${name}`, import.meta.url));

export async function settled(page) {
    await drawn(page);
    await page.waitForFunction(() => document.querySelector('main section') &&
        !document.querySelector('[aria-busy=true]') && !document.querySelector('main').textContent.includes('Loading…'));
    await drawn(page);
}

export async function act(page, step) {
    await step;
    await settled(page);
}

// The policy's refusals come as complaints.
export const withLive = (database, use, {at = 'tab=explore', ...options} = {}, ...serverOptions) => withServer(database, url =>
    withPage(`${url}&${at}`, async (page, seen) => {
        await settled(page);
        await use(page, url);
        assert.deepEqual(seen.requests.filter(request => !request.startsWith(url.split('#')[0])), []);
        assert.deepEqual(seen.complaints, []);
        assert.doesNotMatch(await page.innerText('body'), /\b(NaN|undefined|null|Infinity|false(?!.sharing))\b|\[object/);
    }, {offline: false, ...options}), ...serverOptions);

export const commandOf = (page, id) => page.innerText(`#${id} .command`);
export const openTab = (page, name) => act(page, page.locator('nav').getByRole('link', {name}).click());
export const rowButton = (page, id, name) => page.locator(`#${id} tbody`).getByRole('button', {name, exact: true});
export const sortBy = (page, id, column) => act(page, page.locator(`#${id} [data-key="sort ${column}"]`).click());
export const chips = page => page.locator('.chip span').allInnerTexts();

export async function centreOfBar(page, id, index) {
    const bar = page.locator(`#${id} .slot`).nth(index);
    await bar.scrollIntoViewIfNeeded();
    const {x, y, width, height} = await bar.boundingBox();
    return [x + width / 2, y + height / 2];
}

export async function drag(page, id, from, to) {
    await page.mouse.move(...await centreOfBar(page, id, from));
    await page.mouse.down();
    await page.mouse.move(...await centreOfBar(page, id, to), {steps: 3});
    await act(page, page.mouse.up());
}

// A table has the first rows of its own command.
export async function assertTable(page, id, key, measure = 'samples') {
    const shown = (await readTable(page, id))
        .map(row => [row[key.replaceAll('_', ' ')], number(row[measure.replaceAll('_', ' ')])]);
    const expected = rerun(await commandOf(page, id)).map(row => [String(row[key] ?? '–'), row[measure] ?? NaN]);
    assert.ok(shown.length > 0);
    assert.deepEqual(shown, expected.slice(0, shown.length), id);
}

export const inWork = (...words) => execFileSync(words[0], words.slice(1), {cwd: work(''), stdio: 'pipe'});

export function mayRecord() {
    try {
        return Boolean(inWork('perf', 'record', '-N', '-e', 'page-faults:u', '-o', 'trial.data', 'true'));
    } catch {
        return false;
    }
}

export async function typeSql(page, text) {
    await page.locator('.CodeMirror').click();
    await page.keyboard.press('Control+a');
    await page.keyboard.insertText(text);
    await page.waitForFunction(wanted => document.querySelector('.CodeMirror').CodeMirror.getValue() === wanted, text);
}

export async function runSql(page, text) {
    await typeSql(page, text);
    await act(page, page.keyboard.press('Control+Enter'));
}
