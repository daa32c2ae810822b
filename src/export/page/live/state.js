// All that the page shows follows from its URL's fragment, which a browser never sends to a server.
import {element} from '../components/elements.js';

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a part. */
/**
 * @typedef {object} Step How the page came to its state.
 * @property {number} [scroll] Where the window is to be.
 * @property {string} [reveal] A selector of what is to be in sight.
 * @property {boolean} [isAsked] The reader wants SQL to run, which it never does by itself.
 */

export const readState = () => new URLSearchParams(location.hash.slice(1));

/**
 * The URL of the page with some parts changed.
 * @param {Changes} changes
 */
function linkTo(changes) {
    const state = readState();
    for (const [name, value] of Object.entries(changes)) {
        state.delete(name);
        [value ?? []].flat().forEach(one => state.append(name, one));
    }
    state.sort(); // so that one state has one URL
    return `#${state}`;
}

/** @param {(step: Step) => void} show It is called whenever the page is to be drawn again. */
export function onStep(show) {
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => show({scroll: history.state?.scroll ?? 0}));
    addEventListener('step', event => show(/** @type {CustomEvent<Step>} */ (event).detail));
    addEventListener('scrollend', keepScroll);
}

const keepScroll = () => history.replaceState({scroll: scrollY}, '');

/** @param {Step} [step] */
export const redraw = (step = {}) => dispatchEvent(new CustomEvent('step', {detail: step}));

/**
 * Makes a step that Back undoes. The page draws itself again even if nothing changed.
 * @param {Changes} changes
 * @param {Step} [step]
 */
export function go(changes, step = {}) {
    keepScroll();
    if (linkTo(changes) !== linkTo({}))
        history.pushState(null, '', linkTo(changes));
    redraw('tab' in changes ? {scroll: 0, ...step} : step);
}

/**
 * A link that changes some parts. The others may change after it is made, so it reads them again before each use.
 * @param {Changes} changes
 * @param {Record<string, string | boolean>} attributes
 * @param {import('../components/elements.js').Content} content
 * @param {Step} [step]
 */
export function link(changes, attributes, content, step) {
    const refresh = () => node.setAttribute('href', linkTo(changes));
    /** @param {MouseEvent} event */
    const onclick = event => {
        if (event.ctrlKey || event.metaKey || event.shiftKey)
            return;
        event.preventDefault();
        go(changes, step);
    };
    const node = element('a', {href: linkTo(changes), onclick, onpointerdown: refresh, onfocus: refresh, ...attributes}, content);
    return node;
}

/**
 * Writes down what the page shows already, so that a link keeps its meaning. It is no step for Back.
 * @param {Changes} changes
 */
export const settle = changes => history.replaceState(history.state, '', linkTo(changes));

/** @param {string} id Of a panel. */
export const freshView = id => Object.fromEntries(['filter', 'sorted', 'ascending', 'all'].map(name => [`${id}-${name}`, null]));

/**
 * How the reader set a panel's table or flame graph. It reads and writes the URL, in parts that start with the panel's id.
 * @param {string} id
 * @returns {import('./panel.js').View}
 */
export function viewInUrl(id) {
    /** @type {(name: string) => string} */
    const read = name => readState().get(`${id}-${name}`) ?? '';
    /** @type {(name: string, value: string | boolean | undefined) => void} */
    const write = (name, value) => settle({[`${id}-${name}`]: value ? String(value) : null});
    return {
        path: [],
        askAgain: () => redraw({isAsked: true}),
        get filter() { return read('filter'); },
        set filter(text) { write('filter', text); },
        get search() { return read('search'); },
        set search(text) { write('search', text); },
        get sorted() { return read('sorted'); },
        set sorted(column) { write('sorted', column); },
        get ascending() { return read('ascending') !== ''; },
        set ascending(isSet) { write('ascending', isSet); },
        get all() { return read('all') !== ''; },
        set all(isSet) { write('all', isSet); },
    };
}
