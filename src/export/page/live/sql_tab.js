// The console of SQL. The editor is CodeMirror's, and a statement runs only when the reader says so.
import CodeMirror from 'codemirror';
import 'codemirror/addon/hint/show-hint.js';
import 'codemirror/mode/sql/sql.js';
import {rowsOf, rowsOfResult} from '../components/answers.js';
import {element, onWidth} from '../components/elements.js';
import {table} from '../components/tables.js';
import {visible} from '../components/values.js';
import {linked} from './links.js';
import {freshView, go, readState, redraw, settle} from './state.js';

/** @typedef {import('../components/values.js').Row} Row */

const SQL_ROWS = 1000;
const FIRST_SQL = 'SELECT symbol, count(*) AS samples FROM samples GROUP BY 1 ORDER BY 2 DESC';
const VIEWS = `SELECT m.name, group_concat(c.name, ' ') AS columns FROM main.sqlite_master m, pragma_table_info(m.name) c
    WHERE m.type = 'view' AND m.name NOT GLOB '_*' GROUP BY 1`;
const WORDS = 'SELECT DISTINCT FROM JOIN USING WHERE GROUP HAVING ORDER LIMIT BETWEEN percentile median findings'.split(' ');

/**
 * Offers the views, and the columns of those that the text names; or of all, until it names one.
 * @type {(editor: CodeMirror.Editor, views: Row[]) => CodeMirror.Hints}
 */
function completions(editor, views) {
    const to = editor.getCursor();
    const typed = editor.getLine(to.line).slice(0, to.ch).match(/\w*$/)?.[0].toLowerCase() ?? '';
    const words = editor.getValue().toLowerCase().split(/\W+/);
    const named = views.filter(view => words.includes(view.name));
    const all = [...(named.length ? named : views).flatMap(view => view.columns.split(' ')), ...views.map(view => view.name),
        ...WORDS];
    const list = [...new Set(all)].filter(word => word.toLowerCase().startsWith(typed));
    return {list: list.includes(typed) ? [] : list, from: {line: to.line, ch: to.ch - typed.length}, to};
}

class Console {
    /** @type {Row[]} */
    views = [];

    /** @param {HTMLElement} holder */
    constructor(holder) {
        /** @type {() => void} */
        const complete = () => this.editor.showHint({hint: () => completions(this.editor, this.views), completeSingle: false});
        const run = () => this.run();
        this.editor = CodeMirror(holder, {
            mode: 'text/x-sqlite', theme: 'perfdb', lineWrapping: true, screenReaderLabel: 'SQL',
            extraKeys: {'Ctrl-Enter': run, 'Cmd-Enter': run, 'Ctrl-Space': complete, Tab: false, 'Shift-Tab': false},
        });
        this.editor.on('change', (_, {origin}) => origin !== 'setValue' && settle({draft: this.editor.getValue()}));
        this.editor.on('inputRead', (_, {origin, text}) => {
            const {type, string} = this.editor.getTokenAt(this.editor.getCursor());
            if (origin === '+input' && /^\w$/.test(text[0]) && string.length > 1 &&
                !['string', 'comment', 'number'].includes(type ?? ''))
                complete();
        });
        this.stop = element('button', {onclick: () => redraw()}, 'Stop');
        holder.append(element('div', {class: 'controls'}, element('button', {class: 'primary', onclick: run}, 'Run'), this.stop,
            element('span', {class: 'hint'}, 'Ctrl+Enter runs, and Ctrl+Space completes. The views hold this recording.')));
        onWidth(holder, () => this.editor.refresh());
    }

    /** The step before keeps the statement that it ran, and not the draft of this one. */
    run() {
        const sql = this.editor.getValue();
        const changes = {sql, run: String(Date.now())};
        this.editor.closeHint();
        settle({draft: null, ...sql === readState().get('sql') && changes});
        go({...changes, ...sql !== readState().get('sql') && freshView('sql')}, {isAsked: true});
    }

    /** @type {(views: Row[], isRunning: boolean) => void} */
    show(views, isRunning) {
        const text = readState().get('draft') ?? readState().get('sql') ?? FIRST_SQL;
        if (text !== this.editor.getValue())
            this.editor.setValue(text);
        this.views = views;
        this.stop.hidden = !isRunning;
    }
}

/** @type {import('../components/tables.js').Linker} A query may give any value under a name that has a view. */
const linkedIfText = (name, row, text) => typeof row[name] === 'string' ? linked(name, row, text) : text;

/** @type {import('./panel.js').Plan['draw']} */
const resultTables = ({available}, view, {results}) => results.map((result, index) => {
    const more = result.rows.length === SQL_ROWS && {available: (results.length === 1 && available) || Infinity};
    return result.rows.length > 0 &&
        table({...rowsOfResult(result), ...more}, {view, result: index, firstRows: 50, keepsEmpty: true, linked: linkedIfText});
});

/** @typedef {HTMLElement & {console?: Console}} Holder */

/** @type {import('./panel.js').Tab} */
export const sqlTab = {
    title: 'SQL', uses: [],
    plan({state, recording}, known) {
        const [sql, options] = [state.get('sql'), {recording: recording.recording_id, limit: SQL_ROWS}];
        return [{
            id: 'sql', title: 'SQL', ifEmpty: 'It gives no rows.',
            ifUnasked: sql ? 'It has not run here, or was stopped. Press Run.' : 'Press Run.',
            keepControls: (/** @type {Holder} */ holder, isWaiting) =>
                (holder.console ??= new Console(holder)).show(rowsOf(known('views')).rows, isWaiting),
            question: sql ? {report: 'query', sql, run: state.get('run'), options} : undefined,
            isCut: ({results}) => results.some(({rows}) => rows.length === SQL_ROWS), draw: resultTables,
        }, {
            id: 'views', title: 'Views', question: {report: 'query', sql: VIEWS}, hidesCommand: true,
            draw: ({rows}) => element('div', {class: 'views'}, rows.map(view =>
                element('details', {}, element('summary', {}, visible(view.name)), element('p', {}, visible(view.columns))))),
        }];
    },
};
