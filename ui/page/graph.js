// Draws a tree on a canvas that is as large as the window, however tall the graph is.

const ROW_HEIGHT = 19;
const EDGE = 10;
const TEXT_INSET = 4;
const NARROWEST_BOX = 0.4;
const FONT = "11.5px ui-monospace, SFMono-Regular, Menlo, Consolas, monospace";
const TEXT_COLOR = "#1d2026";
const CROWD_COLOR = "#8a909c40";
const MATCH_COLOR = 0xc084fc;

const cssColor = (color) => "#" + color.toString(16).padStart(6, "0");

function blend(from, to, share) {
	const channel = (shift) =>
		Math.round((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;

	return channel(16) | channel(8) | channel(0);
}

class Graph {
	// paint(node) gives a box its name and its colour.
	constructor(scroller, canvas, paint) {
		Object.assign(this, { scroller, canvas, paint });
		this.pen = canvas.getContext("2d");
		this.levels = []; // the boxes of each level, from left to right
		this.crowds = []; // the runs of boxes that are too narrow to be drawn one by one
	}

	// Makes 'focus' as wide as the canvas, with the widths of one side of a comparison.
	layOut(tree, focus, side) {
		const style = getComputedStyle(this.scroller);

		this.width = this.scroller.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
		this.height = this.scroller.clientHeight;
		this.hanging = tree.inverted;
		this.levels = [];
		this.crowds = [];
		for (let node = focus; node; node = node.parent)
			this.levels[node.level] = [{ node, x: 0, width: this.width }];

		const scale = this.width / focus.period[side];

		for (let boxes = this.levels.at(-1); ;) {
			boxes = boxes.flatMap((box) => this.boxesBelow(tree, box, side, scale));
			if (!boxes.length)
				break;
			this.levels.push(boxes);
		}
		this.extent = Math.max((this.levels.length + 1) * ROW_HEIGHT + 2 * EDGE, this.height);
		this.canvas.parentElement.style.height = this.extent + "px";
		this.canvas.style.width = this.width + "px";
		this.canvas.style.height = this.height + "px";
		this.canvas.width = this.width * devicePixelRatio;
		this.canvas.height = this.height * devicePixelRatio;
	}

	boxesBelow(tree, parent, side, scale) {
		const boxes = [];
		let x = parent.x;
		let crowdStart = x;
		const endCrowd = () => {
			if (x - crowdStart >= NARROWEST_BOX)
				this.crowds.push({ level: parent.node.level + 1, x: crowdStart, width: x - crowdStart });
		};

		for (const node of tree.childrenOf(parent.node)) {
			const width = node.period[side] * scale;

			if (width >= NARROWEST_BOX) {
				endCrowd();
				boxes.push({ node, x, width });
				crowdStart = x + width;
			}
			x += width;
		}
		endCrowd();
		return boxes;
	}

	// On the canvas.
	topOf(level) {
		const distance = EDGE + level * ROW_HEIGHT;

		return (this.hanging ? distance : this.extent - distance - ROW_HEIGHT) - this.scroller.scrollTop;
	}

	// Scrolls a level to the root's end of the window, with a few of its ancestors in view.
	scrollTo(level) {
		const distance = Math.max(0, level - 3) * ROW_HEIGHT;

		this.scroller.scrollTop = this.hanging ? distance : this.extent - this.height - distance;
	}

	reveal(level) {
		const top = this.topOf(level);

		this.scroller.scrollTop += Math.min(top - EDGE, 0) + Math.max(top + ROW_HEIGHT + EDGE - this.height, 0);
	}

	// Moves an element over a box.
	cover(element, { node, x, width }) {
		element.style.translate = `${x}px ${this.topOf(node.level) + this.scroller.scrollTop}px`;
		element.style.width = Math.max(width - 1, 1) + "px";
		element.style.height = ROW_HEIGHT - 1 + "px";
	}

	boxAt(x, y) {
		const offset = y + this.scroller.scrollTop;
		const level = Math.floor(((this.hanging ? offset : this.extent - offset) - EDGE) / ROW_HEIGHT);

		return this.levels[level]?.find((box) => x >= box.x && x < box.x + box.width);
	}

	draw() {
		const { pen } = this;

		pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
		pen.clearRect(0, 0, this.width, this.height);
		pen.font = FONT;
		pen.textBaseline = "middle";
		this.characterWidth = pen.measureText("m").width;
		pen.fillStyle = CROWD_COLOR;
		for (const { level, x, width } of this.crowds)
			pen.fillRect(x, this.topOf(level), width, ROW_HEIGHT - 1);
		this.levels.forEach((boxes, level) => {
			const top = this.topOf(level);

			if (top > -ROW_HEIGHT && top < this.height)
				boxes.forEach((box) => this.drawBox(box, top));
		});
	}

	drawBox({ node, x, width }, top) {
		const { pen } = this;
		const { name, color } = this.paint(node);
		const room = Math.floor((width - 2 * TEXT_INSET) / this.characterWidth);

		pen.fillStyle = cssColor(color);
		if (width < 6) {
			pen.fillRect(x, top, Math.max(width - 0.5, width * 0.8), ROW_HEIGHT - 1);
			return;
		}
		pen.beginPath();
		pen.roundRect(x, top, width - 1, ROW_HEIGHT - 1, 2.5);
		pen.fill();
		if (room >= 3) {
			pen.fillStyle = TEXT_COLOR;
			pen.fillText(name.length > room ? name.slice(0, room - 1) + "…" : name,
				x + TEXT_INSET, top + ROW_HEIGHT / 2, width - 2 * TEXT_INSET);
		}
	}
}
