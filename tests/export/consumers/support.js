// What the browser checks share. scripts/check-exports sets BUILD, and WORK: a folder of databases.
import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {delimiter, join} from 'node:path';
import {after} from 'node:test';
import {chromium} from 'playwright-core';

export const work = name => join(process.env.WORK, name);

export function perfdb(database, ...words) {
    const program = join(process.env.BUILD, 'perfdb');
    return execFileSync(program, [...words, '-q', '-d', work(`${database}.db`)], {maxBuffer: 1 << 28});
}

// Plain SQL over the views gives every expected number.
export const sql = (database, query) => JSON.parse(perfdb(database, 'query', '--format', 'json', query));
export const scalar = (database, query) => Object.values(sql(database, query)[0])[0];

export function exported(database, format, file, ...options) {
    perfdb(database, 'export', format, '-o', work(file), ...options);
    return work(file);
}

// Runs `use` with the URL of a server on the database.
export async function withServer(database, use, ...options) {
    const server = spawn(join(process.env.BUILD, 'perfdb'),
        ['serve', '-q', '--port', '0', '-d', work(`${database}.db`), ...options], {stdio: ['ignore', 'pipe', 'inherit']});
    try {
        const [line] = await once(server.stdout, 'data', {signal: AbortSignal.timeout(90000)});
        await use(String(line).trim(), server);
    } finally {
        server.kill();
    }
}

// The JSON of a command that a page shows.
export const rerun = command => JSON.parse(execFileSync('bash', ['-c', command.replace(/^perfdb/, '"$0" -q --format json'),
    join(process.env.BUILD, 'perfdb')], {maxBuffer: 1 << 28}));

export const number = text => Number(text.replaceAll(',', ''));
export const frame = (page, name) => page.locator('.frame').getByText(name, {exact: true});
export const drawn = page => page.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));

// The tooltips of all that matches, without the wait for a pointer.
export const explanations = (page, selector) =>
    page.$$eval(selector, found => found.flatMap(node => node.explanation?.() ?? []).filter(Boolean));
export const samplesIn = lines => lines.reduce((sum, line) => sum + number(line.match(/([\d,]+) sample/)?.[1] ?? '0'), 0);

export const readTable = (page, id) => page.$eval(`#${id} table`, table => {
    const [names, ...rows] = [...table.rows].map(row => [...row.cells].map(cell => cell.textContent));
    return rows.map(row => Object.fromEntries(row.map((text, index) => [names[index], text])));
});

// The tables whose last columns are out of sight.
export const cutTables = page => page.$$eval('.scroll', all =>
    all.filter(node => node.scrollWidth > node.clientWidth + 1).map(node => node.closest('[id]').id));

export const WEIGHTS = {period: 'period', samples: '1', latency: 'latency', cost: 'latency * period'};

// Each function's total and self among the loads.
export function functionWeights(database, weight, recording = '(SELECT max(recording_id) FROM recordings)') {
    return sql(database, `
        SELECT f.symbol, sum(s.weight) AS total, sum(s.weight * (f.depth = 0)) AS self
        FROM (SELECT stack_id, sum(${WEIGHTS[weight]}) AS weight FROM mem_samples
              WHERE op = 'load' AND recording_id = ${recording} GROUP BY 1) s
        CROSS JOIN stack_frames f ON f.stack_id = s.stack_id GROUP BY 1 ORDER BY 1`);
}

export const onPath = name => process.env.PATH.split(delimiter).map(folder => join(folder, name)).find(existsSync);

let browser;
after(() => browser?.close());

// Runs `use` on a page that by default has no network. An exception in the page fails the check.
export async function withPage(url, use, options = {}) {
    browser ??= await chromium.launch(
        {executablePath: process.env.CHROMIUM ?? onPath('chromium'), args: ['--disable-gpu', '--disable-quic']});
    const context = await browser.newContext({viewport: {width: 1400, height: 1400}, offline: true, ...options});
    const page = await context.newPage();
page.setDefaultTimeout(Number(process.env.TIMEOUT ?? 90000)); // for a busy machine
    const seen = {errors: [], requests: [], complaints: []};
    page.on('pageerror', error => seen.errors.push(error.stack));
    page.on('request', request => seen.requests.push(request.url()));
    page.on('console', message => message.type() === 'error' && seen.complaints.push(message.text()));
    try {
        await page.goto(url);
        await use(page, seen);
    } finally {
        await context.close();
        assert.deepEqual(seen.errors, []);
    }
}
