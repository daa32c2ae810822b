// The tab of one function, with its source lines and instructions.
import {range} from 'd3-array';
import {noted} from '../components/answers.js';
import {choice, element, note} from '../components/elements.js';
import {listing} from '../components/listing.js';
import {takeAway} from '../components/take_away.js';
import {counted} from '../components/values.js';
import {menu} from './header.js';
import {linked} from './links.js';
import {PARTS, allBut, weighedOptions} from './selection.js';
import {go, readState, settle} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */

const LONG_FUNCTION = 150;
const AROUND_HEAT = 5;

/** @type {(rows: Row[], matters: (row: Row) => boolean) => Row[]} */
function around(rows, matters) {
    const isNear = rows.map((_, index) => rows.slice(Math.max(0, index - AROUND_HEAT), index + AROUND_HEAT + 1).some(matters));
    return rows.map((row, index) => ({...row, follows_gap: index > 0 && !isNear[index - 1]})).filter((_, index) => isNear[index]);
}

/**
 * Overloads are one row of Code, and each has a listing of its own.
 * @param {Record<string, any> | undefined} several
 */
const namesakes = several => several && menu('Function of this name',
    range(1, several.functions + 1).map(place => [`${place}`, `${place} of ${several.functions}`]), `${several.rank}`,
    rank => go({rank, at: null, source: null}));

/**
 * It shows the function that a link opened, or else the selected one, or else the costliest.
 * @type {import('./panel.js').Tab}
 */
export const functionTab = {
    title: 'Function', hasWeight: true,
    get uses() {
        return readState().has('function') ? allBut('code') : PARTS;
    },
    plan(context) {
        const {state} = context;
        const [[symbol, dso, pattern], [file, line], at] = [state.getAll('function'), state.getAll('source'), state.get('at')];
        const options = weighedOptions(context, this.uses);
        const title = symbol || state.get('code');
        const shown = state.get('instructions') ?? 'sampled';
        options.is.push(...symbol && !pattern ? [`symbol=${symbol}`] : [], ...dso ? [`dso=${dso}`] : []);
        return [{
            id: 'annotation', title: title || 'The costliest function',
            question: {report: 'annotate', options: {...options, function: pattern, rank: state.get('rank'), at}},
            draw(data, _, answer) {
                const {rows} = data;
                if (state.has('rank')) // a rank means another function under another weight, and an address does not
                    settle({rank: null, at: rows[0].dso_addr});
                /** @type {(row: Row) => boolean} */
                const isSought = row => line ? String(row.line) === line && (!file || row.file === file)
                    : row.dso_addr === at && row !== rows[0];
                const isLong = rows.length > LONG_FUNCTION && rows.some(row => row.samples);
                const listed = isLong && shown !== 'all' ? around(rows, row => row.samples || isSought(row)) : rows;
                return [!title && note(`It is ${rows[0].symbol}. Each function's name opens its own.`),
                    element('div', {class: 'controls'}, namesakes(noted(answer, 'several_functions')),
                        isLong && choice('Instructions', ['sampled', 'all'], shown, instructions => go({instructions}),
                            name => name === 'all' ? `all ${counted(rows.length, 'instruction')}` : 'around the samples'),
                        takeAway(() => data)),
                    listing({...data, rows: listed}, linked, isSought)];
            },
        }];
    },
};
