// The one tooltip. A mouse shows it by hovering, a finger by tapping, and a keyboard by moving a chart's cursor.
import {byId} from './elements.js';
import {visible} from './values.js';

/** @typedef {(pointer?: PointerEvent) => unknown[]} Explanation Gives the lines; falsy ones are left out. */
/** @typedef {Element & {explanation?: Explanation}} Explained */

/**
 * @template {Element} Target
 * @param {Target} node
 * @param {Explanation} lines
 */
export const explain = (node, lines) => Object.assign(node, {explanation: lines});

export function hideTooltip() {
    byId('tooltip').hidden = true;
}

/** @type {(lines: unknown[], x: number, y: number) => void} */
function showAt(lines, x, y) {
    const tooltip = byId('tooltip');
    tooltip.hidden = false;
    tooltip.textContent = lines.filter(Boolean).map(visible).join('\n');
    tooltip.style.left = '0';
    const fits = y + 18 + tooltip.offsetHeight < innerHeight;
    tooltip.style.top = `${Math.max(0, fits ? y + 18 : y - tooltip.offsetHeight - 24)}px`;
    tooltip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
}

/**
 * Marks the part of a picture that the keyboard is at, and tells of it.
 * @param {Element} picture
 * @param {Explained[]} parts The last is the one that is told of.
 */
export function pointAt(picture, parts) {
    picture.querySelectorAll('.cursor').forEach(part => part.classList.remove('cursor'));
    parts.forEach(part => part.classList.add('cursor'));
    const last = parts.at(-1);
    if (!last?.explanation)
        return hideTooltip();
    last.scrollIntoView({block: 'nearest', inline: 'nearest'});
    const {left, bottom} = last.getBoundingClientRect();
    showAt(last.explanation(), left, bottom - 12);
    byId('spoken').textContent = byId('tooltip').textContent;
}

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

/**
 * Lets the arrow keys go through the cells of a grid.
 * @param {HTMLElement} picture
 * @param {() => Explained[][]} rowsOfCells From the top.
 */
export function walkByKeys(picture, rowsOfCells) {
    let [x, y] = [-1, 0];
    picture.tabIndex = 0;
    picture.addEventListener('blur', () => pointAt(picture, []));
    picture.addEventListener('keydown', event => {
        const [step, rows] = [ARROWS[event.key], rowsOfCells()];
        if (!step || !rows.length || event.altKey)
            return;
        event.preventDefault();
        y = Math.max(0, Math.min(y + step[1], rows.length - 1));
        x = Math.max(0, Math.min(x + step[0], rows[y].length - 1));
        pointAt(picture, [rows[y][x]]);
    });
    return picture;
}

/** @param {PointerEvent} event */
function followPointer(event) {
    const {explanation} = /** @type {Explained} */ (event.target);
    if (explanation)
        showAt(explanation(event), event.clientX, event.clientY);
    else
        hideTooltip();
}

export function startTooltips() {
    document.addEventListener('pointermove', followPointer, true);
    document.addEventListener('pointerdown', followPointer, true);
    document.addEventListener('keydown', event => event.key === 'Escape' && hideTooltip());
    document.addEventListener('scroll', () => document.querySelector('.cursor') || hideTooltip(), true);
}
