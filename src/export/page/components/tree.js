// Call trees, as the flame graph takes them.

/**
 * @typedef {object} Frame
 * @property {number} depth The root's is 0.
 * @property {string} name
 * @property {string | null} [dso]
 * @property {number} total
 * @property {number} self
 * @property {Frame} [parent]
 * @property {Frame[]} children The heaviest first.
 */

/**
 * @param {import('./values.js').Row[]} rows Depth first, as `stacks` gives them. There is one.
 * @returns {Frame}
 */
export function treeOf(rows) {
    /** @type {Frame[]} */
    const path = [];
    for (const {depth, symbol, dso, total, self} of rows) {
        const parent = path[depth - 1];
        path[depth] = {depth, name: symbol ?? '?', dso, total, self, parent, children: []};
        parent?.children.push(path[depth]);
    }
    return path[0];
}

/**
 * Visits frames without recursion, since stacks can be deeper than JavaScript's.
 * @param {Frame} root
 * @param {(frame: Frame) => boolean} visit False skips the children.
 */
export function walk(root, visit) {
    const pending = [root];
    for (let frame; (frame = pending.pop());) {
        if (visit(frame))
            frame.children.forEach(child => pending.push(child));
    }
}

/**
 * The names that lead from the root to a frame.
 * @param {Frame} frame
 */
export function pathTo(frame) {
    const path = [];
    for (let at = frame; at.parent; at = at.parent)
        path.push(at.name);
    return path.reverse();
}

/**
 * The frame at the end of a path, as far as the tree has that.
 * @type {(root: Frame, path: string[]) => Frame}
 */
export function follow(root, path) {
    let frame = root;
    for (const name of path) {
        const next = frame.children.find(child => child.name === name);
        if (!next)
            break;
        frame = next;
    }
    return frame;
}
