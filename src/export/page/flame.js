// The flame graph, with the root at the top.

const FRAME_HEIGHT = 20;
const FIELDS_OF_NODE = 5;
const NARROWEST_FRAME = 2; // pixels; zooming shows the rest

// `packed` has these numbers for each node, depth first: depth, symbol, binary, total and self.
function unpackTree(packed, names) {
    const path = [];
    for (let at = 0; at < packed.length; at += FIELDS_OF_NODE) {
        const [depth, symbol, dso, total, self] = packed.slice(at, at + FIELDS_OF_NODE);
        const parent = path[depth - 1];
        path[depth] = {depth, name: names[symbol], dso: names[dso], total, self, parent, children: []};
        parent?.children.push(path[depth]);
    }
    return path[0];
}

// Visits nodes without recursion, since stacks can be deeper than JavaScript's. False skips the children.
function walk(root, visit) {
    for (const pending = [root]; pending.length;) {
        const node = pending.pop();
        if (visit(node))
            node.children.forEach(child => pending.push(child));
    }
}

const framePlace = (left, width, depth) => `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * FRAME_HEIGHT}px`;
const isKernel = dso => /^\[(guest\.)?kernel|\.ko(\.\w+)?$/.test(dso ?? '');

function frameColour(node) {
    if (!node.parent)
        return '#c5ccd8';
    const hash = [...node.name].reduce((value, letter) => (value * 31 + letter.codePointAt(0)) % 9973, 7);
    const hue = isKernel(node.dso) ? 190 + hash % 30 : 14 + hash % 36;
    return `hsl(${hue} ${isKernel(node.dso) ? 60 : 90}% ${70 + hash % 9}%)`;
}

// The same call path in another tree, as far as it goes there.
function counterpart(node, root) {
    const path = [];
    for (; node.parent; node = node.parent)
        path.unshift(node);
    for (const step of path) {
        const next = root.children.find(child => child.name === step.name && child.dso === step.dso);
        if (!next)
            break;
        root = next;
    }
    return root;
}

class FlameGraph {
    constructor(trees, firstWeight) {
        this.trees = trees;
        this.frames = element('div', {class: 'flame'});
        this.caption = note('');
        this.found = element('output');
        this.reset = element('button', {onclick: () => this.zoom(this.root)}, 'Reset zoom');
        this.search = element('input', {
            type: 'search', placeholder: 'Search functions', 'aria-label': 'Search functions',
            oninput: () => this.draw(),
        });
        this.weigh(firstWeight);
        const weights = trees.map(tree => tree.weight);
        this.node = element('div', {},
            element('div', {class: 'controls'}, choice('Weight', weights, firstWeight, name => this.weigh(name)),
                this.search, this.reset, this.found),
            element('div', {class: 'flame-window'}, onWidth(this.frames, () => this.draw())), this.caption);
    }

    weigh(weight) {
        this.tree = this.trees.find(tree => tree.weight === weight);
        this.root = unpackTree(this.tree.nodes, this.tree.names);
        const small = this.tree.least_total > 1 ? ` Frames below ${amount(this.tree.least_total)} are not kept.` : '';
        this.caption.textContent = visible(`Events: ${this.tree.events}. Kernel code is blue, and stripes are frames too small to draw.` +
            `${small}`);
        this.zoom(this.focus ? counterpart(this.focus, this.root) : this.root);
    }

    zoom(node) {
        this.focus = node;
        this.reset.disabled = node === this.root;
        this.draw();
    }

    matches(node) {
        return this.sought !== '' && node !== this.root && node.name.toLowerCase().includes(this.sought);
    }

    describe(node) {
        const part = value => `${commas(value)} (${percent(value / this.root.total)})`;
        return [node.name, node.dso, `total ${this.tree.weight}: ${part(node.total)}`, `self: ${part(node.self)}`];
    }

    frame(node, left, width, kind) {
        const style = `${framePlace(left, width, node.depth)}; background: ${frameColour(node)}`;
        const attributes = {
            class: `frame ${kind} ${this.matches(node) ? 'match' : ''}`, style, onclick: () => this.zoom(node),
        };
        const label = width * this.width > 24 && visible(node.name);
        return explain(element('div', attributes, label), () => this.describe(node));
    }

    isVisible(total) {
        return total / this.focus.total * this.width >= NARROWEST_FRAME;
    }

    // Returns a box for the callees that are too small to draw, if they add up to one. A gap would read as self.
    placeChildren(node) {
        let placed = 0;
        for (const child of node.children.filter(({total}) => this.isVisible(total))) {
            child.left = node.left + placed / this.focus.total;
            placed += child.total;
        }
        const rest = node.total - node.self - placed;
        if (!this.isVisible(rest))
            return [];
        const style = framePlace(node.left + placed / this.focus.total, rest / this.focus.total, node.depth + 1);
        return [explain(element('div', {class: 'frame rest', style}),
            () => ['Frames too small to draw', `${commas(rest)} (${percent(rest / this.root.total)}) together`])];
    }

    // A match below a match is counted once.
    matchedShare() {
        let matched = 0;
        walk(this.root, node => {
            matched += this.matches(node) ? node.total : 0;
            return !this.matches(node);
        });
        return matched / this.root.total;
    }

    draw() {
        this.width = this.frames.clientWidth;
        this.sought = this.search.value.toLowerCase();
        const drawn = document.createDocumentFragment();
        for (let node = this.focus.parent; node; node = node.parent)
            drawn.append(this.frame(node, 0, 1, 'above'));
        let deepest = this.focus.depth;
        this.focus.left = 0;
        walk(this.focus, node => {
            if (!this.isVisible(node.total))
                return false;
            drawn.append(this.frame(node, node.left, node.total / this.focus.total, ''));
            const rest = this.placeChildren(node);
            drawn.append(...rest);
            deepest = Math.max(deepest, node.depth + rest.length);
            return true;
        });
        this.frames.replaceChildren(drawn);
        this.frames.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
        this.frames.classList.toggle('searching', this.sought !== '');
        this.found.textContent = this.sought ? `Matches hold ${percent(this.matchedShare())} of the total`
            : `${amountOf(this.root.total, visible(this.tree.unit))} in all. Click a frame to zoom.`;
    }
}
