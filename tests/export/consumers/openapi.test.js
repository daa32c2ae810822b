// Gives the server's description to a real OpenAPI parser, and calls each route as it is described.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import SwaggerParser from '@apidevtools/swagger-parser';
import {withServer} from './support.js';

const BODIES = {'text/plain': 'SELECT 1', 'application/json': '{"a": {"report": "top"}}'};

test('the description is valid, and the server keeps to it', () => withServer('pair', async url => {
    const [address, token] = url.split('/#token=');
    const api = await SwaggerParser.validate(await (await fetch(`${address}/openapi.json`)).json());
    assert.ok(['info', 'mem', 'query', 'batch', 'export/pprof'].every(name => api.paths[`/api/${name}`]));
    for (const [path, operations] of Object.entries(api.paths)) {
        const [[method, {parameters = [], requestBody, responses}]] = Object.entries(operations);
        const call = query => fetch(`${address}${path}${query}`,
            {method, headers: {Authorization: `Bearer ${token}`}, body: BODIES[Object.keys(requestBody?.content ?? {})[0]]});
        const answer = await call('');
        assert.ok([200, 400, 422].includes(answer.status), path);
        assert.ok((responses[answer.status] ?? responses.default).content[answer.headers.get('Content-Type')], path);
        await answer.arrayBuffer();
        for (const {name} of parameters)
            assert.doesNotMatch(await (await call(`?${name}=1`)).text(), /no parameter|names a file|does not take/, name);
    }
}));
