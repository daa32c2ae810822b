// A type's fields, drawn where they lie in its cache lines.
import {group} from 'd3-array';
import {scaleLinear} from 'd3-scale';
import {element} from '../components/elements.js';
import {explain, walkByKeys} from '../components/tooltip.js';
import {counted, largest, percent, visible} from '../components/values.js';

/** @typedef {import('../components/values.js').Row} Row */

const MOST_LINES = 32;

/**
 * A field is drawn in the line that it starts in. Where fields overlap, as in a union, the costliest is on top.
 * @param {Row[]} rows Of `layout TYPE`.
 * @param {number} lineSize
 */
export function layoutPicture(rows, lineSize) {
    const x = scaleLinear().domain([0, lineSize]).range([0, 100]).clamp(true);
    const most = largest(rows.map(row => row.share ?? 0));
    const lines = [...group(rows.filter(row => row.size), row => row.type_line)];
    /** @param {Row} row */
    const box = row => {
        const [start, heat] = [row.type_offset % lineSize, row.share / most || 0];
        const style = `left: ${x(start)}%; width: ${x(start + row.size) - x(start)}%; ` +
            `--heat: ${heat}; z-index: ${Math.ceil(9 * heat)}`;
        return explain(element('div', {class: row.member_type ? 'field' : 'field hole', style}, visible(row.member ?? '')),
            () => [row.member, row.member_type, `${counted(row.size, 'byte')} at ${row.type_offset}`,
                row.samples && `${counted(row.samples, 'sample')}, ${percent(row.share ?? 0)}`]);
    };
    const boxes = lines.slice(0, MOST_LINES).map(([, fields]) => fields.map(box));
    const picture = element('div',
        {class: 'fields', role: 'application', 'aria-label': 'Fields by cache line. Arrow keys move.'},
        boxes.map((inLine, index) => [element('div', {class: 'label'}, `line ${lines[index][0]}`), element('div', {}, inLine)]));
    return [walkByKeys(picture, () => boxes), element('div', {class: 'legend'}, 'The redder a field, the more it costs.',
        lines.length > MOST_LINES && ` Only the first ${MOST_LINES} lines are drawn.`)];
}
