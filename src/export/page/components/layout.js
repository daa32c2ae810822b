// A type's bytes, drawn where they lie in its cache lines.
import {range} from 'd3-array';
import {element} from './elements.js';
import {explain, walkByKeys} from './tooltip.js';
import {commas, counted, largest, percent, sum, visible} from './values.js';

/** @typedef {import('./values.js').Row} Row */

/**
 * `layout` lists only the first element of an array of structs, so what it leaves out is the other elements.
 * @param {Row[]} rows
 * @returns {Row[]}
 */
function allParts(rows) {
    const parts = [];
    let end = 0;
    for (const row of [...rows, {type_offset: rows[0].type_size, size: 0}]) {
        if (row.type_offset > end)
            parts.push({type_offset: end, size: row.type_offset - end, member: 'further elements', member_type: ''});
        end = Math.max(end, row.type_offset + (row.size ?? 0));
        parts.push(row);
    }
    return parts.filter(part => part.size);
}

/**
 * Each is a first and a last line. Lines that one field fills are drawn as one.
 * @type {(parts: Row[], lineSize: number) => [number, number][]}
 */
function linesOf(parts, lineSize) {
    const borders = [...new Set(parts.flatMap(part => [part.type_offset, part.type_offset + part.size - 1])
        .map(offset => Math.floor(offset / lineSize)))].sort((a, b) => a - b);
    return borders.flatMap((line, index) => /** @type {[number, number][]} */ (
        borders[index + 1] > line + 1 ? [[line, line], [line + 1, borders[index + 1] - 1]] : [[line, line]]));
}

/**
 * Where fields overlap, as in a union, the costliest is on top.
 * @param {string} type
 * @param {Row[]} rows Of `layout TYPE`.
 * @param {number} lineSize
 */
export function layoutPicture(type, rows, lineSize) {
    const parts = allParts(rows);
    const most = largest(parts.map(part => part.share ?? 0));
    const holes = sum(parts.filter(part => part.member === null), 'size');
    /** @type {(part: Row, start: number) => HTMLElement} */
    const box = (part, start) => {
        const [left, right] = [part.type_offset, part.type_offset + part.size]
            .map(offset => 100 * Math.min(Math.max(offset - start, 0), lineSize) / lineSize);
        const [heat, name] = [part.share / most || 0, part.member ?? 'hole'];
        const style = `left: ${left}%; width: ${right - left}%; --heat: ${heat}; z-index: ${Math.ceil(9 * heat)}`;
        const kind = part.member === null ? 'field hole' : 'field';
        const attributes = {class: kind, style, 'data-bytes': lineSize * (right - left) / 100};
        return explain(element('div', attributes, visible(name)), () => [
            name, part.member_type, `${counted(part.size, 'byte')} at ${part.type_offset}`,
            part.samples && `${counted(part.samples, 'sample')}, ${percent(part.share ?? 0)}`]);
    };
    const lines = linesOf(parts, lineSize);
    const boxes = lines.map(([line]) => parts
        .filter(part => part.type_offset < (line + 1) * lineSize && part.type_offset + part.size > line * lineSize)
        .map(part => box(part, line * lineSize)));
    const picture = element('div', {class: 'fields', role: 'application', 'aria-label': 'Fields by cache line. Arrow keys move.'},
        element('div', {}, 'byte'), element('div', {}, range(0, lineSize, 8).map(offset =>
            element('span', {style: `left: ${100 * offset / lineSize}%`}, String(offset)))),
        lines.map(([first, last], index) =>
            [element('div', {}, first < last ? `lines ${first}–${last}` : `line ${first}`), element('div', {}, boxes[index])]));
    return [walkByKeys(picture, () => boxes), element('div', {class: 'legend'},
        `${visible(type)} has ${counted(rows[0].type_size, 'byte')}, ` +
        `${holes ? `${commas(holes)} of them in holes` : 'and no holes'}. The redder a field, the more it costs.`)];
}
