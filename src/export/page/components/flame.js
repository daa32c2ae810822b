// The flame graph, with the root at the top.
import {scaleLinear} from 'd3-scale';
import {select} from 'd3-selection';
import {element, onWidth, refill} from './elements.js';
import {ARROWS, explain, pointAt} from './tooltip.js';
import {follow, pathTo, walk} from './tree.js';
import {amount, amountOf, commas, percent, visible} from './values.js';

/** @typedef {import('./tree.js').Frame} Frame */
/** @typedef {{frame?: Frame, depth: number, left: number, total: number}} Box Without a frame: several small ones. */
/** @typedef {{path: string[], search: string}} FlameView What a reader zoomed to and sought. The graph changes it. */

/**
 * @typedef {object} FlameOptions
 * @property {string} weight
 * @property {string} [unit]
 * @property {import('./tables.js').Linker} linked
 * @property {boolean} [isCut] The tree lacks its smallest frames.
 * @property {{search: string, total: number}} [found] What all stacks with a match hold, whether the tree has them or not.
 * @property {(path: string[]) => void} [onZoom]
 * @property {() => void} [onSearch] It is to bring `found`.
 */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 2; // pixels; zooming shows the rest

/** @param {Frame} frame */
function frameColour({parent, name, dso}) {
    if (!parent)
        return '#c5ccd8';
    const isKernel = /^\[(guest\.)?kernel|^bpf_|\.ko(\.\w+)?$/.test(dso ?? '');
    const hash = [...name].reduce((value, letter) => (value * 31 + (letter.codePointAt(0) ?? 0)) % 9973, 7);
    return `hsl(${isKernel ? 190 + hash % 30 : 14 + hash % 36} ${isKernel ? 60 : 90}% ${70 + hash % 9}%)`;
}

/**
 * The callees that are too small to draw get one box together, since a gap would read as self.
 * @param {Frame} focus
 * @param {number} least The smallest total that is drawn.
 * @returns {Box[]}
 */
function layOut(focus, least) {
    const boxes = [];
    for (let frame = focus.parent; frame; frame = frame.parent)
        boxes.push({frame, depth: frame.depth, left: 0, total: focus.total});
    const lefts = new Map([[focus, 0]]);
    walk(focus, frame => {
        const left = lefts.get(frame);
        if (left === undefined)
            return false;
        boxes.push({frame, depth: frame.depth, left, total: frame.total});
        let placed = 0;
        for (const child of frame.children.filter(({total}) => total >= least)) {
            lefts.set(child, left + placed);
            placed += child.total;
        }
        const rest = frame.total - frame.self - placed;
        if (rest >= least)
            boxes.push({depth: frame.depth + 1, left: left + placed, total: rest});
        return true;
    });
    return boxes;
}

export class FlameGraph {
    /**
     * @param {Frame} root
     * @param {FlameView} view
     * @param {FlameOptions} options
     */
    constructor(root, view, options) {
        this.root = root;
        this.view = view;
        this.options = options;
        this.cursor = this.focus = follow(root, view.path);
        /** It never shrinks, since that would move the page under the pointer. */
        this.levels = 0;
        /** @type {Map<Frame | undefined, Element>} */
        this.drawn = new Map();
        this.frames = element('div', {
            class: 'flame', tabindex: 0, role: 'application', 'data-key': 'flame',
            'aria-label': 'Flame graph. Arrow keys move, Enter zooms, Escape resets.',
            onkeydown: (/** @type {KeyboardEvent} */ event) => this.press(event), onblur: () => pointAt(this.frames, []),
        });
        this.found = element('output');
        this.zoomed = element('span', {class: 'hint zoomed'});
        // It is never disabled, since that would drop the focus.
        this.reset = element('button', {'data-key': 'reset', onclick: () => this.zoom(root)}, 'Reset zoom');
        const search = element('input', {
            type: 'search', placeholder: 'Search functions', 'aria-label': 'Search functions', value: view.search,
            'data-key': 'search', oninput: () => { view.search = search.value; this.draw(); options.onSearch?.(); },
        });
        this.node = element('div', {}, element('div', {class: 'controls'}, search, this.reset, this.found, this.zoomed),
            element('div', {class: 'flame-window'}, onWidth(this.frames, () => this.draw())));
        this.draw(); // gives it its height at once, so that the page does not jump
    }

    /** @param {Frame} frame */
    zoom(frame) {
        this.cursor = this.focus = frame;
        this.view.path = pathTo(frame);
        this.draw();
        this.options.onZoom?.(this.view.path);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const [across, down] = ARROWS[event.key] ?? [0, 0];
        if (['Enter', 'Escape'].includes(event.key))
            this.zoom(event.key === 'Enter' ? this.cursor : this.root);
        else if (event.altKey || (!across && !down))
            return;
        event.preventDefault();
        const siblings = this.cursor.parent?.children ?? [];
        const next = down > 0 ? this.cursor.children.find(child => this.drawn.has(child))
            : down < 0 ? this.cursor.parent : siblings[siblings.indexOf(this.cursor) + across];
        this.cursor = next && this.drawn.has(next) ? next : this.cursor;
        pointAt(this.frames, [this.drawn.get(this.cursor) ?? this.frames]);
    }

    /** @param {Frame | undefined} frame */
    matches(frame) {
        const sought = this.view.search.trim().toLowerCase();
        return Boolean(sought && frame?.parent && visible(frame.name).toLowerCase().includes(sought));
    }

    /** @param {Box} box */
    describe({frame, total}) {
        /** @type {(value: number) => string} */
        const part = value => `${commas(value)} (${percent(value / this.root.total || 0)})`;
        return frame ? [frame.name, frame.dso, `total ${this.options.weight}: ${part(frame.total)}`, `self: ${part(frame.self)}`]
            : ['Frames too small to draw', `${part(total)} together`];
    }

    /** A match below a match is counted once. */
    summary() {
        const {weight, unit, isCut, found, onSearch} = this.options;
        const whole = unit ? amountOf(this.root.total, visible(unit)) : `${weight} ${amount(this.root.total)}`;
        let matched = 0;
        if (!this.view.search.trim())
            return `${whole} in all. Click a frame to zoom.`;
        if (onSearch) {
            return found?.search !== this.view.search.trim() ? '…'
                : found.total ? `Matches hold ${percent(found.total / this.root.total)} of the total` : 'No function matches.';
        }
        walk(this.root, frame => {
            matched += this.matches(frame) ? frame.total : 0;
            return !this.matches(frame);
        });
        return matched ? `Matches hold ${isCut ? 'at least ' : ''}${percent(matched / this.root.total)} of the total`
            : isCut ? 'No frame that was kept matches.' : 'No function matches.';
    }

    draw() {
        const width = this.frames.clientWidth || innerWidth;
        const x = scaleLinear().domain([0, this.focus.total || 1]).range([0, 100]);
        const boxes = layOut(this.focus, x.invert(100 * NARROWEST_FRAME / width));
        this.drawn.clear();
        this.levels = boxes.reduce((most, box) => Math.max(most, box.depth + 1), this.levels);
        select(this.frames).classed('searching', this.view.search.trim() !== '')
            .style('height', `${this.levels * FRAME_HEIGHT}px`)
            .selectAll('div').data(boxes).join('div')
            .attr('class', ({frame, depth}) =>
                `frame ${!frame ? 'rest' : depth < this.focus.depth ? 'above' : ''} ${this.matches(frame) ? 'match' : ''}`)
            .style('left', box => `${x(box.left)}%`).style('width', box => `${x(box.total)}%`)
            .style('top', box => `${box.depth * FRAME_HEIGHT}px`)
            .style('background', ({frame}) => frame ? frameColour(frame) : null)
            .text(({frame, total}) => frame && x(total) * width > 2400 ? visible(frame.name) : '')
            .on('click', ({frame}) => frame && this.zoom(frame))
            .each((box, index, nodes) =>
                this.drawn.set(box.frame, explain(/** @type {Element} */ (nodes[index]), () => this.describe(box))));
        this.reset.setAttribute('aria-disabled', String(this.focus === this.root));
        this.found.textContent = this.summary();
        const {name, dso, total, parent} = this.focus;
        refill(this.zoomed, parent && [this.options.linked('symbol', {symbol: name, dso}, visible(name)),
            ` holds ${percent(total / this.root.total || 0)} here.`]);
    }
}
