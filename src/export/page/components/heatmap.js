// Latency over time, from the rows of `export heatmap`.
import {scaleSymlog} from 'd3-scale';
import {element} from './elements.js';
import {bucketsAround, chart, drawAxes, latencyMarks, latencyName, timeMarks} from './plot.js';
import {explain, walkByKeys} from './tooltip.js';
import {amount, commas, counted, duration, largest, sum} from './values.js';

/**
 * The heavier a cell, the more it stands out from the page, whether that is light or dark.
 * @param {number} fraction
 */
const heat = fraction => `hsl(calc(var(--heat-hue) + ${fraction} * var(--heat-hue-step)) 85% ` +
    `calc(var(--heat-light) + ${fraction} * var(--heat-light-step)))`;

/**
 * @param {import('./values.js').Row[]} rows One has a cell that is not 0.
 * @param {string} weight
 * @param {number} step In milliseconds.
 */
export function heatmap(rows, weight, step) {
    const starts = Object.keys(rows[0]).filter(name => name !== 'time').map(Number);
    const buckets = bucketsAround(starts.filter(from => sum(rows, from)));
    const cells = buckets.flatMap((from, y) => rows.map((row, x) => ({x, y, from, time: row.time, value: row[from]})));
    const values = cells.map(cell => cell.value).filter(Boolean);
    const [least, most] = [values.reduce((a, b) => Math.min(a, b)), largest(values)];
    const strength = scaleSymlog().domain([least, most]);
    /** @type {(cell: typeof cells[0]) => string[]} */
    const describe = ({value, from, time}) => [
        weight === 'samples' ? counted(value, 'sample') : `${weight} ${commas(value)}`,
        from === starts.at(-1) ? `${counted(from, 'cycle')} or more` : latencyName(from), `from ${duration(time)}`];
    const picture = chart(`${weight} by latency and time. Arrow keys move.`, 190, plot => {
        const [x, y] = [plot.x.domain([0, rows.length]), plot.y.domain([0, buckets.length])];
        drawAxes(plot, timeMarks(rows[0].time, step, rows.length, plot.width), latencyMarks(buckets, plot.height / 18));
        plot.svg.append('g').selectAll('rect').data(cells).join('rect')
            .attr('x', cell => x(cell.x)).attr('width', x(1) - x(0))
            .attr('y', cell => y(cell.y + 1)).attr('height', y(0) - y(1))
            .style('fill', cell => cell.value ? heat(strength(cell.value)) : 'transparent')
            .each((cell, index, boxes) => explain(/** @type {Element} */ (boxes[index]), () => describe(cell)));
    });
    walkByKeys(picture, () => {
        const boxes = [...picture.querySelectorAll('rect')];
        return buckets.map((_, y) => boxes.slice(y * rows.length, (y + 1) * rows.length)).reverse();
    });
    const ramp = `background: linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(heat)})`;
    return element('div', {}, picture, element('div', {class: 'legend'}, element('span', {}, amount(least),
        element('i', {class: 'swatch ramp', style: ramp}), `${amount(most)} in ${duration(step)}, on a log scale`)));
}
