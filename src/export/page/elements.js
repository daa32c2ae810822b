// Building the page. Text only ever enters it as text nodes and attribute values, never as markup.

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith('on'))
            node.addEventListener(name.slice(2), value);
        else
            node.setAttribute(name, value);
    }
    node.append(...children.flat(Infinity).filter(Boolean));
    return node;
}

function element(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const note = text => element('p', {class: 'note'}, visible(text));
const code = text => element('code', {}, visible(text));

// A row of buttons of which one is pressed.
function choice(label, names, first, choose) {
    const press = name => buttons.forEach((button, i) => button.setAttribute('aria-pressed', names[i] === name));
    const buttons = names.map(name => element('button', {onclick: () => { press(name); choose(name); }}, name));
    press(first);
    return element('span', {class: 'choice', role: 'group', 'aria-label': label}, buttons);
}

function legend(entries) {
    return element('div', {class: 'legend'}, entries.map(([name, colour]) =>
        element('span', {}, element('i', {class: 'swatch', style: `background: ${colour}`}), name)));
}

// Calls `draw` with the node's width once it is laid out, and again whenever that changes.
function onWidth(node, draw) {
    let drawn = 0;
    new ResizeObserver(() => {
        if (node.clientWidth && node.clientWidth !== drawn)
            draw(drawn = node.clientWidth);
    }).observe(node);
    return node;
}

// Gives a node a tooltip: a function that returns its lines.
function explain(node, lines) {
    node.explanation = lines;
    return node;
}

function followPointer(event) {
    const tooltip = document.getElementById('tooltip');
    tooltip.hidden = !event.target.explanation;
    if (tooltip.hidden)
        return;
    tooltip.textContent = event.target.explanation().filter(Boolean).map(visible).join('\n');
    const below = event.clientY + 18;
    const fits = below + tooltip.offsetHeight < innerHeight;
    tooltip.style.top = `${fits ? below : event.clientY - tooltip.offsetHeight - 10}px`;
    tooltip.style.left = '0';
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
}
