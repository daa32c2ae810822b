// Asks the server.
import {readState} from './state.js';

/** @typedef {import('../components/answers.js').Answer} Answer */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Options */
/** @typedef {{report: string, options?: Options, sql?: string, run?: string | null}} Question `run` keeps two runs apart. */

/**
 * An integer that a number cannot hold stays as its digits, where the browser tells them.
 * @type {(key: string, value: unknown, context?: {source?: string}) => unknown}
 */
function keepDigits(_, value, context) {
    const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return isRounded && /^-?\d+$/.test(context?.source ?? '') ? context?.source : value;
}

/**
 * Asks several reports at once. It throws an error whose message is for the reader.
 * @param {Record<string, Question>} questions
 * @param {AbortSignal} [signal] The server stops the work when the request is aborted.
 * @returns {Promise<Record<string, Answer>>}
 */
export async function ask(questions, signal) {
    const token = readState().get('token');
    if (!token || /[^ -~]/.test(token))
        throw new Error('This address lacks the token. Open the whole URL that `perfdb serve` printed.');
    let response, text;
    try {
        response = await fetch('api/batch',
            {method: 'POST', headers: {Authorization: `Bearer ${token}`}, body: JSON.stringify(questions), signal});
        text = await response.text();
    } catch (cause) {
        throw new Error('The server does not answer. Check that `perfdb serve` still runs.', {cause});
    }
    if (response.status === 401)
        throw new Error('The server has another token. Open the URL that `perfdb serve` printed when it last started.');
    if (!response.headers.get('Content-Type')?.includes('json'))
        throw new Error(`The server answered with status ${response.status}.`);
    const body = JSON.parse(text, Object.values(questions)[0].sql ? keepDigits : undefined);
    if (!response.ok)
        throw new Error(body.error);
    return body;
}
