// The answers that the page has, and the one place that asks for more.
import {rowsOfResult} from '../components/answers.js';
import {ask} from './api.js';

/** @typedef {import('./api.js').Question} Question */
/** @typedef {import('../components/answers.js').Answer} Answer */

const KEPT_ANSWERS = 150;
/** @type {Question} An import may reuse the id of a removed recording, so each request also asks who has which. */
const IDENTITIES = {report: 'query', sql: 'SELECT recording_id, digest FROM recordings'};

/** The database is not the one that the page knows. */
export class Outdated extends Error {}

export class Answers {
    /** @type {Map<string, Answer>} The latest, so that Back asks nothing. */
    known = new Map();

    /** @param {import('../components/values.js').Row[]} recordings As the page knows them. */
    constructor(recordings) {
        this.recordings = recordings;
    }

    /** @param {Question | undefined} question */
    to(question) {
        return this.known.get(JSON.stringify(question));
    }

    /** Call it at each step, since a failure may pass. One of SQL is the reader's to mend. */
    prune() {
        /** @type {(answer: Answer) => unknown} */
        const mayPass = ({error, error_code: code, command}) =>
            error && code !== 'does_not_apply' && !/^perfdb query/.test(command);
        [...this.known].filter(([, answer], index) => index < this.known.size - KEPT_ANSWERS || mayPass(answer))
            .forEach(([key]) => this.known.delete(key));
    }

    /**
     * All go in one request, so that they share a scan and see one state of the database.
     * @type {(questions: Question[], signal?: AbortSignal) => Promise<Answer[]>}
     */
    async ask(questions, signal) {
        const batch = [...questions, IDENTITIES].map(({report, options, sql}, index) => [`q${index}`, {report, options, sql}]);
        const answers = Object.values(await ask(Object.fromEntries(batch), signal));
        const {rows} = rowsOfResult(answers.pop()?.results[0]);
        if (this.recordings.some(old => rows.some(row => row.recording_id === old.recording_id && row.digest !== old.digest)))
            throw new Outdated('The database has changed.');
        return answers;
    }

    /** @type {(questions: Question[], signal: AbortSignal) => Promise<void>} */
    async learn(questions, signal) {
        const distinct = new Map(questions.map(question => [JSON.stringify(question), question]));
        const answers = await this.ask([...distinct.values()], signal);
        [...distinct.keys()].forEach((key, index) => this.known.set(key, answers[index]));
    }
}
