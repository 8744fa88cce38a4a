// Figures as text, and the making of elements. Names reach the page only as text nodes.
/* exported byId, element, button, swatch, fact, blend, amount, percent, plural, signed, timeOfDay, remember, readyPen */

/**
 * @template {HTMLElement} T
 * @param {string} id @param {new () => T} type
 */
function byId(id, type) {
	const found = document.getElementById(id);

	if (found instanceof type)
		return found;
	throw new TypeError(id);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} content */
function element(tag, className, ...content) {
	const made = document.createElement(tag);

	made.className = className;
	made.append(...content);
	return made;
}

/** @param {string} className @param {string} text @param {string} title @param {() => void} action */
function button(className, text, title, action) {
	const made = element("button", className, text);

	made.title = title;
	made.addEventListener("click", action);
	return made;
}

/** @param {number} color */
const cssColor = (color) => "#" + color.toString(16).padStart(6, "0");

/** @param {Shade} shade */
function swatch({ name, color }) {
	const mark = element("i", "");

	mark.style.background = cssColor(color);
	return element("span", "", mark, name);
}

/** @param {string} key @param {string} value */
const fact = (key, value) => element("div", "fact", element("span", "", key), " ", value);

/** @param {number} from @param {number} to @param {number} share */
function blend(from, to, share) {
	/** @param {number} shift */
	const channel = (shift) =>
		Math.round((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;

	return channel(16) | channel(8) | channel(0);
}

/** @param {number} period @param {boolean} isTime */
function amount(period, isTime = true) {
	const units = isTime ? ["ns", "µs", "ms", "s"] : ["events", "k events", "M events", "G events"];
	let unit = 0;

	for (; period >= 1000 && unit < units.length - 1; unit++)
		period /= 1000;
	return `${period.toFixed(!unit || period >= 100 ? 0 : period >= 10 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} part @param {number} whole */
const percent = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(2) + "%";

/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} change @param {boolean} isTime */
const signed = (change, isTime) => (change < 0 ? "−" : "+") + amount(Math.abs(change), isTime);

/**
 * In the viewer's zone, as in "2027-01-31T02:55:00.250".
 * @param {number} milliseconds since 1970
 */
const timeOfDay = (milliseconds) =>
	new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60000).toISOString().slice(0, -1);

/**
 * Calls 'make' again only when one of the values that it depends on has changed.
 * @template T
 * @param {() => unknown[]} dependencies @param {() => T} make
 */
function remember(dependencies, make) {
	/** @type {{keys: unknown[], value: T} | undefined} */
	let last;

	return () => {
		const keys = dependencies();

		if (!last || keys.some((key, index) => key !== last?.keys[index]))
			last = { keys, value: make() };
		return last.value;
	};
}

/**
 * Sizes and clears a canvas.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
function readyPen(canvas, width, height) {
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	canvas.style.width = width + "px";
	canvas.style.height = height + "px";
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "11.5px ui-monospace, SFMono-Regular, Menlo, Consolas, monospace";
	pen.textBaseline = "middle";
	return pen;
}
