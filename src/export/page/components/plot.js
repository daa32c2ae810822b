// What the charts share: a drawing area with axes, and the buckets of latency.
import {axisBottom, axisLeft} from 'd3-axis';
import {scaleLinear} from 'd3-scale';
import {create} from 'd3-selection';
import {element, onWidth} from './elements.js';
import {commas, counted, duration, largest} from './values.js';

/** @typedef {import('d3-selection').Selection<any, any, any, any>} Shapes */
/** @typedef {import('d3-scale').ScaleLinear<number, number>} Scale */
/** @typedef {{svg: Shapes, x: Scale, y: Scale, width: number, height: number}} Plot The caller sets the domains. */
/** @typedef {Map<number, string>} Marks Texts, by their place on an axis. */

const MARGIN = {left: 46, right: 18, top: 8, bottom: 22};

/**
 * @param {string} label
 * @param {number} height
 * @param {(plot: Plot) => void} draw
 */
export function chart(label, height, draw) {
    const holder = element('div',
        {class: 'chart', style: `height: ${height}px`, role: 'application', 'aria-label': label, 'data-key': 'chart'});
    return onWidth(holder, width => {
        /** @type {Shapes} */
        const svg = create('svg').attr('viewBox', `0 0 ${width} ${height}`).attr('height', height).attr('aria-hidden', true);
        draw({
            svg, x: scaleLinear().range([MARGIN.left, width - MARGIN.right]),
            y: scaleLinear().range([height - MARGIN.bottom, MARGIN.top]),
            width: width - MARGIN.left - MARGIN.right, height: height - MARGIN.top - MARGIN.bottom,
        });
        holder.replaceChildren(svg.node());
    });
}

/** @type {(plot: Plot, across: Marks, up: Marks) => void} */
export function drawAxes({svg, x, y, width}, across, up) {
    svg.append('g').attr('class', 'axis').attr('transform', `translate(0 ${y.range()[0]})`)
        .call(axisBottom(x).tickValues([...across.keys()]).tickFormat(at => across.get(Number(at)) ?? '').tickSize(4));
    svg.append('g').attr('class', 'axis').attr('transform', `translate(${x.range()[0]} 0)`)
        .call(axisLeft(y).tickValues([...up.keys()]).tickFormat(at => up.get(Number(at)) ?? '').tickSize(-width));
}

/**
 * For an axis that counts steps of time. All times are in milliseconds.
 * @type {(start: number, step: number, count: number, width: number) => Marks}
 */
export const timeMarks = (start, step, count, width) => new Map(
    scaleLinear().domain([start, start + step * count]).ticks(Math.max(2, width / 90))
        .map(time => [(time - start) / step, time ? duration(time) : '0']));

/**
 * Two buckets to each doubling, as in `mem --histogram`: the one after that which starts at `from`.
 * @param {number} from
 */
export const nextBucket = from => from < 4 ? from + 1 : Math.round(from * (Number.isInteger(Math.log2(from)) ? 3 / 2 : 4 / 3));

/**
 * The starts of all buckets from the least of `used` to the greatest.
 * @param {number[]} used
 */
export function bucketsAround(used) {
    const buckets = [];
    for (let from = Math.min(...used); from <= largest(used); from = nextBucket(from))
        buckets.push(from);
    return buckets;
}

/** @type {(from: number, last?: number) => string} */
export const latencyName = (from, last = nextBucket(from) - 1) =>
    last === from ? counted(from, 'cycle') : `${commas(from)} to ${commas(last)} cycles`;

/**
 * For the buckets that start at a power of two, as many as there is room for.
 * @type {(buckets: number[], room: number) => Marks}
 */
export function latencyMarks(buckets, room) {
    const starts = buckets.filter(from => Number.isInteger(Math.log2(from)) || buckets.length < 4);
    return new Map(starts.filter((_, index) => index % Math.ceil(starts.length / room) === 0)
        .map(from => [buckets.indexOf(from), from < 1024 ? String(from) : `${from / 1024}K`]));
}
