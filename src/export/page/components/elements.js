// Building the page. Text only ever enters it as text nodes and attribute values, never as markup.
import {visible} from './values.js';

/** @typedef {Node | string | number | boolean | null | undefined} Leaf What is falsy is left out. */
/** @typedef {Leaf | readonly (Leaf | readonly (Leaf | readonly unknown[])[])[]} Content */

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
export const nodesOf = content => /** @type {any[]} */ ([content]).flat(Infinity).filter(Boolean);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} attributes `onclick` and its like are listeners. One that is undefined is left out.
 * @param {...Content} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (value === undefined)
            continue;
        if (name.startsWith('on'))
            node.addEventListener(name.slice(2), value);
        else if (name === 'style') // the server's policy allows no such attribute
            node.style.cssText = value;
        else
            node.setAttribute(name, value);
    }
    nodesOf(children).forEach(child => node.append(child));
    return node;
}

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} text A line may break after any dash, so each option is held together. */
export const code = text => element('code', {},
    visible(text).split(/(--[a-z-]+)/).map((part, index) => index % 2 ? element('span', {class: 'option'}, part) : part));
/** @param {string} text A message, which has its commands between backticks. */
export const withCode = text => text.split(/`([^`\n]+)`/).map((part, index) => index % 2 ? code(part) : part);
/** @param {string} text */
export const note = text => element('p', {class: 'note'}, withCode(visible(text)));

export const badge = () => element('span',
    {class: 'badge', title: 'No hardware measured these accesses. They are inferred from samples of time.'}, 'inferred');

/** @typedef {HTMLElement & {scrolledTo?: ScrollToOptions}} Scrolled It is noted beforehand, since asking forces a layout. */

/**
 * Replaces what a node holds. Scrolling stays, and the focus and the caret go to the new control with the same
 * `data-key`.
 * @param {HTMLElement} node
 * @param {Content} content
 */
export function refill(node, content) {
    const keyed = () => /** @type {HTMLElement[]} */ ([...node.querySelectorAll('[data-key]')]);
    const focused = node.contains(document.activeElement) ? /** @type {HTMLInputElement} */ (document.activeElement) : null;
    const parts = () => /** @type {Scrolled[]} */ ([...node.querySelectorAll('.scroll, .flame-window')]);
    const scrolled = parts().map(part => part.scrolledTo);
    const caret = [focused?.selectionStart ?? null, focused?.selectionEnd ?? null];
    node.replaceChildren(...nodesOf(content));
    parts().forEach((part, index) => {
        part.onscroll = () => { part.scrolledTo = {left: part.scrollLeft, top: part.scrollTop}; };
        if ((part.scrolledTo = scrolled[index]))
            part.scrollTo(part.scrolledTo);
    });
    const again = focused?.dataset.key && keyed().find(other => other.dataset.key === focused.dataset.key);
    if (again)
        again.focus({preventScroll: true});
    if (again instanceof HTMLInputElement)
        again.setSelectionRange(caret[0], caret[1]);
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} label
 * @param {string[]} names
 * @param {string} first
 * @param {(name: string) => void} choose
 * @param {(name: string) => string} [caption]
 */
export function choice(label, names, first, choose, caption = name => name) {
    /** @type {(name: string) => void} */
    const press = name => buttons.forEach((button, i) => button.setAttribute('aria-pressed', String(names[i] === name)));
    const buttons = names.map(name => element('button',
        {'data-key': `${label} ${name}`, onclick: () => { press(name); choose(name); }}, caption(name)));
    press(first);
    return element('span', {class: 'choice', role: 'group', 'aria-label': label}, buttons);
}

/** @param {[string, string][]} entries Each is a name and a colour. */
export function legend(entries) {
    return element('div', {class: 'legend'}, entries.map(([name, colour]) =>
        element('span', {}, element('i', {class: 'swatch', style: `background: ${colour}`}), visible(name))));
}

/**
 * Calls `draw` with the node's width once it is laid out, and again whenever that changes.
 * @param {HTMLElement} node
 * @param {(width: number) => void} draw
 */
export function onWidth(node, draw) {
    let drawn = 0;
    new ResizeObserver(() => {
        if (node.clientWidth && node.clientWidth !== drawn)
            draw(drawn = node.clientWidth);
    }).observe(node);
    return node;
}
