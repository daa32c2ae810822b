// Bundled for the browser: shows rows in the flame graph component that Grafana's panel uses.
import {createDataFrame, createTheme} from '@grafana/data';
import {FlameGraph, checkFields} from '@grafana/flamegraph';
import {createElement} from 'react';
import {createRoot} from 'react-dom/client';

window.showFlameGraph = rows => {
    const fields = Object.keys(rows[0]).map(name => ({name, values: rows.map(row => row[name])}));
    const data = createDataFrame({fields});
    const theme = createTheme();
    createRoot(document.getElementById('panel')).render(createElement(FlameGraph, {data, getTheme: () => theme}));
    return checkFields(data) ?? null;
};
