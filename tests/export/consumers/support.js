// What the browser checks share. scripts/check-exports sets BUILD, and WORK: a folder of databases.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {delimiter, join} from 'node:path';
import {after, before} from 'node:test';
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

export const WEIGHTS = {period: 'period', samples: '1', latency: 'latency', cost: 'latency * period'};

// Each function's total and self among the loads.
export function functionWeights(database, weight, recording = '(SELECT max(recording_id) FROM recordings)') {
    return sql(database, `
        SELECT f.symbol, sum(s.weight) AS total, sum(s.weight * (f.depth = 0)) AS self
        FROM (SELECT stack_id, sum(${WEIGHTS[weight]}) AS weight FROM mem_samples
              WHERE op = 'load' AND recording_id = ${recording} GROUP BY 1) s
        CROSS JOIN stack_frames f ON f.stack_id = s.stack_id GROUP BY 1 ORDER BY 1`);
}

let browser;

before(async () => {
    const executablePath = process.env.CHROMIUM ??
        process.env.PATH.split(delimiter).map(folder => join(folder, 'chromium')).find(existsSync);
    browser = await chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']});
});
after(() => browser.close());

// Runs `use` on a page that has no network. An exception in the page fails the check.
export async function withPage(url, use, options = {}) {
    const context = await browser.newContext({viewport: {width: 1400, height: 1400}, offline: true, ...options});
    const page = await context.newPage();
    page.setDefaultTimeout(90000); // for a busy machine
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
