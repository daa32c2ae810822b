// What `diff --findings` says of the whole: the total, and the findings that went or came.
import {noted} from './answers.js';
import {element} from './elements.js';
import {percent, visible} from './values.js';

const OF_FINDINGS = ['finding_gone', 'finding_new', 'finding_stays', 'gain_measured'];

/** @param {import('./answers.js').Answer} answer */
export function changes(answer) {
    const total = noted(answer, 'total_change');
    const change = total ? total.new / total.old - 1 : 0;
    const told = answer.coded_notes.filter(note => OF_FINDINGS.includes(note.code));
    const figure = element('strong', {class: change > 0 ? 'worse' : 'better'}, `${change > 0 ? '+' : ''}${percent(change)}`);
    return element('div', {class: 'changes'}, total && element('p', {}, figure, ' in all'),
        told.length ? element('ul', {}, told.map(note => element('li', {class: note.code}, visible(note.text))))
            : element('p', {class: 'note'}, 'No finding went or came.'));
}
