// The functions with their self and total time, and the callers and callees of one.
/* exported sumFunctions, sumNeighbours, best */

/**
 * A stack counts once for each function in it. The stacks are sorted, so a function is open for as
 * long as they share the path to it.
 * @param {Profile} profile @param {Float64Array} byStack
 */
function sumFunctions({ labels, frames, start, shared }, byStack) {
	const self = new Float64Array(labels.length);
	const total = new Float64Array(labels.length);
	const opened = new Uint32Array(labels.length);

	for (let stack = 0, passed = 0; stack < shared.length; stack++) {
		const end = start[stack + 1];

		for (let at = start[stack] + shared[stack]; at < end; at++) {
			if (!opened[frames[at]]++)
				total[frames[at]] -= passed;
		}
		passed += byStack[stack];
		self[frames[end - 1]] += byStack[stack];
		for (let at = start[stack] + (stack + 1 < shared.length ? shared[stack + 1] : 0); at < end; at++) {
			if (!--opened[frames[at]])
				total[frames[at]] += passed;
		}
	}
	return { self, total };
}

/**
 * By label, the weight of the stacks in which that stands next to a function.
 * @param {Profile} profile @param {Float64Array} byStack @param {Uint8Array} stacks those that hold it
 * @param {number} label @param {number} step -1 for callers, and 1 for callees
 */
function sumNeighbours({ labels, frames, start }, byStack, stacks, label, step) {
	const sums = new Float64Array(labels.length);
	const counted = new Int32Array(labels.length).fill(-1);

	for (let stack = 0; stack < byStack.length; stack++) {
		const end = byStack[stack] && stacks[stack] ? start[stack + 1] - Math.max(step, 0) : 0;

		for (let at = start[stack] - Math.min(step, 0); at < end; at++) {
			if (frames[at] === label && counted[frames[at + step]] !== stack) {
				counted[frames[at + step]] = stack;
				sums[frames[at + step]] += byStack[stack];
			}
		}
	}
	return sums;
}

/**
 * The first so many of the labels that are wanted, in order.
 * @param {Profile} profile @param {number} most @param {(label: number) => unknown} isWanted
 * @param {(a: number, b: number) => number} compare
 */
function best({ labels }, most, isWanted, compare) {
	/** @type {number[]} */
	let kept = [];

	for (let label = 0, bar = -1; label < labels.length; label++) {
		if (isWanted(label) && (bar < 0 || compare(label, bar) < 0) && kept.push(label) === 2 * most) {
			kept = kept.sort(compare).slice(0, most);
			bar = kept[most - 1];
		}
	}
	return kept.sort(compare).slice(0, most);
}
