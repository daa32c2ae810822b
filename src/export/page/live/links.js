// Where each name leads. Every table, listing and finding makes its links here.
import {link} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */
/** @typedef {import('./state.js').Changes} Changes */

export const NO_FUNCTION = {function: null, at: null, source: null, rank: null};
const NO_FIELD = {type: null, member: null, bytes: null};

/** @param {Row} line */
export const lineId = line => `${line.cache_line}@${line.pid ?? ''}`;

/**
 * A branch has two ends, whose columns start with from_ and to_.
 * @type {(name: string, row: Row) => Changes | undefined}
 */
function inCode(name, row) {
    const side = name.match(/^(from|to)_/)?.[0] ?? '';
    const symbol = row[`${side}symbol`];
    // A finding's own function may be inlined, and `diff` takes clones for their function. A pattern finds those.
    const pattern = 'select_symbol' in row && row.select_symbol !== symbol ? [symbol]
        : 'delta' in row && /^\w+$/.test(symbol) ? [`${symbol},${symbol}.*`] : [];
    /** @type {Changes} */
    const place = {tab: 'function', ...NO_FUNCTION, function: [symbol, row[`${side}dso`] ?? '', ...pattern]};
    if (!symbol || symbol === '[all]')
        return undefined;
    if (name === `${side}symbol`)
        return place;
    if (name === `${side}line`)
        return {...place, source: [row[`${side}file`] ?? '', String(row[name])]};
    return /^(dso|from|to|start|end|target)_addr$/.test(name) ? {...place, at: row[name]} : undefined;
}

/** @type {(name: string, row: Row) => Changes | undefined} */
function viewOf(name, row) {
    const inType = {tab: 'types', ...NO_FIELD, type: row.data_type ?? null};
    switch (name) {
    case 'data_type': // a number, or an array of them, has no layout
        return row.data_field?.includes('.') === false ? undefined : inType;
    case 'data':
    case 'data_field':
    case 'data_member':
        return row[name] === row.data_type ? inType : {...inType, member: row[name].replace(/\[-?\d+\]/g, '[*]')};
    case 'member':
        return {...inType, bytes: `${row.type_offset}-${row.type_offset + Math.max(row.size, 1) - 1}`};
    case 'alloc_site':
        return {tab: 'sites', allocated: row.alloc_site};
    case 'cache_line':
        return {tab: 'sharing', line: lineId(row)};
    case 'taken':
    case 'mispredicted_count':
        return row.instruction && {tab: 'branches', 'branches-by': null, 'branches-sorted': null,
            'branches-filter': row.dso_addr};
    default:
        return inCode(name, row);
    }
}

/** @type {import('../components/tables.js').Linker} */
export function linked(name, row, content) {
    const changes = viewOf(name, row);
    const reveal = name === 'cache_line' ? '#line' : '.sought';
    const elsewhere = row.recording_tag && {r: row.recording_tag};
    return changes ? link({...changes, ...elsewhere}, {'data-key': `${name} ${row[name]}`}, content, {reveal}) : content;
}

/**
 * For rows that leave out what they all have.
 * @type {(common: Row) => import('../components/tables.js').Linker}
 */
export const linkedWithin = common => (name, row, content) => linked(name, {...row, ...common}, content);
