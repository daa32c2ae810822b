// Prints all the words of an html export, tooltips included. A few stubs stand in for the browser.
// usage: node page_words.js FILE
const {readFileSync} = require('node:fs');
const {runInNewContext} = require('node:vm');

class Part {
    children = [];
    style = {};
    classList = {toggle() {}};
    clientWidth = 1000;
    value = '';
    setAttribute() {}
    addEventListener() {}
    append(...children) { this.children.push(...children); }
    appendChild(child) { this.append(child); return child; }
    replaceChildren(...children) { this.children = children; }
    toString() { return [this.textContent, ...this.children, ...this.explanation?.() ?? []].filter(Boolean).join('|'); }
}

const [data, script] = [...readFileSync(process.argv[2], 'utf8').matchAll(/<script[^>]*>(.*?)<\/script>/gs)];
const body = new Part();
const create = () => new Part();
const observers = [];
runInNewContext(script[1], {
    document: {
        createElement: create, createElementNS: create, createDocumentFragment: create, addEventListener() {},
        getElementById: id => id === 'data' ? {textContent: data[1]} : body,
    },
    ResizeObserver: class {
        constructor(observer) { observers.push(observer); }
        observe() {}
    },
});
observers.forEach(observer => observer());
console.log(String(body));
