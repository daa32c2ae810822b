// All that the page shows follows from its URL's fragment, which a browser never sends to a server.

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a part. */

export const readState = () => new URLSearchParams(location.hash.slice(1));

/**
 * The URL of the page with some parts changed.
 * @param {Changes} changes
 */
export function linkTo(changes) {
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
 * Makes a step that Back undoes. The page draws itself again even if nothing changed.
 * @param {Changes} changes
 */
export function go(changes) {
    if (linkTo(changes) !== linkTo({}))
        history.pushState(null, '', linkTo(changes));
    dispatchEvent(new PopStateEvent('popstate'));
}

/**
 * Writes a default down, so that a link keeps its meaning.
 * @param {Changes} changes
 */
export const settle = changes => history.replaceState(null, '', linkTo(changes));
