import js from '@eslint/js';
import globals from 'globals';

export default [
    js.configs.recommended,
    {rules: {'eqeqeq': 'error', 'prefer-const': 'error', 'no-eval': 'error', 'max-len': ['error', 130]}},
    {
        files: ['src/**'],
        languageOptions: {globals: globals.browser},
        // Text from a recording must never become markup.
        rules: {
            'no-restricted-properties': ['error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'html', 'write'].map(property => ({property}))],
        },
    },
    // These run in Node, and hand functions to a browser.
    {files: ['tests/**', 'bench/**'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
