// A strip for each thread, or for each process, user or container, over an axis of time.
/* exported Timeline */

const STRIP_HEIGHT = 20;
const AXIS_HEIGHT = 20;
const TICK_SPACING = 110;
const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500].flatMap((step) => [step * 1e3, step * 1e6])
	.concat([1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400, 604800]
		.map((step) => step * 1e9)).sort((a, b) => a - b);

/**
 * @typedef {object} Strip
 * @property {number} label
 * @property {Track[]} tracks
 * @property {number} busy the period of its samples
 * @property {number} waiting
 * @property {Float32Array[]} [bars] by state and pixel, as shares of its height, once they were needed
 */

class Timeline {
	/** @param {Profile} profile */
	constructor(profile) {
		this.profile = profile;
		this.scroller = byId("strips", HTMLElement);
		this.canvas = byId("strip-canvas", HTMLCanvasElement);
		/** @type {Strip[]} the busiest first */
		this.strips = [];
		/** @type {Uint8Array | null} */
		this.stacks = null;
		this.span = profile.span;
		this.left = this.width = 0; // of the part that shows time
	}

	/** @param {number} grouping @param {number[]} events shown beside any waits @param {Uint8Array | null} stacks */
	gather(grouping, events, stacks) {
		const { profile } = this;
		/** @type {Map<number, Strip>} */
		const strips = new Map();

		for (const track of profile.tracks.filter(({ event, isOffCpu }) => isOffCpu || events.includes(event))) {
			const label = track.groups[grouping];
			const strip = strips.get(label) ?? { label, tracks: [], busy: 0, waiting: 0 };
			let sum = 0;

			for (let moment = track.first; moment < track.last; moment++)
				sum += !stacks || stacks[profile.stack[moment]] ? profile.period[moment] : 0;
			strip[track.isOffCpu ? "waiting" : "busy"] += sum;
			strip.tracks.push(track);
			strips.set(label, strip);
		}
		this.stacks = stacks;
		this.strips = [...strips.values()].filter(({ busy, waiting }) => busy + waiting)
			.sort((a, b) => b.busy - a.busy || b.waiting - a.waiting);
		byId("strip-extent", HTMLElement).style.height = this.strips.length * STRIP_HEIGHT + "px";
	}

	/** @param {number[]} span */
	layOut(span) {
		const whole = byId("strip-extent", HTMLElement).clientWidth;
		const left = Math.round(Math.min(190, whole / 3.5));

		if (String(span) !== String(this.span) || whole - left !== this.width)
			this.strips.forEach((strip) => delete strip.bars);
		this.span = span;
		this.left = left;
		this.width = whole - left;
	}

	/** @param {number} time */
	xOf(time) {
		return (time - this.span[0]) / (this.span[1] - this.span[0]) * this.width;
	}

	/** @param {{clientX: number}} point */
	timeAt({ clientX }) {
		const share = (clientX - this.canvas.getBoundingClientRect().left - this.left) / this.width;

		return Math.round(this.span[0] + Math.min(Math.max(share, 0), 1) * (this.span[1] - this.span[0]));
	}

	/** @param {{clientY: number}} point @returns {Strip | undefined} */
	stripAt({ clientY }) {
		const y = clientY - this.canvas.getBoundingClientRect().top;

		return y < 0 ? undefined : this.strips[Math.floor((y + this.scroller.scrollTop) / STRIP_HEIGHT)];
	}

	/**
	 * The wait that covers most of the few pixels around a point.
	 * @param {Strip} strip @param {{clientX: number}} point
	 */
	waitAt(strip, { clientX }) {
		const { time, period, stack } = this.profile;
		const [from, to] = [-1.5, 1.5].map((step) => this.timeAt({ clientX: clientX + step }));
		let found = null;

		for (const track of strip.tracks.filter(({ isOffCpu }) => isOffCpu)) {
			for (let moment = this.profile.firstFrom(track, from); moment < track.last; moment++) {
				const overlap = Math.min(time[moment], to) - Math.max(time[moment] - period[moment], from);

				if (overlap > (found?.overlap ?? 0) && (!this.stacks || this.stacks[stack[moment]]))
					found = { track, moment, overlap };
			}
		}
		return found;
	}

	/**
	 * A full bar is the most threads that a strip had at once. An event that tells no time is counted.
	 * @param {Strip} strip
	 */
	measure(strip) {
		const { profile, width, stacks } = this;
		const scale = width / (this.span[1] - this.span[0]);
		const columns = profile.data.states.map(() => new Float32Array(width));

		for (const track of strip.tracks) {
			const { countsTime, interval } = profile.data.events[track.event];
			const column = columns[track.state];

			for (let moment = profile.firstFrom(track, this.span[0]); moment < track.last; moment++) {
				const end = (profile.time[moment] - this.span[0]) * scale;
				const length = (countsTime ? profile.period[moment] : profile.count[moment] * interval) * scale;
				// The samples that were merged into a moment may have been on several CPUs.
				const reach = track.isOffCpu ? length
					: Math.max(length / profile.count[moment], (profile.data.timeline?.tick ?? 0) * scale);

				if (stacks && !stacks[profile.stack[moment]])
					continue;
				if (!length && end < width)
					column[Math.floor(end)] += profile.period[moment];
				for (let x = Math.max(Math.floor(end - reach), 0); length && x < end && x < width; x++)
					column[x] += (Math.min(x + 1, end) - Math.max(x, end - reach)) * length / reach;
			}
		}

		const sums = columns[0].map((_, x) => columns.reduce((sum, column) => sum + column[x], 0));
		const thread = profile.data.groupings.findIndex(({ name }) => name === "thread");
		const threads = new Set(strip.tracks.map(({ groups }) => groups[thread])).size;
		const { countsTime, interval } = profile.data.events[strip.tracks[0].event];
		// A sample is drawn over the time before it, which may have been a wait's.
		const fullest = Math.min(Math.max(1, ...sums), countsTime || interval ? threads : Infinity);

		return columns.map((column) => column.map((value, x) => value / Math.max(fullest, sums[x])));
	}

	/** @param {CanvasRenderingContext2D} pen @param {Strip} strip @param {number} top */
	drawBars(pen, strip, top) {
		const columns = strip.bars ??= this.measure(strip);
		const filled = new Float32Array(this.width);

		columns.forEach((column, state) => {
			pen.fillStyle = cssColor(this.profile.data.states[state].color);
			for (let x = 0, end = 1; x < this.width; x = end++) {
				while (end < this.width && column[end] === column[x] && filled[end] === filled[x])
					end++;

				const height = column[x] && Math.max(column[x] * (STRIP_HEIGHT - 3), filled[x] ? 0 : 1);

				if (height)
					pen.fillRect(this.left + x, top + STRIP_HEIGHT - 1 - filled[x] - height, end - x, height);
				filled.fill(filled[x] + height, x, end);
			}
		});
	}

	/** @param {number[]} selected the labels of strips */
	draw(selected) {
		const { clientHeight, scrollTop } = this.scroller;
		const pen = readyPen(this.canvas, this.left + this.width, clientHeight);
		const style = getComputedStyle(this.scroller);
		const room = Math.floor((this.left - 2 * TEXT_INSET) / pen.measureText("m").width);
		const first = Math.floor(scrollTop / STRIP_HEIGHT);

		this.strips.slice(first, first + clientHeight / STRIP_HEIGHT + 2).forEach((strip, index) => {
			const { name } = this.profile.labels[strip.label];
			const top = (first + index) * STRIP_HEIGHT - scrollTop;
			const isSelected = selected.includes(strip.label);

			pen.globalAlpha = isSelected || !selected.length ? 1 : 0.35;
			pen.fillStyle = style.getPropertyValue("--panel");
			pen.fillRect(this.left, top + 2, this.width, STRIP_HEIGHT - 3);
			pen.fillStyle = style.getPropertyValue(isSelected ? "--accent" : "--text");
			pen.fillText(name.length > room ? name.slice(0, room >> 1) + "…" + name.slice((room >> 1) - room + 1) : name,
				0, top + STRIP_HEIGHT / 2 + 1);
			this.drawBars(pen, strip, top);
		});
		this.drawAxis(style.getPropertyValue("--faint"));
	}

	/** @param {string} color */
	drawAxis(color) {
		const pen = readyPen(byId("axis", HTMLCanvasElement), this.left + this.width, AXIS_HEIGHT);
		const [from, to] = this.span;
		const least = (to - from) * TICK_SPACING / this.width;
		const step = TICK_STEPS.find((each) => each >= least) ?? least;
		const decimals = Math.max(0, Math.ceil(9 - Math.log10(step) - 1e-9));
		const { origin = 0, isWallTime = 0 } = this.profile.data.timeline ?? {};
		const zero = isWallTime ? -((origin - new Date(origin * 1000).getTimezoneOffset() * 60) % 86400) * 1e9
			: this.profile.span[0];

		pen.fillStyle = color;
		for (let time = zero + Math.ceil((from - zero) / step) * step; time < to; time += step) {
			const text = !isWallTime ? ((time - zero) / 1e9).toFixed(decimals) + " s"
				: timeOfDay(origin * 1000 + time / 1e6).replace("T", " ")
					.slice(...(to - from > 86400e9 ? [5, 16] : [11, decimals ? 23 : 19]));

			pen.fillRect(this.left + this.xOf(time), 4, 1, AXIS_HEIGHT - 4);
			if (this.xOf(time) + pen.measureText(text).width + TEXT_INSET < this.width)
				pen.fillText(text, this.left + this.xOf(time) + TEXT_INSET, AXIS_HEIGHT / 2);
		}
	}

	/** @param {number[]} time */
	showSelection(time) {
		const shade = byId("selection", HTMLElement);
		const [from, to] = time.map((each) => Math.min(Math.max(this.xOf(each), 0), this.width));

		shade.hidden = !time.length;
		shade.style.left = this.left + from + "px";
		shade.style.width = to - from + "px";
	}

	/**
	 * As perf's --time takes it.
	 * @param {number[]} time
	 */
	spell(time) {
		const { origin = 0, isWallTime = 0 } = this.profile.data.timeline ?? {};

		return time.map((each) => isWallTime ? timeOfDay(origin * 1000 + each / 1e6) : (origin + each / 1e9).toFixed(6)).join();
	}
}
