// A chart of stacked bars, of which a range can be selected by dragging, by tapping or by keys.
import {brushX} from 'd3-brush';
import {event, mouse} from 'd3-selection';
import {chart, drawAxes} from './plot.js';
import {ARROWS, explain, pointAt} from './tooltip.js';
import {largest, sum} from './values.js';

/** @typedef {import('./plot.js').Plot} Plot */
/** @typedef {{parts: {value: number, colour: string}[], lines: () => unknown[]}} Bar */
/** @typedef {[number, number] | null} Span The first bar, and the one after the last. */
/** @typedef {{span: Span, select: (span: Span) => void}} BarSelection */
/**
 * @typedef {object} BarChart
 * @property {string} label
 * @property {Bar[]} bars
 * @property {(width: number) => import('./plot.js').Marks} marks
 * @property {(value: number) => string} format For the heights.
 * @property {BarSelection} [selection]
 */

const HEIGHT = 190;

/** @type {(plot: Plot, bars: Bar[], span: Span | undefined) => void} */
function drawBars({svg, x, y, height}, bars, span) {
    const step = x(1) - x(0);
    const boxes = bars.flatMap(({parts}, index) =>
        parts.map((part, at) => ({...part, index, top: sum(parts.slice(0, at + 1), 'value')})));
    svg.append('g').selectAll('rect').data(boxes).join('rect')
        .attr('x', box => x(box.index)).attr('width', step > 6 ? step - 1.5 : step)
        .attr('y', box => y(box.top)).attr('height', box => y(0) - y(box.value)).attr('fill', box => box.colour)
        .attr('opacity', ({index}) => span && (index < span[0] || index >= span[1]) ? 0.35 : null);
    svg.append('g').selectAll('rect').data(bars).join('rect').attr('class', 'slot')
        .attr('x', (_, index) => x(index)).attr('width', step).attr('y', y.range()[1]).attr('height', height)
        .each((bar, index, slots) => explain(/** @type {Element} */ (slots[index]), bar.lines));
}

/**
 * A drag takes each bar that it touches. A tap takes one bar, or drops the selection if there is one.
 * @type {(plot: Plot, bars: Bar[], selection: BarSelection) => void}
 */
function addBrush({svg, x, y}, bars, {span, select}) {
    /** @type {(at: number) => number} */
    const barAt = at => Math.max(0, Math.min(Math.floor(x.invert(at)), bars.length - 1));
    const area = svg.append('g').attr('class', 'brush');
    const brush = brushX().extent([[x(0), y.range()[1]], [x(bars.length), y(0)]]).keyModifiers(false)
        .touchable(false); // so that a swipe scrolls; a tap comes as a click
    area.call(brush).call(brush.move, span && [x(span[0]), x(span[1])]);
    let pressedAt = 0;
    brush.on('start', () => { pressedAt = mouse(svg.node())[0]; }).on('end', () => {
        const [left, right] = event.selection ?? [pressedAt, pressedAt];
        const wasMoved = event.mode === 'drag' && span;
        if (wasMoved && Math.abs(left - x(span[0])) >= 1)
            select([Math.round(x.invert(left)), Math.round(x.invert(left)) + span[1] - span[0]]);
        else if (span && (wasMoved || left === right))
            select(null);
        else
            select([barAt(left + 0.01), Math.max(barAt(right - 0.01), barAt(left + 0.01)) + 1]);
    });
    area.selectAll('rect').each((_, index, parts) => explain(/** @type {Element} */ (parts[index]),
        pointer => bars[barAt((pointer?.clientX ?? 0) - svg.node().getBoundingClientRect().left)].lines()));
}

/**
 * Arrows, Home and End move, Shift extends, Enter selects and Escape drops the selection.
 * @type {(holder: HTMLElement, count: number, selection: BarSelection | undefined) => void}
 */
function addKeys(holder, count, selection) {
    let [anchor, cursor] = selection?.span ? [selection.span[0], selection.span[1] - 1] : [-1, -1];
    /** @type {() => [number, number]} */
    const span = () => [Math.max(0, Math.min(anchor, cursor)), Math.max(0, anchor, cursor) + 1];
    holder.tabIndex = 0;
    holder.addEventListener('blur', () => pointAt(holder, []));
    holder.addEventListener('keydown', ({key, shiftKey, altKey}) => {
        const step = {Home: -count, End: count}[key] ?? ARROWS[key]?.[0];
        if (selection && ['Enter', 'Escape'].includes(key))
            selection.select(key === 'Enter' ? span() : null);
        if (!step || altKey)
            return;
        cursor = Math.max(0, Math.min(cursor + step, count - 1));
        anchor = shiftKey && selection ? anchor : cursor;
        const slots = [...holder.querySelectorAll('.slot')];
        pointAt(holder, [...slots.slice(...span()), slots[cursor]]);
    });
    holder.addEventListener('keydown', pressed =>
        /^(Home|End|Arrow(Left|Right))$/.test(pressed.key) && !pressed.altKey && pressed.preventDefault());
}

/** @param {BarChart} description */
export function barChart({label, bars, marks, format, selection}) {
    const keys = selection ? 'Arrow keys move, Shift extends, Enter selects, Escape clears' : 'Arrow keys move';
    const holder = chart(`${label}. ${keys}.`, HEIGHT, plot => {
        plot.x.domain([0, bars.length]);
        plot.y.domain([0, largest(bars.map(bar => sum(bar.parts, 'value'))) || 1]);
        drawAxes(plot, marks(plot.width), new Map(plot.y.ticks(4).map(value => [value, format(value)])));
        drawBars(plot, bars, selection?.span);
        if (selection)
            addBrush(plot, bars, selection);
    });
    addKeys(holder, bars.length, selection);
    return holder;
}
