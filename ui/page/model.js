// The samples, and the tree of one view of them. A node finds its children only when it is drawn
// wide enough to need them, so a change of view costs what is visible rather than what is there.
//
// data.labels:   [name, object, kind, colour] for each function and group
// data.contexts: for each, its event and then its label under every grouping
// data.rows:     for each, its context; period and samples, again for a baseline; how many labels
//                its stack shares with the row before; its depth; the remaining labels, root first

const AFTER = 0;
const BEFORE = 1;
const ROOT = -1;

class Samples {
	constructor(data) {
		const count = data.rowCount;

		this.labels = data.labels.map(([name, object, kind, color]) => ({ name, object, kind, color }));
		this.contexts = data.contexts;
		this.contextSize = 1 + data.groupings.length;
		this.count = count;
		this.context = new Uint32Array(count);
		this.start = new Uint32Array(count); // of each row's stack in this.frames
		this.depth = new Uint32Array(count);
		this.sides = data.hasBaseline ? [AFTER, BEFORE] : [AFTER];
		this.period = this.sides.map(() => new Float64Array(count));
		this.samples = this.sides.map(() => new Float64Array(count));
		this.frames = new Uint32Array(1024);
		this.decodeRows(data.rows);
	}

	decodeRows(numbers) {
		let at = 0;
		let previous = 0;
		let end = 0;

		for (let row = 0; row < this.count; row++) {
			this.context[row] = numbers[at++];
			for (const side of this.sides) {
				this.period[side][row] = numbers[at++];
				this.samples[side][row] = numbers[at++];
			}

			const shared = numbers[at++];
			const depth = numbers[at++];

			if (shared < depth) {
				this.reserve(end + depth);
				this.frames.copyWithin(end, previous, previous + shared);
				for (let i = shared; i < depth; i++)
					this.frames[end + i] = numbers[at++];
				previous = end;
				end += depth;
			}
			this.start[row] = previous;
			this.depth[row] = depth;
		}
	}

	reserve(size) {
		if (size > this.frames.length) {
			const larger = new Uint32Array(size * 2);

			larger.set(this.frames);
			this.frames = larger;
		}
	}

	eventOf(row) {
		return this.contexts[this.context[row] * this.contextSize];
	}

	groupOf(row, grouping) {
		return this.contexts[this.context[row] * this.contextSize + 1 + grouping];
	}

	// One flag for each label: whether its name holds the text, or matches it as a pattern.
	findLabels(text) {
		const lower = text.toLowerCase();
		let pattern = null;

		try {
			pattern = new RegExp(text, "i");
		} catch {
			// "operator[" is no pattern, but it is still text.
		}
		return Uint8Array.from(this.labels, ({ name }) =>
			name.toLowerCase().includes(lower) || Boolean(pattern?.test(name)));
	}
}

// The rows from 'first' up to 'last' of its tree's order share the path that ends in it.
class Node {
	constructor(label, parent) {
		this.label = label;
		this.parent = parent;
		this.level = parent ? parent.level + 1 : 0;
		this.first = 0;
		this.last = 0;
		this.period = [0, 0];
		this.samples = [0, 0];
		this.children = null;
	}
}

class Tree {
	// 'events' lists the events to add up, and a grouping of 0 is none.
	constructor(samples, { events, grouping, inverted }) {
		Object.assign(this, { samples, grouping, inverted });
		this.order = new Uint32Array(samples.count).map((_, row) => row)
			.filter((row) => events.includes(samples.eventOf(row)));
		this.copiedRows = new Uint32Array(this.order.length); // these three are for split()
		this.copiedSlots = new Uint32Array(this.order.length);
		this.slotOfLabel = new Uint32Array(samples.labels.length);
		this.root = new Node(ROOT, null);
		this.root.last = this.order.length;
		for (const row of this.order)
			this.addRow(this.root, row);
	}

	addRow(node, row) {
		for (let side = 0; side < this.samples.sides.length; side++) {
			node.period[side] += this.samples.period[side][row];
			node.samples[side] += this.samples.samples[side][row];
		}
	}

	// The label that a row has below a level, or ROOT where its path ends there.
	labelBelow(row, level) {
		const { frames, start, depth } = this.samples;
		const index = this.grouping ? level - 1 : level;

		if (index < 0)
			return this.samples.groupOf(row, this.grouping);
		if (index >= depth[row])
			return ROOT;
		return frames[start[row] + (this.inverted ? depth[row] - 1 - index : index)];
	}

	childrenOf(node) {
		return node.children ??= this.split(node);
	}

	// Sorts the node's rows by their next label, and makes a child of each run.
	split(node) {
		const { order, copiedRows, copiedSlots, slotOfLabel } = this;
		const children = [new Node(ROOT, node)]; // the first takes the rows that end here

		for (let i = node.first; i < node.last; i++) {
			const label = this.labelBelow(order[i], node.level);
			const slot = label === ROOT ? 0 : slotOfLabel[label] ||= children.push(new Node(label, node)) - 1;

			this.addRow(children[slot], order[i]);
			children[slot].last++;
			copiedRows[i] = order[i];
			copiedSlots[i] = slot;
		}

		let next = node.first;

		for (const child of children) {
			child.first = next;
			next += child.last;
			child.last = child.first;
		}
		for (let i = node.first; i < node.last; i++)
			order[children[copiedSlots[i]].last++] = copiedRows[i];
		children.shift();
		for (const child of children)
			slotOfLabel[child.label] = 0;
		return children.sort((a, b) => this.compare(a, b));
	}

	// By name the picture is the same from run to run; inverted, it is a ranking.
	compare(a, b) {
		const left = this.samples.labels[a.label].name;
		const right = this.samples.labels[b.label].name;

		return (this.inverted && b.period[AFTER] - a.period[AFTER]) || (left > right) - (left < right);
	}

	// What was spent in the function itself, where the view can tell.
	selfOf(node, side) {
		return this.childrenOf(node).reduce((rest, child) => rest - child.period[side], node.period[side]);
	}

	// The period of the node's rows that hold a flagged label. A row counts once.
	matchedIn(node, side, flags) {
		const { frames, start, depth, period } = this.samples;
		let sum = 0;

		for (let i = node.first; i < node.last; i++) {
			const row = this.order[i];
			let found = this.grouping && flags[this.samples.groupOf(row, this.grouping)];

			for (let at = start[row], end = at + depth[row]; at < end && !found; at++)
				found = flags[frames[at]];
			if (found)
				sum += period[side][row];
		}
		return sum;
	}
}
