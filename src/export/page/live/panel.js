// A panel shows one report: its rows, its notes and its command, or why there are none.
import {failure, noted, rowsOf, withDatabase, worthTelling} from '../components/answers.js';
import {badge, code, element, note, refill} from '../components/elements.js';
import {table} from '../components/tables.js';
import {visible} from '../components/values.js';
import {viewInUrl} from './state.js';

/** @typedef {import('../components/answers.js').Answer} Answer */
/** @typedef {import('../components/elements.js').Content} Content */
/** @typedef {import('./api.js').Question} Question */
/** @typedef {import('../components/tables.js').TableView & import('../components/flame.js').FlameView} View */
/**
 * @typedef {object} Plan What a tab wants of a panel.
 * @property {string} id
 * @property {string} title
 * @property {boolean} [isHalf] Two of these fit side by side.
 * @property {Content} [controls]
 * @property {(holder: HTMLElement, isWaiting: boolean) => void} [keepControls] For controls that must not be made anew.
 * @property {Question} [question] Without one it has only its controls.
 * @property {Record<string, Question>} [also] What else it needs to be drawn.
 * @property {(answer: Answer) => unknown} [isCut] Set for a table. The server then sorts and filters it, if it is cut.
 * @property {string} [ifUnasked] Set if it is asked only when the reader says so.
 * @property {string | null} [ifEmpty] With null it is drawn even without rows.
 * @property {boolean} [hidesCommand]
 * @property {(data: import('../components/answers.js').Rows, view: View, answer: Answer,
 *     also: Record<string, Answer | undefined>) => Content} [draw]
 */
/**
 * @typedef {object} Context What the tabs plan by.
 * @property {URLSearchParams} state
 * @property {import('../components/values.js').Row[]} recordings
 * @property {import('../components/values.js').Row} recording
 * @property {import('./recordings.js').Profile} profile
 * @property {string | null} event
 * @property {string} weight
 * @property {(question: Question) => Answer | undefined} answered Without asking.
 */
/**
 * @typedef {object} Tab
 * @property {string} title
 * @property {string[]} uses The parts of the selection that it heeds.
 * @property {boolean} [hasWeight] And so an event too.
 * @property {(context: Context) => Question | undefined} [treeOfSelection]
 * @property {(context: Context) => boolean} [applies] Otherwise it is not offered.
 * @property {(context: Context, known: (id: string) => Answer | undefined) => Plan[]} plan It may go by an earlier
 *     answer of a panel, and is then asked again.
 */

/** @type {Plan['isCut']} */
export const hasMoreRows = answer => noted(answer, 'rows_cut');

export class Panel {
    /** @param {string} id */
    constructor(id) {
        this.view = viewInUrl(id);
        /** @type {Answer | undefined} The latest, which may be to an earlier question. */
        this.answer = undefined;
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
        refill(this.title, [visible(plan.title), noted(this.answer, 'inferred') && badge()]);
        this.node.classList.toggle('half', Boolean(plan.isHalf));
        this.node.setAttribute('aria-busy', String(isWaiting));
        if (plan.keepControls)
            plan.keepControls(this.controls, isWaiting);
        else
            refill(this.controls, plan.controls);
        if (!plan.question)
            refill(this.body, plan.ifUnasked && element('p', {class: 'empty'}, plan.ifUnasked));
        else if (isWaiting && !this.body.querySelector('.command'))
            refill(this.body, element('p', {class: 'empty', role: 'status'}, 'Loading…'));
    }

    /**
     * @param {Plan} plan
     * @param {Record<string, Answer | undefined>} also
     * @param {Set<string>} told The notes of the panels before it, which need no repeating.
     */
    draw({draw, question, hidesCommand, ifEmpty = 'No sample matches the selection.'}, also, told) {
        const {answer, view} = this;
        if (!answer || !draw || !question)
            return;
        const data = rowsOf(answer);
        const hasRows = answer.results.some(({rows}) => rows.length);
        // Without its table, the filter that leaves no row could not be undone.
        const content = hasRows || (ifEmpty === null && !answer.error) ? draw(data, view, answer, also)
            : view.isArranged && table(data, {view});
        const notes = worthTelling([answer]).filter(message => !told.has(message));
        notes.forEach(message => told.add(message));
        refill(this.body, [
            answer.error ? failure(withDatabase(answer.error, answer), answer.error_code)
                : !content && element('p', {class: 'empty'}, ifEmpty),
            content, notes.length > 0 && note(notes.join(' ')),
            element('p', {class: 'command'}, !hidesCommand && code(answer.command))]);
    }

    /** @type {(message: string, retry: () => void) => void} */
    fail(message, retry) {
        this.answer = undefined;
        this.node.setAttribute('aria-busy', 'false');
        refill(this.body, failureWithRetry(message, retry));
    }
}

/** @type {(message: string, retry: () => void) => Content} */
export const failureWithRetry = (message, retry) =>
    [failure(message), element('div', {class: 'controls'}, element('button', {onclick: retry}, 'Try again'))];
