// The colours and the order of memory levels, by the names of `served_by`, such as "remote L3 HITM".

// From the core outwards, and from cool to hot.
const COLOURS = new Map([
    ['L0', '#a6cee3'], ['L1', '#4c8fdd'], ['LFB', '#46bccb'], ['L2', '#55b36a'], ['L2_MHB', '#a3cf62'],
    ['L3', '#efc142'], ['L4', '#d1a05a'], ['MSC', '#b08968'], ['CACHE', '#8f9fd1'], ['RAM', '#e8643f'],
    ['PMEM', '#c2549d'], ['CXL', '#9467d6'], ['IO', '#9c8573'], ['UNCACHED', '#78828f'],
]);

/** @param {string | null} name */
export function levelColour(name) {
    if (name?.endsWith(' HITM'))
        return name.startsWith('remote') ? '#d63fb4' : '#f58fc0';
    if (name?.startsWith('remote'))
        return name === 'remote RAM' ? '#c92a4c' : '#9255bd';
    return COLOURS.get(name ?? '') ?? (name ? '#7f8898' : '#b4bbc7');
}

/** @param {string | null} name */
export function levelRank(name) {
    const words = name?.split(' ') ?? [];
    const rank = [...COLOURS.keys()].findIndex(level => words.includes(level));
    const [missed, remote, hitm] = ['missed', 'remote', 'HITM'].map(word => Number(words.includes(word)));
    return rank < 0 ? 1000 : rank + hitm / 2 + (remote + 2 * missed) * COLOURS.size;
}
