// The recording as perf wrote it into the page. Two of its members are strings of numbers:
//
// stacks:  for each, how many labels it shares with the one before, how many more it has, and those
// moments: for each track, twice its context plus its side, and how many moments it has. Each of
//          those is four times its stack plus two flags; the ticks since the one before; if flagged,
//          its count; and if flagged, how far its period is from that of so many of the last.
/* exported AFTER, BEFORE, Profile */

/**
 * @typedef {{name: string, color: number}} Shade
 * @typedef {{name: string, countsTime: number, isOffCpu: number, interval: number}} RecordedEvent
 * @typedef {{name: string, object: string, kind: number, color: number}} Label
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {string} subtitle
 * @property {RecordedEvent[]} events
 * @property {{name: string, offered: number}[]} groupings
 * @property {Shade[]} states
 * @property {Shade[]} kinds
 * @property {[string, string, number, number][]} labels
 * @property {[number, number, string, string, ...number[]][]} contexts
 * @property {{origin: number, tick: number, isWallTime: number}} [timeline]
 * @property {string} digits
 * @property {string} stacks
 * @property {number} stackCount
 * @property {number} frameCount
 * @property {string} moments
 * @property {number} momentCount
 * @property {number} hasBaseline
 * @property {{deviations: number, share: number}} noise
 * @property {{unchanged: number, grown: number, shrunk: number, offCpu: number}} colors
 * @property {{event: number, sumsTime: number, grouping: number, inverted: number}} view
 *
 * @typedef {object} Track The moments from 'first' up to 'last' of one thread, event and state.
 * @property {number} event
 * @property {boolean} isOffCpu
 * @property {number} state
 * @property {string} waker
 * @property {string} awaited
 * @property {number[]} groups its label under each grouping
 * @property {number} side
 * @property {number} first
 * @property {number} last
 */

const AFTER = 0;
const BEFORE = 1;

class NumberReader {
	/** @param {string} text @param {string} digits */
	constructor(text, digits) {
		this.bytes = new TextEncoder().encode(text);
		this.at = 0;
		this.base = digits.length / 2;
		this.values = new Uint8Array(128);
		[...digits].forEach((digit, value) => this.values[digit.charCodeAt(0)] = value);
	}

	next() {
		for (let number = 0, scale = 1; ; scale *= this.base) {
			const digit = this.values[this.bytes[this.at++]];

			if (digit >= this.base)
				return number + (digit - this.base) * scale;
			number += digit * scale;
		}
	}
}

class Profile {
	/** @param {Data} data */
	constructor(data) {
		this.data = data;
		/** @type {Label[]} */
		this.labels = data.labels.map(([name, object, kind, color]) => ({ name, object, kind, color }));
		this.frames = new Uint32Array(data.frameCount); // the stacks end to end, each from its root
		this.start = new Uint32Array(data.stackCount + 1);
		this.shared = new Uint32Array(data.stackCount);
		/** @type {Track[]} */
		this.tracks = [];
		this.stack = new Uint32Array(data.momentCount); // this and the next three are by moment
		this.time = new Float64Array(data.momentCount); // in nanoseconds from the origin
		this.period = new Float64Array(data.momentCount);
		this.count = new Uint32Array(data.momentCount);
		this.span = [Infinity, -Infinity];
		this.readStacks(new NumberReader(data.stacks, data.digits));
		for (const numbers = new NumberReader(data.moments, data.digits); numbers.at < numbers.bytes.length;)
			this.readTrack(numbers);
	}

	/** @param {NumberReader} numbers */
	readStacks(numbers) {
		const { frames, start, shared } = this;

		for (let stack = 0, end = 0; stack < shared.length; start[++stack] = end) {
			shared[stack] = numbers.next();
			for (let i = 0; i < shared[stack]; i++)
				frames[end++] = frames[start[stack - 1] + i];
			for (let more = numbers.next(); more; more--)
				frames[end++] = numbers.next();
		}
	}

	/** @param {NumberReader} numbers */
	readTrack(numbers) {
		const which = numbers.next();
		const [event, state, waker, awaited, ...groups] = this.data.contexts[which >> 1];
		const first = this.tracks.at(-1)?.last ?? 0;
		const last = first + numbers.next();
		const isOffCpu = Boolean(this.data.events[event].isOffCpu);
		const tick = this.data.timeline?.tick ?? 0;

		for (let moment = first, time = 0, period = 0; moment < last; moment++) {
			const head = numbers.next();

			this.stack[moment] = Math.floor(head / 4);
			this.time[moment] = time += numbers.next() * tick;

			const count = this.count[moment] = head & 2 ? numbers.next() : 1;
			const change = head & 1 ? numbers.next() : 0;

			this.period[moment] = period * count + (change % 2 ? -(change + 1) : change) / 2;
			period = Math.floor(this.period[moment] / count);
			this.span[0] = Math.min(this.span[0], isOffCpu ? time - this.period[moment] : time);
		}
		this.span[1] = Math.max(this.span[1], this.time[last - 1] + tick);
		this.tracks.push({ event, isOffCpu, state, waker, awaited, groups, side: which & 1, first, last });
	}

	/**
	 * The first moment of a track that is not earlier.
	 * @param {Track} track @param {number} time
	 */
	firstFrom({ first, last }, time) {
		while (first < last) {
			const middle = first + last >>> 1;

			if (this.time[middle] < time)
				first = middle + 1;
			else
				last = middle;
		}
		return first;
	}

	/** @param {number} stack */
	labelsOf(stack) {
		return this.frames.subarray(this.start[stack], this.start[stack + 1]);
	}

	/**
	 * Flags the functions whose name holds a text. Only if none does is it taken for a pattern,
	 * which throws if it is invalid. A text in double quotes is a whole name.
	 * @param {string} text
	 */
	findFunctions(text) {
		/** @param {(name: string) => boolean} test */
		const flag = (test) => Uint8Array.from(this.labels, ({ name, kind }) =>
			Number(this.data.kinds[kind].name !== "group" && test(name)));
		const lower = text.toLowerCase();

		if (/^".+"$/.test(text))
			return flag((name) => name === text.slice(1, -1));

		const literal = flag((name) => name.toLowerCase().includes(lower));

		if (literal.includes(1) || text.includes("()") || /^\[[^\]]*\]$/.test(text))
			return literal;

		const pattern = new RegExp(text, "i");

		return flag((name) => pattern.test(name));
	}

	/**
	 * Flags the stacks that hold a flagged label.
	 * @param {Uint8Array} labels
	 */
	findStacks(labels) {
		const { frames, start, shared } = this;
		const found = new Uint8Array(shared.length);

		for (let stack = 0, level = 0; stack < found.length; stack++) {
			const depth = start[stack + 1] - start[stack];

			level = Math.min(level, shared[stack]);
			while (level < depth && !labels[frames[start[stack] + level]])
				level++;
			found[stack] = Number(level < depth);
		}
		return found;
	}
}
