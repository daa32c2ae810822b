// The latency histogram, the heatmap and the timeline.

const MARGIN = {left: 46, right: 18, top: 8, bottom: 22};

// Round numbers from 0 up to `limit`, about `wanted` of them.
function ticks(limit, wanted) {
    const power = 10 ** Math.floor(Math.log10(limit / wanted));
    const step = power * [1, 2, 5, 10].find(factor => limit / (power * factor) <= wanted);
    return Array.from({length: Math.floor(limit / step) + 1}, (_, index) => index * step);
}

// A drawing area in which x and y run from 0 to 1, from the bottom left.
class Plot {
    constructor(label, width, height) {
        this.svg = shape('svg', {viewBox: `0 0 ${width} ${height}`, height, role: 'img', 'aria-label': label});
        this.width = width - MARGIN.left - MARGIN.right;
        this.height = height - MARGIN.top - MARGIN.bottom;
    }

    x(fraction) { return MARGIN.left + fraction * this.width; }
    y(fraction) { return MARGIN.top + (1 - fraction) * this.height; }

    box(left, bottom, width, height, colour, gap = 0) {
        return this.svg.appendChild(shape('rect', {
            x: this.x(left), y: this.y(bottom + height), width: Math.max(width * this.width - gap, 0.5),
            height: height * this.height, fill: colour, 'shape-rendering': 'crispEdges',
        }));
    }

    markX(at, text) {
        this.svg.append(shape('text', {x: this.x(at), y: this.y(0) + 15, 'text-anchor': 'middle'}, text));
    }

    markY(at, text) {
        const y = this.y(at);
        this.svg.append(shape('line', {class: 'grid', x1: this.x(0), x2: this.x(1), y1: y, y2: y}),
            shape('text', {x: this.x(0) - 6, y: y + 4, 'text-anchor': 'end'}, text));
    }

    markTimes(start, length) {
        for (const time of ticks(length, Math.max(2, this.width / 80)))
            this.markX(time / length, start + time ? duration(start + time) : '0');
    }
}

function chart(label, height, draw) {
    const holder = element('div', {style: `height: ${height}px`});
    return onWidth(holder, width => {
        const plot = new Plot(label, width, height);
        draw(plot);
        holder.replaceChildren(plot.svg);
    });
}

// Two buckets to each doubling, as in the document: the one after that which starts at `from`.
const nextBucket = from => from < 4 ? from + 1 : from * (Number.isInteger(Math.log2(from)) ? 3 / 2 : 4 / 3);

// The starts of all buckets from the least of `used` to the greatest.
function bucketsAround(used) {
    const buckets = [used.reduce((a, b) => Math.min(a, b))];
    while (buckets.at(-1) < largest(used))
        buckets.push(Math.round(nextBucket(buckets.at(-1))));
    return buckets;
}

function bucketName(from) {
    const last = Math.round(nextBucket(from)) - 1;
    return last === from ? counted(from, 'cycle') : `${commas(from)} to ${commas(last)} cycles`;
}

// Calls `mark` with the place and the name of buckets that start at a power of two, as many as there is room for.
function markBuckets(buckets, room, mark) {
    const starts = buckets.filter(from => Number.isInteger(Math.log2(from)) || buckets.length < 4);
    starts.filter((_, index) => index % Math.ceil(starts.length / room) === 0).forEach(from =>
        mark(buckets.indexOf(from) / buckets.length, from < 1024 ? String(from) : `${from / 1024}K`));
}

function histogramChart(rows, field) {
    const byBucket = groupBy(rows, row => row.latency_from);
    const buckets = bucketsAround([...byBucket.keys()]);
    const whole = sum(rows, field);
    const tallest = largest([...byBucket.values()].map(parts => sum(parts, field)));
    const describe = part => `${levelName(part)}${part.op === 'load' ? '' : ` (${part.op ?? 'unknown op'})`}: ` +
        `${counted(part.samples, 'sample')}, ${percent(part[field] / whole)}`;
    return chart('Histogram of latency by level', 200, plot => {
        for (const share of ticks(tallest / whole, 5))
            plot.markY(share * whole / tallest, `${Number((100 * share).toFixed(1))}%`);
        markBuckets(buckets, plot.width / 36, (at, text) => plot.markX(at, text));
        buckets.forEach((from, index) => {
            const parts = byBucket.get(from) ?? [];
            const [left, width] = [index / buckets.length, 1 / buckets.length];
            let bottom = 0;
            for (const part of parts) {
                plot.box(left, bottom, width, part[field] / tallest, levelColour(part), 2);
                bottom += part[field] / tallest;
            }
            explain(plot.box(left, 0, width, 1, 'transparent'), () => [bucketName(from), ...parts.map(describe)]);
        });
    });
}

function histogram(buckets) {
    const rows = buckets.filter(row => row.samples).sort((a, b) => levelRank(a) - levelRank(b));
    const holder = element('div');
    const show = weight => holder.replaceChildren(histogramChart(rows, weight === 'samples' ? weight : 'latency_sum'));
    show('samples');
    return element('div', {id: 'histogram'}, element('h3', {}, 'Distribution of latency, in cycles'), holder,
        element('div', {class: 'controls'}, choice('Histogram weight', ['samples', 'latency'], 'samples', show),
            legend([...groupBy(rows, levelName)].map(([name, [row]]) => [name, levelColour(row)]))));
}

// The more samples, the more a cell stands out from the page, whether that is light or dark.
const heat = fraction => `hsl(calc(var(--heat-hue) + ${fraction} * var(--heat-hue-step)) 85% ` +
    `calc(var(--heat-light) + ${fraction} * var(--heat-light-step)))`;

function heatmap(rows, step) {
    const starts = Object.keys(rows[0]).filter(name => name !== 'time').map(Number);
    const buckets = bucketsAround(starts.filter(from => sum(rows, from)));
    const name = from => from === starts.at(-1) ? `${counted(from, 'cycle')} or more` : bucketName(from);
    const most = largest(rows.map(row => largest(buckets.map(bucket => row[bucket]))));
    const picture = chart('Heatmap of latency over time', 200, plot => {
        markBuckets(buckets, plot.height / 18, (at, text) => plot.markY(at, text));
        plot.markTimes(rows[0].time, rows.length * step);
        rows.forEach((row, x) => buckets.forEach((bucket, y) => {
            const count = row[bucket];
            if (!count)
                return;
            const cell = plot.box(x / rows.length, y / buckets.length, 1 / rows.length, 1 / buckets.length,
                heat(Math.log(count) / Math.log(Math.max(most, 2))));
            explain(cell, () => [counted(count, 'sample'), name(bucket), `from ${duration(row.time)}`]);
        }));
    });
    const ramp = `background: linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(heat)})`;
    return element('div', {id: 'heatmap'}, element('h3', {}, 'Latency over time'), picture,
        element('div', {class: 'controls legend'}, element('span', {}, '1',
            element('i', {class: 'swatch ramp', style: ramp}),
            `${counted(most, 'sample')} in ${duration(step)}, on a log scale`)));
}

function timeline(rows, step) {
    const most = largest(rows.map(row => row.samples));
    return chart('Samples over time', 110, plot => {
        ticks(most, 3).filter(Number.isInteger).forEach(count => plot.markY(count / most, compact(count)));
        plot.markTimes(rows[0].time, rows.length * step);
        rows.forEach((row, index) => {
            const [left, width] = [index / rows.length, 1 / rows.length];
            plot.box(left, 0, width, row.samples / most, 'var(--read)', 1);
            explain(plot.box(left, 0, width, 1, 'transparent'),
                () => [counted(row.samples, 'sample'), `${duration(step)} from ${duration(row.time)}`]);
        });
    });
}
