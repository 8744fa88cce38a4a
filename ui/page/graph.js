// Draws a tree on a canvas that is as large as the window, however tall the graph is.
/* exported Graph */

const ROW_HEIGHT = 19;
const EDGE = 10;
const TEXT_INSET = 4;
const NARROWEST_BOX = 0.4;
const FULLEST_BAND = 300;
const NARROWEST_FULL_BAND = 8;
const TEXT_COLOR = "#1d2026";

/**
 * @typedef {object} Box One branch, or a band of those that are too narrow to be drawn one by one.
 * @property {Branch[]} branches
 * @property {boolean} isBand
 * @property {number} x
 * @property {number} width
 *
 * @typedef {object} Paint
 * @property {string} name
 * @property {string} color
 * @property {string} partColor of its right-hand part, ...
 * @property {number} part ... which is this share of it
 */

class Graph {
	/** @param {(box: Box) => Paint} paint */
	constructor(paint) {
		this.scroller = byId("scroller", HTMLElement);
		this.canvas = byId("canvas", HTMLCanvasElement);
		this.paint = paint;
		/** @type {Box[][]} each from left to right */
		this.levels = [];
		this.width = this.outerWidth = this.height = this.extent = 0;
		this.hanging = false;
	}

	/**
	 * Makes a branch, or a band of its children, as wide as the canvas.
	 * @param {Tree} tree @param {Branch} zoom @param {Branch[] | null} band @param {number} measure
	 */
	layOut(tree, zoom, band, measure) {
		const style = getComputedStyle(this.scroller);
		const fromRoot = this.hanging ? this.scroller.scrollTop : this.extent - this.height - this.scroller.scrollTop;

		this.outerWidth = this.scroller.clientWidth;
		this.width = this.outerWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
		this.height = this.scroller.clientHeight;
		this.hanging = tree.inverted;
		this.levels = [];
		for (let branch = /** @type {Branch | null} */ (zoom); branch; branch = branch.parent)
			this.levels[branch.level] = [{ branches: [branch], isBand: false, x: 0, width: this.width }];

		const scale = this.width / tree.weightOfAll(band ?? [zoom], measure);
		/** @param {Branch[]} branches @param {number} x */
		const place = (branches, x) => this.place(branches, x, (branch) => tree.weightOf(branch, measure) * scale);
		/** @param {Box} box */
		const placeChildren = ({ branches, isBand, x }) => isBand ? [] : place(tree.childrenOf(branches[0], measure), x);

		for (let boxes = place(band ?? tree.childrenOf(zoom, measure), 0); boxes.length; boxes = boxes.flatMap(placeChildren))
			this.levels.push(boxes);
		this.extent = Math.max((this.levels.length + 1) * ROW_HEIGHT + 2 * EDGE, this.height);
		byId("extent", HTMLElement).style.height = this.extent + "px";
		this.scrollBy(Math.max(fromRoot, 0));
	}

	/**
	 * A band is kept small enough for opening it to show most of its boxes.
	 * @param {Branch[]} branches @param {number} x @param {(branch: Branch) => number} widthOf
	 */
	place(branches, x, widthOf) {
		/** @type {Box[]} */
		const boxes = [];

		for (const branch of branches) {
			const width = widthOf(branch);
			const isBand = width < NARROWEST_BOX;
			const last = boxes.at(-1);

			if (isBand && last?.isBand && (last.branches.length < FULLEST_BAND || last.width < NARROWEST_FULL_BAND)) {
				last.branches.push(branch);
				last.width += width;
			} else {
				boxes.push({ branches: [branch], isBand, x, width });
			}
			x += width;
		}
		return boxes.filter((box) => box.width >= NARROWEST_BOX);
	}

	/**
	 * On the canvas.
	 * @param {number} level
	 */
	topOf(level) {
		const distance = EDGE + level * ROW_HEIGHT;

		return (this.hanging ? distance : this.extent - distance - ROW_HEIGHT) - this.scroller.scrollTop;
	}

	/** @param {number} distance from the root's end */
	scrollBy(distance) {
		this.scroller.scrollTop = this.hanging ? distance : this.extent - this.height - distance;
	}

	/**
	 * Scrolls a level to the root's end of the window, with a few of its ancestors in view.
	 * @param {number} level
	 */
	scrollTo(level) {
		this.scrollBy(Math.max(0, level - 3) * ROW_HEIGHT);
	}

	/** @param {number} level */
	reveal(level) {
		const top = this.topOf(level);

		this.scroller.scrollTop += Math.min(top - EDGE, 0) + Math.max(top + ROW_HEIGHT + EDGE - this.height, 0);
	}

	/** @param {HTMLElement} outline @param {Box} box */
	cover(outline, { branches, x, width }) {
		outline.style.translate = `${x}px ${this.topOf(branches[0].level) + this.scroller.scrollTop}px`;
		outline.style.width = Math.max(width - 1, 1) + "px";
		outline.style.height = ROW_HEIGHT - 1 + "px";
	}

	/** @param {{clientX: number, clientY: number}} point */
	boxAt({ clientX, clientY }) {
		const { left, top } = this.canvas.getBoundingClientRect();
		const offset = clientY - top + this.scroller.scrollTop;
		const level = Math.floor(((this.hanging ? offset : this.extent - offset) - EDGE) / ROW_HEIGHT);

		return this.levels[level]?.find((box) => clientX - left >= box.x && clientX - left < box.x + box.width);
	}

	draw() {
		const pen = readyPen(this.canvas, this.width, this.height);
		const characterWidth = pen.measureText("m").width;

		this.levels.forEach((boxes, level) => {
			const top = this.topOf(level);

			if (top > -ROW_HEIGHT && top < this.height)
				boxes.forEach((box) => this.drawBox(pen, box, top, characterWidth));
		});
	}

	/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} top @param {number} characterWidth */
	drawBox(pen, box, top, characterWidth) {
		const { name, color, partColor, part } = this.paint(box);
		const room = Math.floor((box.width - 2 * TEXT_INSET) / characterWidth);
		const width = box.width < 6 ? Math.max(box.width - 0.5, box.width * 0.8) : box.width - 1;
		/** @param {string} style @param {number} skipped */
		const fill = (style, skipped) => {
			pen.fillStyle = style;
			if (width < 6) {
				pen.fillRect(box.x + skipped, top, width - skipped, ROW_HEIGHT - 1);
			} else {
				pen.beginPath();
				// @ts-ignore: older type checkers do not know it
				pen.roundRect(box.x + skipped, top, width - skipped, ROW_HEIGHT - 1, skipped ? [0, 2.5, 2.5, 0] : 2.5);
				pen.fill();
			}
		};

		fill(color, 0);
		if (part)
			fill(partColor, width * (1 - part));
		if (room >= 3) {
			pen.fillStyle = TEXT_COLOR;
			pen.fillText(name.length > room ? name.slice(0, room - 1) + "…" : name,
				box.x + TEXT_INSET, top + ROW_HEIGHT / 2, box.width - 2 * TEXT_INSET);
		}
	}
}
