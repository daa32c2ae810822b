// The page of `perfdb serve`. Whenever the URL changes, it plans the tab's panels and asks what it does not know.
import {byId, choice, element, refill} from '../components/elements.js';
import {hideTooltip, startTooltips} from '../components/tooltip.js';
import {ask} from './api.js';
import {functionTab, sharingTab, typesTab} from './data_tabs.js';
import {explore} from './explore.js';
import {header, menu} from './header.js';
import {Panel, failureWithRetry} from './panel.js';
import {findRecording, fingerprint, listRecordings, profileOf, tagOf, weightsOf} from './recordings.js';
import {branchesTab, diffTab, ibsTab, latencyTab, sqlTab} from './report_tabs.js';
import {NOTHING, selectionButtons} from './selection.js';
import {go, link, readState, settle} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('./panel.js').Context} Context */
/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */

const TABS = new Map(Object.entries({
    explore, latency: latencyTab, function: functionTab, types: typesTab, sharing: sharingTab, branches: branchesTab,
    ibs: ibsTab, diff: diffTab, sql: sqlTab,
}));
const SECONDS_BETWEEN_LOOKS = 5;
const KEPT_ANSWERS = 100;

/** @type {(tab: Tab, context: Context) => import('../components/elements.js').Content} */
const weightControls = (tab, {recording, profile, event, weight}) => tab.hasWeight && [
    recording.event_list.length > 1 && menu('Event', recording.event_list.map((/** @type {string} */ name) => [name, name]),
        event, chosen => go({...NOTHING, event: chosen, weight: null})),
    choice('Weight', weightsOf(profile, event), weight, chosen => go({weight: chosen}))];

/** @param {import('../components/elements.js').Content} content */
const showAlone = content => refill(byId('sections'), element('section', {}, content));

/**
 * Keeps the panel that the reader works in at its place in the window, while others grow and shrink.
 * @param {() => void} change
 */
function holdingStill(change) {
    const main = byId('sections');
    const panel = document.activeElement?.closest('section') ?? main.querySelector('section:hover');
    const top = panel?.getBoundingClientRect().top ?? 0;
    main.style.minHeight = `${main.offsetHeight + innerHeight}px`; // so that the page's end does not push it
    change();
    const isKept = panel?.isConnected;
    if (isKept)
        scrollBy(0, panel.getBoundingClientRect().top - top);
    main.style.minHeight = isKept && scrollY ? `${innerHeight - main.getBoundingClientRect().top}px` : '';
}

class Page {
    /** @type {Row[] | undefined} */
    recordings;
    /** Of the database, from just before the recordings were listed. */
    fingerprint = '';
    /** @type {Map<string, import('./recordings.js').Profile>} By digest. */
    profiles = new Map();
    /** @type {Map<string, Panel>} */
    panels = new Map();
    /** @type {Map<string, import('../components/answers.js').Answer>} The latest, so that Back asks nothing. */
    answers = new Map();
    work = new AbortController();
    /** The recording and the tab that the panels are of. */
    subject = '';

    async show() {
        this.work.abort();
        const {signal} = this.work = new AbortController();
        hideTooltip();
        try {
            const name = TABS.has(readState().get('tab') ?? '') ? readState().get('tab') : 'explore';
            const tab = TABS.get(name ?? '') ?? explore;
            refill(byId('selection'), selectionButtons(tab.uses));
            const context = await this.findContext(signal);
            refill(byId('links'), [...TABS].map(([id, {title}]) =>
                link({tab: id}, {'aria-current': id === name && 'page', 'data-key': id}, title)));
            refill(byId('weights'), context && weightControls(tab, context));
            if (context)
                await this.fill(tab, context, signal);
        } catch (error) {
            if (!signal.aborted)
                showAlone(failureWithRetry(/** @type {Error} */ (error).message, () => this.show()));
        }
    }

    /**
     * Without a recording to show, it says why.
     * @param {AbortSignal} signal
     * @returns {Promise<Context | undefined>}
     */
    async findContext(signal) {
        const loading = () => showAlone(element('p', {class: 'empty', role: 'status'}, 'Loading…'));
        if (!this.recordings) {
            if (!this.fingerprint)
                loading();
            this.fingerprint = await fingerprint(signal);
        }
        const recordings = this.recordings ??= await listRecordings(signal);
        const recording = readState().has('r') ? findRecording(recordings, readState().get('r')) : recordings.at(-1);
        if (recording)
            settle({r: tagOf(recording)});
        const state = readState();
        refill(byId('header'), header(recordings, recording));
        if (!recording) {
            showAlone(element('p', {class: 'empty'}, recordings.length
                ? 'This recording is not in the database. Choose another above.'
                : 'The database holds no recording. Add one with `perfdb import FILE`, and it will show here.'));
            return undefined;
        }
        if (!this.subject.startsWith(recording.digest))
            loading();
        const profile = this.profiles.get(recording.digest) ?? await profileOf(recording, signal);
        this.profiles.set(recording.digest, profile);
        const event = state.get('event') ?? profile.event;
        return {state, recordings, recording, profile, event, weight: state.get('weight') ?? weightsOf(profile, event)[0]};
    }

    /** @param {string} id */
    panel(id) {
        const panel = this.panels.get(id) ?? new Panel(id);
        this.panels.set(id, panel);
        return panel;
    }

    /**
     * Puts the panels in their order. One that is in place already is not touched, and so keeps the focus.
     * @param {Plan[]} plans
     */
    arrange(plans) {
        const [main, nodes] = [byId('sections'), plans.map(({id}) => this.panel(id).node)];
        const hadFocus = main.contains(document.activeElement);
        [...main.children].filter(child => !nodes.some(node => node === child)).forEach(child => child.remove());
        nodes.forEach((node, index) => main.children[index] === node || main.insertBefore(node, main.children[index]));
        if (hadFocus && !main.contains(document.activeElement))
            nodes[0].focus();
    }

    /** @type {(plans: Plan[], waiting: Plan[]) => void} */
    draw(plans, waiting) {
        const told = new Set();
        this.arrange(plans);
        for (const plan of plans) {
            this.panel(plan.id).prepare(plan, waiting.includes(plan));
            if (!waiting.includes(plan))
                this.panel(plan.id).draw(plan, told);
        }
    }

    /**
     * A plan may follow from an answer, so it plans again until nothing is left to ask.
     * @type {(tab: Tab, context: Context, signal: AbortSignal) => Promise<void>}
     */
    async fill(tab, context, signal) {
        const subject = `${context.recording.digest} ${tab.title}`;
        if (subject !== this.subject)
            this.panels.clear();
        this.subject = subject;
        /** @type {(plan: Plan) => string} */
        const keyOf = ({question}) => JSON.stringify([question, question?.sql && context.state.get('run')]);
        while (!signal.aborted) {
            const plans = tab.plan(context, id => this.panel(id).answer);
            const open = plans.filter(plan => plan.question && this.panel(plan.id).answered !== keyOf(plan));
            holdingStill(() => this.draw(plans, open));
            if (!open.length || !await this.answer(open, keyOf, signal))
                return;
        }
    }

    /**
     * All panels go in one request, so that they share a scan and see one state of the database.
     * @type {(plans: Plan[], keyOf: (plan: Plan) => string, signal: AbortSignal) => Promise<boolean>}
     */
    async answer(plans, keyOf, signal) {
        try {
            const unknown = plans.filter(plan => !this.answers.has(keyOf(plan)));
            const questions = unknown.flatMap(({id, question}) => question ? [[id, question]] : []);
            const answers = questions.length ? await ask(Object.fromEntries(questions), signal) : {};
            for (const plan of plans) {
                const answer = answers[plan.id] ?? this.answers.get(keyOf(plan));
                Object.assign(this.panel(plan.id), {answer, answered: keyOf(plan)});
                if (!answer.error)
                    this.answers.set(keyOf(plan), answer);
            }
            [...this.answers.keys()].slice(0, -KEPT_ANSWERS).forEach(oldest => this.answers.delete(oldest));
            return true;
        } catch (error) {
            if (!signal.aborted)
                plans.forEach(({id}) => this.panel(id).fail(/** @type {Error} */ (error).message, () => this.show()));
            return false;
        }
    }

    /** An import or a removal shows without a reload. A failure here is left to the reader's next step. */
    async keepLooking() {
        const found = !document.hidden && this.recordings && await fingerprint().catch(() => undefined);
        if (found && found !== this.fingerprint) {
            this.recordings = undefined;
            this.profiles.clear();
            this.answers.clear();
            this.panels.forEach(panel => { panel.answered = ''; });
            this.show();
        }
        setTimeout(() => this.keepLooking(), 1000 * SECONDS_BETWEEN_LOOKS);
    }
}

const page = new Page();
addEventListener('popstate', () => page.show());
startTooltips();
page.show().then(() => page.keepLooking());
