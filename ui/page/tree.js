// The boxes of one grouping and direction. A row is a group's stack, and a branch is a run of rows.
// Branches are found only when they are drawn wide enough to be needed. Their weights are
// differences of running sums, so that another selection costs one pass over the rows.
/* exported PERIOD, SAMPLES, OFF_CPU, LARGER, Rows, Tree */

// The measures of a row. The first two are followed by those of the baseline.
const PERIOD = 0;
const SAMPLES = 2;
const OFF_CPU = 4;
const LARGER = 5;
const MEASURES = 6;
const ROOT = -1;

/**
 * @typedef {object} Branch
 * @property {number} label
 * @property {Branch | null} parent
 * @property {number} level
 * @property {number} first its rows are from here ...
 * @property {number} last ... up to here in its tree's order
 * @property {Branch[] | null} children
 *
 * @typedef {object} Sieve
 * @property {(track: Track) => boolean} hasTrack
 * @property {Uint8Array | null} stacks flags those that pass, unless all do
 */

class Rows {
	/** @param {Profile} profile @param {number} grouping 0 is none */
	constructor(profile, grouping) {
		/** @type {Map<number, Track[]>} */
		const tracksByGroup = new Map();
		const rowOfStack = new Uint32Array(profile.shared.length);
		const isListed = new Uint8Array(rowOfStack.length);
		let count = 0;

		this.profile = profile;
		this.grouping = grouping;
		this.ofMoment = new Uint32Array(profile.stack.length);
		this.group = new Uint32Array(profile.stack.length);
		this.stack = new Uint32Array(profile.stack.length);
		for (const track of profile.tracks) {
			const tracks = tracksByGroup.get(track.groups[grouping]) ?? [];

			tracksByGroup.set(track.groups[grouping], tracks);
			tracks.push(track);
		}
		for (const [group, tracks] of tracksByGroup) {
			const start = count;

			for (const { first, last } of tracks) {
				for (let moment = first; moment < last; moment++) {
					if (!isListed[profile.stack[moment]])
						isListed[this.stack[count++] = profile.stack[moment]] = 1;
				}
			}
			// In this order, the rows of each branch from the root already lie together.
			this.stack.subarray(start, count).sort();
			this.group.fill(group, start, count);
			for (let row = start; row < count; row++) {
				rowOfStack[this.stack[row]] = row;
				isListed[this.stack[row]] = 0;
			}
			for (const { first, last } of tracks) {
				for (let moment = first; moment < last; moment++)
					this.ofMoment[moment] = rowOfStack[profile.stack[moment]];
			}
		}
		this.count = count;
		this.measures = profile.data.hasBaseline ? [...Array(MEASURES).keys()]
			: [PERIOD, SAMPLES, ...profile.tracks.some(({ isOffCpu }) => isOffCpu) ? [OFF_CPU] : []];
		this.weights = Array.from({ length: MEASURES }, (_, measure) =>
			new Float64Array(this.measures.includes(measure) ? count : 0));
	}

	/**
	 * Weighs the rows by the moments within a time that pass two sieves. A wait counts for its part
	 * within the time. Returns the measures of all that pass the first.
	 * @param {number[]} time @param {boolean} asTime whether counts of cycles become nanoseconds
	 * @param {Sieve} selection @param {Sieve} zoom
	 */
	weigh([from = -Infinity, to = Infinity], asTime, selection, zoom) {
		const { profile, ofMoment, weights } = this;
		const whole = new Array(MEASURES).fill(0);

		weights.forEach((measure) => measure.fill(0));
		for (const track of profile.tracks.filter(selection.hasTrack)) {
			const { countsTime, interval } = profile.data.events[track.event];
			const isInZoom = zoom.hasTrack(track);
			const periods = weights[PERIOD + track.side];
			const samples = weights[SAMPLES + track.side];
			const last = track.isOffCpu ? track.last : profile.firstFrom(track, to);
			let allPeriods = 0;
			let allSamples = 0;

			for (let moment = profile.firstFrom(track, from); moment < last; moment++) {
				const stack = profile.stack[moment];
				let period = asTime && !countsTime ? profile.count[moment] * interval : profile.period[moment];

				if (track.isOffCpu)
					period = Math.min(profile.time[moment], to) - Math.max(profile.time[moment] - period, from);
				if (period <= 0 || (selection.stacks && !selection.stacks[stack]))
					continue;
				allPeriods += period;
				allSamples += profile.count[moment];
				if (!isInZoom || (zoom.stacks && !zoom.stacks[stack]))
					continue;
				periods[ofMoment[moment]] += period;
				samples[ofMoment[moment]] += profile.count[moment];
				if (track.isOffCpu && track.side === AFTER)
					weights[OFF_CPU][ofMoment[moment]] += period;
			}
			whole[PERIOD + track.side] += allPeriods;
			whole[SAMPLES + track.side] += allSamples;
		}
		for (let row = 0; row < weights[LARGER].length; row++)
			weights[LARGER][row] = Math.max(weights[PERIOD + AFTER][row], weights[PERIOD + BEFORE][row]);
		return whole;
	}
}

class Tree {
	/** @param {Rows} rows @param {boolean} inverted */
	constructor(rows, inverted) {
		this.rows = rows;
		this.inverted = inverted;
		this.order = new Uint32Array(rows.count).map((_, row) => row);
		this.sums = rows.weights.map((weights) => new Float64Array(weights.length && weights.length + 1));
		this.copiedRows = new Uint32Array(rows.count); // these three are for split()
		this.copiedSlots = new Uint32Array(rows.count);
		this.slotOfLabel = new Uint32Array(rows.profile.labels.length);
		/** @type {Branch} */
		this.root = { label: ROOT, parent: null, level: 0, first: 0, last: rows.count, children: null };
	}

	/**
	 * Call it once the rows have been weighed.
	 * @param {Branch} branch
	 */
	addUp({ first, last } = this.root) {
		for (const measure of this.rows.measures) {
			const sums = this.sums[measure];
			const weights = this.rows.weights[measure];

			for (let i = first; i < last; i++)
				sums[i + 1] = sums[i] + weights[this.order[i]];
		}
	}

	/** @param {Branch} branch @param {number} measure */
	weightOf({ first, last }, measure) {
		return this.sums[measure].length ? this.sums[measure][last] - this.sums[measure][first] : 0;
	}

	/** @param {Branch[]} branches @param {number} measure */
	weightOfAll(branches, measure) {
		return branches.reduce((sum, branch) => sum + this.weightOf(branch, measure), 0);
	}

	/**
	 * By name, the picture is the same from run to run; inverted, it is a ranking.
	 * @param {Branch} branch @param {number} measure
	 */
	childrenOf(branch, measure) {
		branch.children ??= this.split(branch);

		const present = branch.children.filter((child) => this.weightOf(child, measure) > 0);

		return this.inverted ? present.sort((a, b) => this.weightOf(b, measure) - this.weightOf(a, measure)) : present;
	}

	/**
	 * The label that a row has below a level, or ROOT where its path ends there.
	 * @param {number} row @param {number} level
	 */
	labelBelow(row, level) {
		const { frames, start } = this.rows.profile;
		const index = this.rows.grouping ? level - 1 : level;
		const first = start[this.rows.stack[row]];
		const end = start[this.rows.stack[row] + 1];

		if (index < 0)
			return this.rows.group[row];
		return index < end - first ? frames[this.inverted ? end - 1 - index : first + index] : ROOT;
	}

	/**
	 * Sorts a branch's rows by their next label, and makes a child of each run.
	 * @param {Branch} parent
	 */
	split(parent) {
		const { order, copiedRows, copiedSlots, slotOfLabel } = this;
		const { labels } = this.rows.profile;
		/** @param {number} label @returns {Branch} */
		const make = (label) => ({ label, parent, level: parent.level + 1, first: 0, last: 0, children: null });
		const children = [make(ROOT)]; // the first takes the rows that end here
		let isSorted = true;

		for (let i = parent.first; i < parent.last; i++) {
			const label = this.labelBelow(order[i], parent.level);
			const slot = label === ROOT ? 0 : slotOfLabel[label] ||= children.push(make(label)) - 1;

			children[slot].last++;
			copiedSlots[i] = slot;
			isSorted &&= slot === children.length - 1;
		}

		let next = parent.first;

		for (const child of children) {
			child.first = next;
			next += child.last;
			child.last = isSorted ? next : child.first;
		}
		if (!isSorted) {
			copiedRows.set(order.subarray(parent.first, parent.last), parent.first);
			for (let i = parent.first; i < parent.last; i++)
				order[children[copiedSlots[i]].last++] = copiedRows[i];
			this.addUp(parent);
		}
		children.shift();
		for (const child of children)
			slotOfLabel[child.label] = 0;
		return children.sort(({ label: a }, { label: b }) =>
			Number(labels[a].name > labels[b].name) - Number(labels[a].name < labels[b].name));
	}

	/**
	 * The weight of those of the branches' rows whose stack is flagged.
	 * @param {Branch[]} branches @param {number} measure @param {Uint8Array} stacks
	 */
	matchedIn(branches, measure, stacks) {
		const weights = this.rows.weights[measure];
		let sum = 0;

		for (const { first, last } of branches) {
			for (let i = first; i < last; i++)
				sum += stacks[this.rows.stack[this.order[i]]] * weights[this.order[i]];
		}
		return sum;
	}

	/** @param {Branch[]} branches @param {number} measure */
	weighStacks(branches, measure) {
		const byStack = new Float64Array(this.rows.profile.shared.length);
		const weights = this.rows.weights[measure];

		for (const { first, last } of branches) {
			for (let i = first; i < last; i++)
				byStack[this.rows.stack[this.order[i]]] += weights[this.order[i]];
		}
		return byStack;
	}
}
