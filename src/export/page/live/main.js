// The page of `perfdb serve`. Whenever the URL changes, it plans the tab's panels and asks what it does not know.
import {rowsOfResult} from '../components/answers.js';
import {byId, element, refill, withCode} from '../components/elements.js';
import {hideTooltip, startTooltips} from '../components/tooltip.js';
import {Answers, Outdated} from './answering.js';
import {functionTab} from './code_tabs.js';
import {sharingTab, sitesTab, typesTab} from './data_tabs.js';
import {diffTab} from './diff_tab.js';
import {explore} from './explore.js';
import {findingsTab} from './findings_tab.js';
import {header, weightControls} from './header.js';
import {Panel, failureWithRetry} from './panel.js';
import {findRecording, fingerprint, listRecordings, profileOf, tagOf, weightsOf} from './recordings.js';
import {branchesTab, ibsTab, memoryTab} from './report_tabs.js';
import {amountQuestions, describeAmount, selectionButtons} from './selection.js';
import {sqlTab} from './sql_tab.js';
import {link, onStep, readState, settle} from './state.js';

/** @typedef {import('./panel.js').Context} Context */
/** @typedef {import('./panel.js').Tab} Tab */
/** @typedef {import('./panel.js').Plan} Plan */
/** @typedef {import('./state.js').Step} Step */

const TABS = new Map(Object.entries({
    findings: findingsTab, explore, latency: memoryTab, function: functionTab, types: typesTab, sites: sitesTab,
    sharing: sharingTab, branches: branchesTab, ibs: ibsTab, diff: diffTab, sql: sqlTab,
}));
const SECONDS_BETWEEN_LOOKS = 5;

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

/** @param {Step} step */
function arrive({scroll, reveal}) {
    if (scroll !== undefined) {
        byId('sections').style.minHeight = scroll ? `${scroll + innerHeight - byId('sections').offsetTop}px` : '';
        scrollTo(0, scroll);
    }
    if (reveal)
        document.querySelector(reveal)?.scrollIntoView({block: 'nearest'});
}

/** @param {string} [problem] */
function tellOfServer(problem) {
    byId('status').hidden = !problem;
    refill(byId('status'), problem && withCode(`${problem} What you see may be out of date.`));
}

/** @type {(plan: Plan) => import('./api.js').Question[]} */
const questionsOf = ({question, also = {}}) => question ? [question, ...Object.values(also)] : [];

class Page {
    /** @type {import('./recordings.js').Listing | undefined} */
    database;
    /** Of the database, from just before the recordings were listed. */
    fingerprint = '';
    /** @type {Map<string, import('./recordings.js').Profile>} By digest. */
    profiles = new Map();
    /** @type {Map<string, Panel>} */
    panels = new Map();
    answers = new Answers([]);
    work = new AbortController();
    /** The recording and the tab that the panels are of. */
    subject = '';

    /** @param {Step} step */
    async show(step = {}) {
        this.work.abort();
        const {signal} = this.work = new AbortController();
        hideTooltip();
        try {
            const tab = TABS.get(readState().get('tab') ?? '') ?? findingsTab;
            refill(byId('chips'), selectionButtons(tab.uses));
            const context = await this.findContext(signal);
            const offered = context ? [...TABS].filter(([, other]) => other === tab || (other.applies?.(context) ?? true)) : [];
            refill(byId('links'), offered.map(([id, other]) =>
                link({tab: id}, {'aria-current': other === tab && 'page', 'data-key': id}, other.title)));
            refill(byId('weights'), context && tab.hasWeight && weightControls(context));
            if (context)
                await this.fill(tab, context, step, signal);
        } catch (error) {
            if (error instanceof Outdated)
                this.refresh();
            else if (!signal.aborted)
                showAlone(failureWithRetry(/** @type {Error} */ (error).message, () => this.show(step)));
        }
    }

    /**
     * Without a recording to show, it says why.
     * @param {AbortSignal} signal
     * @returns {Promise<Context | undefined>}
     */
    async findContext(signal) {
        const loading = () => showAlone(element('p', {class: 'empty', role: 'status'}, 'Loading…'));
        if (!this.database) {
            if (!this.fingerprint)
                loading();
            this.fingerprint = await fingerprint(signal);
            this.database = await listRecordings(signal);
            this.answers = new Answers(this.database.recordings);
        }
        const {recordings, inCommands} = this.database;
        const recording = readState().has('r') ? findRecording(recordings, readState().get('r')) : recordings.at(-1);
        if (recording)
            settle({r: tagOf(recording)});
        const state = readState();
        refill(byId('header'), header(this.database, recording));
        if (!recording) {
            const why = state.has('r') ? 'The recording of this link is gone from the database.'
                : 'The database holds no recording. Add one with `perfdb import FILE`, and it will show here.';
            showAlone(element('p', {class: 'empty'}, withCode(inCommands(why))));
            return undefined;
        }
        if (!this.subject.startsWith(recording.digest))
            loading();
        const profile = this.profiles.get(recording.digest) ?? await profileOf(recording, signal);
        this.profiles.set(recording.digest, profile);
        const event = recording.event_list.includes(state.get('event')) ? state.get('event') : profile.event;
        const weights = weightsOf(profile, event);
        const weight = weights.find(name => name === state.get('weight')) ?? weights[0];
        return {state, recordings, recording, profile, event, weight, answered: question => this.answers.to(question)};
    }

    /** @param {string} id */
    panel(id) {
        const panel = this.panels.get(id) ?? new Panel(id);
        this.panels.set(id, panel);
        return panel;
    }

    /**
     * A table that is cut is asked again with the reader's order and filter, so that all its rows take part.
     * @type {(plan: Plan, step: Step) => Plan}
     */
    asAsked(plan, {isAsked}) {
        const {view} = this.panel(plan.id);
        const [first, match] = [this.answers.to(plan.question), view.filter.trim()];
        view.isArranged = Boolean((view.sorted || match) && first && plan.isCut?.(first));
        const arrangement = view.isArranged && {'order-by': view.sorted || null, ascending: view.ascending, match: match || null};
        const question = plan.question && {...plan.question, options: {...plan.question.options, ...arrangement}};
        view.allRows = async result => {
            const [answer] = await this.answers.ask(question ? [{...question, options: {...question.options, limit: 0}}] : []);
            if (answer.error)
                throw new Error(answer.error);
            return rowsOfResult(answer.results[result]);
        };
        return {...plan, question: plan.ifUnasked && !isAsked && !this.answers.to(question) ? undefined : question};
    }

    /**
     * A plan may follow from a panel's answer, so it plans until no panel gets a new one.
     * @type {(tab: Tab, context: Context, step: Step) => Plan[]}
     */
    plan(tab, context, step) {
        const plans = tab.plan(context, id => this.panels.get(id)?.answer).map(plan => this.asAsked(plan, step));
        const changed = plans.filter(({id, question}) => ![undefined, this.panel(id).answer].includes(this.answers.to(question)));
        changed.forEach(({id, question}) => { this.panel(id).answer = this.answers.to(question); });
        return changed.length ? this.plan(tab, context, step) : plans;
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
            nodes[0].focus({preventScroll: true});
    }

    /** @type {(plans: Plan[], waiting: Plan[]) => void} */
    draw(plans, waiting) {
        const told = new Set();
        this.arrange(plans);
        for (const plan of plans) {
            const also = Object.entries(plan.also ?? {}).map(([name, question]) => [name, this.answers.to(question)]);
            this.panel(plan.id).prepare(plan, waiting.includes(plan));
            if (!waiting.includes(plan))
                this.panel(plan.id).draw(plan, Object.fromEntries(also), told);
        }
    }

    /** @type {(tab: Tab, context: Context, step: Step, signal: AbortSignal) => Promise<void>} */
    async fill(tab, context, step, signal) {
        const subject = `${context.recording.digest} ${tab.title}`;
        if (subject !== this.subject)
            this.panels.clear();
        this.subject = subject;
        this.answers.prune();
        const ofAmount = amountQuestions(context, tab);
        /** @type {(questions: import('./api.js').Question[]) => import('./api.js').Question[]} */
        const unknown = questions => questions.filter(question => !this.answers.to(question));
        while (!signal.aborted) {
            const plans = this.plan(tab, context, step);
            const waiting = plans.filter(plan => unknown(questionsOf(plan)).length);
            const open = unknown([...plans.flatMap(questionsOf), ...ofAmount]);
            const learning = open.length > 0 && this.answers.learn(open, signal); // so that the server works while we draw
            holdingStill(() => this.draw(plans, waiting));
            byId('amount').textContent = describeAmount(context, ofAmount.map(question => this.answers.to(question)));
            arrive(step);
            if (!learning)
                return;
            try {
                await learning;
            } catch (error) {
                if (error instanceof Outdated || signal.aborted)
                    throw error;
                waiting.forEach(({id}) => this.panel(id).fail(/** @type {Error} */ (error).message, () => this.show(step)));
                return;
            }
        }
    }

    refresh() {
        this.database = undefined;
        this.profiles.clear();
        this.show();
    }

    /** An import, a removal and a server that has stopped all show without a reload. */
    async keepLooking() {
        try {
            const found = !document.hidden && this.database && await fingerprint();
            if (found)
                tellOfServer();
            if (found && found !== this.fingerprint)
                this.refresh();
        } catch (error) {
            tellOfServer(/** @type {Error} */ (error).message);
        }
        setTimeout(() => this.keepLooking(), 1000 * SECONDS_BETWEEN_LOOKS);
    }
}

const page = new Page();
onStep(step => page.show(step));
startTooltips();
page.show({scroll: history.state?.scroll}).then(() => page.keepLooking());
