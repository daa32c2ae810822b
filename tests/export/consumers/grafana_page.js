// Bundled for the browser: shows rows in the flame graph component that Grafana's panel uses.
import {createDataFrame, createTheme} from '@grafana/data';
import {FlameGraph, checkFields} from '@grafana/flamegraph';
import {createElement} from 'react';
import {createRoot} from 'react-dom/client';

window.showFlameGraph = rows => {
    const fields = Object.keys(rows[0]).map(name => ({name, values: rows.map(row => row[name])}));
    const data = createDataFrame({fields});
    const theme = createTheme();
    // Stacked vertically, the table has room for twenty rows. Those that are out of view are not in the page.
    const graph = createElement(FlameGraph, {data, getTheme: () => theme, vertical: true});
    createRoot(document.getElementById('panel')).render(graph);
    return checkFields(data) ?? null;
};
