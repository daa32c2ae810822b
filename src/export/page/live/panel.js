// A panel shows one report: its rows, its notes and its command, or why there are none.
import {cutNote, failure, rowsOf, worthTelling} from '../components/answers.js';
import {code, element, note, refill} from '../components/elements.js';
import {visible} from '../components/values.js';
import {viewInUrl} from './state.js';

/** @typedef {import('../components/answers.js').Answer} Answer */
/** @typedef {import('../components/elements.js').Content} Content */
/** @typedef {import('../components/tables.js').TableView & import('../components/flame.js').FlameView} View */
/**
 * @typedef {object} Plan What a tab wants of a panel.
 * @property {string} id
 * @property {string} title
 * @property {boolean} [isHalf] Two of these fit side by side.
 * @property {Content} [controls]
 * @property {string} [controlsShow] While this stays the same so do the controls, with what was typed in them.
 * @property {import('./api.js').Question} [question] Without one it has only its controls.
 * @property {string} [ifEmpty]
 * @property {(data: import('../components/answers.js').Rows, view: View, answer: Answer) => Content} [draw]
 */
/**
 * @typedef {object} Context What the tabs plan by.
 * @property {URLSearchParams} state
 * @property {import('../components/values.js').Row[]} recordings
 * @property {import('../components/values.js').Row} recording
 * @property {import('./recordings.js').Profile} profile
 * @property {string | null} event
 * @property {string} weight
 */
/**
 * @typedef {object} Tab
 * @property {string} title
 * @property {string[]} uses The parts of the selection that it heeds.
 * @property {boolean} [hasWeight] And so an event too.
 * @property {(context: Context, known: (id: string) => Answer | undefined) => Plan[]} plan It may go by an earlier
 *     answer of another panel, and is then asked again.
 */

export class Panel {
    /** @param {string} id */
    constructor(id) {
        this.view = viewInUrl(id);
        /** @type {Answer | undefined} */
        this.answer = undefined;
        /** The question that it has the answer to. */
        this.answered = '';
        /** @type {string | undefined} */
        this.controlsShow = undefined;
        this.title = element('h2', {id: `${id}-title`});
        this.controls = element('div');
        this.body = element('div', {class: 'body'});
        this.node = element('section', {id, 'aria-labelledby': this.title.id, tabindex: -1},
            this.title, this.controls, this.body);
    }

    /**
     * While it waits, what it showed before stays, dimmed.
     * @type {(plan: Plan, isWaiting: boolean) => void}
     */
    prepare(plan, isWaiting) {
        this.title.textContent = visible(plan.title);
        this.node.classList.toggle('half', Boolean(plan.isHalf));
        this.node.setAttribute('aria-busy', String(isWaiting));
        if (plan.controlsShow === undefined || plan.controlsShow !== this.controlsShow)
            refill(this.controls, plan.controls);
        this.controlsShow = plan.controlsShow;
        if (!plan.question || (isWaiting && !this.answer))
            refill(this.body, plan.question && element('p', {class: 'empty', role: 'status'}, 'Loading…'));
    }

    /**
     * @param {Plan} plan
     * @param {Set<string>} told The notes of the panels before it, which need no repeating.
     */
    draw({draw, question, ifEmpty = 'No sample matches the selection.'}, told) {
        const {answer} = this;
        if (!answer || !draw || !question)
            return;
        const data = rowsOf(answer);
        const content = answer.results.some(({rows}) => rows.length) && draw(data, this.view, answer);
        const notes = worthTelling([answer]).filter(message => !told.has(message));
        notes.forEach(message => told.add(message));
        this.node.setAttribute('aria-busy', 'false');
        refill(this.body, [
            answer.error ? failure(answer.error, answer.error_code) : !content && element('p', {class: 'empty'}, ifEmpty),
            content, cutNote(answer), notes.length > 0 && note(notes.join(' ')),
            element('p', {class: 'command'}, code(answer.command))]);
    }

    /** @type {(message: string, retry: () => void) => void} */
    fail(message, retry) {
        [this.answer, this.answered] = [undefined, ''];
        this.node.setAttribute('aria-busy', 'false');
        refill(this.body, failureWithRetry(message, retry));
    }
}

/** @type {(message: string, retry: () => void) => Content} */
export const failureWithRetry = (message, retry) =>
    [failure(message), element('div', {class: 'controls'}, element('button', {onclick: retry}, 'Try again'))];
