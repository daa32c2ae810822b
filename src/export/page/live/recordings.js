// What the database holds, and what can be asked of one recording.
import {rollup} from 'd3-array';
import {rowsOf, withDatabase} from '../components/answers.js';
import {commas} from '../components/values.js';
import {ask} from './api.js';

/** @typedef {import('../components/values.js').Row} Row */
/**
 * @typedef {object} Listing
 * @property {Row[]} recordings The rows of `info`, each with its diagnostics as `sentences`.
 * @property {(text: string) => string} inCommands Names the database in a sentence's commands.
 */
/**
 * @typedef {object} Profile
 * @property {string | null} event The one to show first.
 * @property {string[]} timed The events that have latencies.
 * @property {string[]} waiting Those that tell how long threads waited.
 * @property {string[]} contended Those that found a line modified in another core.
 * @property {boolean} isOfTime The usual events' periods are.
 * @property {string[]} ofMemory
 * @property {boolean} isInferred Their accesses are.
 * @property {boolean} hasLevels
 * @property {string[]} lacking Those of "field" and "site" that no sample has.
 * @property {number[]} buckets Of latency, that have samples.
 */

const CHANGING_VIEWS = ['recordings', 'binaries', 'diagnostics', 'labels'];

/**
 * Text that changes with each import and removal, and when binaries get names. Unlike `info` it reads no sample.
 * @param {AbortSignal} [signal]
 */
export async function fingerprint(signal) {
    const sql = CHANGING_VIEWS.map(view => `SELECT * FROM ${view};`).join(' ');
    return JSON.stringify((await ask({state: {report: 'query', sql}}, signal)).state.results);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Listing>}
 */
export async function listRecordings(signal) {
    const {info, told} = await ask({info: {report: 'info'}, told: {report: 'query', sql: 'SELECT * FROM diagnostics'}}, signal);
    if (info.error ?? told.error)
        throw new Error(info.error ?? told.error);
    const sentences = rollup(rowsOf(told).rows, rows => rows.map(row => `${commas(row.count)} × ${row.message}.`),
        row => row.recording_id);
    return {
        recordings: rowsOf(info).rows.map(row => ({...row, sentences: sentences.get(row.recording_id) ?? []})),
        inCommands: text => withDatabase(text, info),
    };
}

/**
 * What stands for a recording in the URL. Its id will not do, since an import may reuse that of a removed one.
 * @param {Row} recording
 * @returns {string}
 */
export const tagOf = recording => recording.digest.slice(0, 12);

/**
 * A URL that was typed may have the id.
 * @type {(recordings: Row[], tag: string | null) => Row | undefined}
 */
export const findRecording = (recordings, tag) => recordings.find(row => tagOf(row) === tag || String(row.recording_id) === tag);

/**
 * Every view is of one event, so that they all count the same samples. By default that is the costliest.
 * @param {Row} recording Of `info`.
 * @param {AbortSignal} signal
 * @returns {Promise<Profile>}
 */
export async function profileOf(recording, signal) {
    const options = {recording: recording.recording_id, by: 'event'};
    const answers = await ask({
        memory: {report: 'mem', options: {...options, by: 'event,served_by'}},
        usual: {report: 'top', options},
        waits: {report: 'top', options: {...options, weight: 'off_cpu'}},
        buckets: {report: 'top', options: {...options, by: 'latency_bucket', weight: 'cost'}},
        sites: {report: 'mem', options: {...options, by: 'alloc_site', limit: 10}},
        transfers: {report: 'top', options: {...options, weight: 'hitm'}},
    }, signal);
    const [memory, usual, waits, buckets, sites, transfers] = Object.values(answers).map(answer => rowsOf(answer).rows);
    const timed = memory.filter(row => row.cost !== null).map(row => row.event);
    return {
        event: timed[0] ?? usual[0]?.event ?? null, timed, waiting: waits.map(row => row.event),
        isInferred: memory.some(row => row.basis === 'inferred'), hasLevels: memory.some(row => row.served_by),
        contended: transfers.map(row => row.event), isOfTime: rowsOf(answers.usual).styles.self === 'duration' && !timed.length,
        ofMemory: memory.map(row => row.event), buckets: buckets.map(row => row.latency_bucket),
        lacking: [...recording.accesses_with_field ? [] : ['field'], ...sites.some(row => row.alloc_site) ? [] : ['site']],
    };
}

/** @type {(profile: Profile, weight: string) => string} */
export const weightName = (profile, weight) => weight === 'period' && profile.isOfTime ? 'time' : weight;

/** @type {(profile: Profile, event: string | null) => string[]} */
export const weightsOf = (profile, event) => [
    ...profile.timed.includes(event ?? '') ? ['cost', 'latency'] : [], 'period',
    ...profile.contended.includes(event ?? '') ? ['hitm'] : [], 'samples',
    ...profile.waiting.includes(event ?? '') ? ['off_cpu'] : []];
