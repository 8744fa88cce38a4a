// What is shown. It is kept in the address, so that it can be reloaded, gone back to and sent.
/* exported Address */

/**
 * @typedef {object} Zoom A box of one grouping and direction. In any other, it is a filter.
 * @property {number} grouping
 * @property {boolean} inverted
 * @property {number[]} path the labels from the root on
 * @property {number[]} band the first and the last of its children that are shown; or none for all
 *
 * @typedef {object} View
 * @property {string} event
 * @property {string} group
 * @property {string} width of a comparison's boxes
 * @property {boolean} inverted
 * @property {Zoom[]} zooms
 * @property {string} search
 * @property {string[]} focus
 * @property {string[]} ignore
 * @property {number[]} time what is selected, in nanoseconds from the origin; or none for all
 * @property {number[]} axis what the timeline spans, likewise
 * @property {string} fold
 * @property {number[]} strips the labels of those that are selected
 * @property {string} sort
 * @property {number} chosen the function whose callers and callees are listed, or -1
 */

/** @param {string} text */
const numbersIn = (text) => text.split("_").filter(Boolean).map(Number).filter(Number.isSafeInteger);

class Address {
	/**
	 * @param {View} usual what an address without a view stands for
	 * @param {Record<string, string[]>} choices what each list offers
	 * @param {Data} data
	 */
	constructor(usual, choices, data) {
		this.usual = usual;
		this.choices = choices;
		this.data = data;
	}

	/**
	 * What is malformed, or belongs to another page, is as usual.
	 * @returns {View}
	 */
	read() {
		const words = new URLSearchParams(location.hash.slice(1));
		/** @param {"event" | "group" | "width" | "fold" | "sort"} key */
		const choice = (key) => this.choices[key].find((name) => name === words.get(key)) ?? this.usual[key];
		/** @param {string | null | undefined} text */
		const labels = (text) => numbersIn(text ?? "").filter((label) => label in this.data.labels);
		/** @param {string} key */
		const range = (key) => {
			const [from, to] = numbersIn(words.get(key) ?? "");

			return from < to && this.data.timeline ? [from, to] : [];
		};

		return {
			event: choice("event"),
			group: choice("group"),
			width: choice("width"),
			inverted: words.has("inverted") ? words.get("inverted") === "true" : this.usual.inverted,
			zooms: words.getAll("zoom").map((text) => text.split(".")).map(([grouping, inverted, path, band]) =>
				({ grouping: Number(grouping), inverted: inverted === "1", path: labels(path), band: labels(band) }))
				.filter(({ grouping }) => grouping in this.data.groupings),
			search: words.get("search") ?? "",
			focus: words.getAll("focus"),
			ignore: words.getAll("ignore"),
			time: range("time"),
			axis: range("axis"),
			fold: choice("fold"),
			strips: labels(words.get("strips")),
			sort: choice("sort"),
			chosen: labels(words.get("chosen"))[0] ?? -1,
		};
	}

	/** @param {View} view @param {boolean} isStep whether Back comes to the view before it */
	write({ zooms, focus, ignore, ...rest }, isStep) {
		const words = new URLSearchParams();

		for (const [key, value] of Object.entries(rest)) {
			if (String(value) !== String(this.usual[/** @type {keyof View} */ (key)]))
				words.set(key, Array.isArray(value) ? value.join("_") : String(value));
		}
		for (const { grouping, inverted, path, band } of zooms)
			words.append("zoom", [grouping, Number(inverted), path.join("_"), band.join("_")].join("."));
		focus.forEach((text) => words.append("focus", text));
		ignore.forEach((text) => words.append("ignore", text));
		if (String(words) !== location.hash.slice(1))
			history[isStep ? "pushState" : "replaceState"](null, "", "#" + words);
	}
}
