// All that the page shows follows from its URL's fragment, which a browser never sends to a server.
import {element} from '../components/elements.js';

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a part. */

export const readState = () => new URLSearchParams(location.hash.slice(1));

/**
 * The URL of the page with some parts changed.
 * @param {Changes} changes
 */
function linkTo(changes) {
    const state = readState();
    if (!('instructions' in changes))
        state.delete('rank'); // it means another function as soon as anything else changes
    for (const [name, value] of Object.entries(changes)) {
        state.delete(name);
        [value ?? []].flat().forEach(one => state.append(name, one));
    }
    return `#${state}`;
}

/**
 * A link that changes some parts. The others may change after it is made, so it reads them again before each use.
 * @type {(changes: Changes, attributes: Record<string, string | boolean>, text: string) => HTMLElement}
 */
export function link(changes, attributes, text) {
    const node = element('a', {href: linkTo(changes), ...attributes}, text);
    for (const use of ['click', 'pointerdown', 'focus'])
        node.addEventListener(use, () => node.setAttribute('href', linkTo(changes)));
    return node;
}

/**
 * Makes a step that Back undoes. The page draws itself again even if nothing changed.
 * @param {Changes} changes
 */
export function go(changes) {
    if (linkTo(changes) !== linkTo({}))
        history.pushState(null, '', linkTo(changes));
    dispatchEvent(new PopStateEvent('popstate'));
}

/**
 * Writes down what the page shows already, so that a link keeps its meaning. It is no step for Back.
 * @param {Changes} changes
 */
export const settle = changes => history.replaceState(null, '', linkTo({rank: readState().get('rank'), ...changes}));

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
