// What the keys, the mouse and a finger do.

const SHORTEST_DRAG = 4;
const DRAG_PAUSE_MS = 150;

/** @type {PointerEvent | undefined} where the mouse is, while it is over the graph */
let hovering;
/** @type {{start: PointerEvent, before: View, isSelecting: boolean} | undefined} */
let drag;
let pause = 0;
let usesPointer = false;

/**
 * The box next to the marked one; an arrow towards the leaves picks the widest child.
 * @param {string} key
 */
function neighbourBox(key) {
	const branch = marked?.branches[0];
	const boxes = graph.levels[branch?.level ?? -1] ?? [];
	const index = boxes.findIndex((box) => box === marked);

	if (!branch || index < 0)
		return graph.levels[shown.branch.level][0];
	if (key === "ArrowLeft" || key === "ArrowRight")
		return boxes[index + (key === "ArrowLeft" ? -1 : 1)];
	if ((key === "ArrowDown") !== graph.hanging)
		return graph.levels[branch.level - 1]?.find((box) => box.branches[0] === branch.parent);
	return graph.levels[branch.level + 1]?.filter((box) => box.branches[0].parent === branch)
		.sort((a, b) => b.width - a.width)[0];
}

/** @param {Box} box */
function markInPlace(box) {
	const { left, top } = graph.canvas.getBoundingClientRect();
	const y = graph.topOf(box.branches[0].level) + ROW_HEIGHT / 2;

	mark(y < 0 || y > graph.height ? undefined : box, { clientX: left + box.x + box.width / 2, clientY: top + y });
}

/** @param {string} key */
function step(key) {
	const box = neighbourBox(key);

	hovering = undefined;
	graph.scroller.focus();
	if (box) {
		graph.reveal(box.branches[0].level);
		markInPlace(box);
	}
}

// Undoes one thing at a time, the narrowest first.
function stepBack() {
	if (view.zooms.length)
		go({ zooms: [] });
	else if (view.time.length || view.strips.length)
		go({ time: [], strips: [] });
	else
		go({ focus: [], ignore: [], axis: [], chosen: -1 });
}

/** @param {KeyboardEvent} event */
function actionOf({ key, target }) {
	if (target instanceof HTMLInputElement) {
		return key === "Escape" || key === "Enter" ? () => {
			graph.scroller.focus();
			go({ search: key === "Enter" ? view.search : "" });
		} : undefined;
	}
	if (key === "Enter")
		return marked && !(target instanceof HTMLButtonElement) ? () => marked && zoomInto(marked) : undefined;
	// These two choose within a list.
	if (target instanceof HTMLSelectElement && (key === "ArrowUp" || key === "ArrowDown"))
		return undefined;
	return key.startsWith("Arrow") ? () => step(key) : new Map([
		["Escape", stepBack],
		["/", () => byId("search", HTMLInputElement).select()],
		["i", () => go({ inverted: !view.inverted })],
		["f", () => sift("focus")],
		["x", () => sift("ignore")],
		["z", () => go({ axis: String(view.axis) === String(view.time) ? [] : view.time })],
	]).get(key);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
	const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionOf(event);

	usesPointer = false;
	if (action) {
		action();
		event.preventDefault();
	}
}

function listenToGraph() {
	const { canvas, scroller } = graph;
	let isTouch = false;

	canvas.addEventListener("pointerdown", (event) => isTouch = event.pointerType === "touch");
	canvas.addEventListener("pointermove", (event) => {
		if (event.pointerType !== "touch")
			mark(graph.boxAt(hovering = event), event);
	});
	canvas.addEventListener("pointerleave", (event) => {
		hovering = undefined;
		if (event.pointerType !== "touch")
			mark();
	});
	// A first tap gives the figures. The second click of two would hit what the first has moved there.
	canvas.addEventListener("click", (event) => {
		const box = graph.boxAt(event);

		if (isTouch && box !== marked)
			mark(box, event);
		else if (box && (isTouch || event.detail < 2))
			zoomInto(box);
	});
	scroller.addEventListener("scroll", () => {
		graph.draw();
		if (hovering)
			mark(graph.boxAt(hovering), hovering);
		else if (marked)
			markInPlace(marked);
	});
}

/** @param {PointerEvent} event */
function selectStrip(event) {
	const label = timeline.stripAt(event)?.label;
	const others = view.strips.filter((each) => each !== label);
	const wasSelected = others.length < view.strips.length;

	if (label === undefined)
		go({ time: [] });
	else if (event.ctrlKey || event.metaKey || event.shiftKey || event.pointerType === "touch")
		go({ strips: wasSelected ? others : [...others, label] });
	else
		go({ strips: wasSelected && !others.length ? [] : [label] });
	pointAtStrip(event);
}

/** @param {PointerEvent} event */
function followDrag(event) {
	if (!drag) {
		pointAtStrip(event);
		return;
	}

	const time = [timeline.timeAt(drag.start), timeline.timeAt(event)].sort((a, b) => a - b);

	drag.isSelecting ||= Math.abs(event.clientX - drag.start.clientX) >= SHORTEST_DRAG;
	if (drag.isSelecting && time[0] < time[1] && String(time) !== String(view.time)) {
		view = { ...view, time };
		showPictures();
		clearTimeout(pause);
		pause = setTimeout(showFunctions, DRAG_PAUSE_MS);
	}
}

function listenToTimeline() {
	const area = byId("time-area", HTMLElement);

	area.addEventListener("pointerdown", (event) => {
		if (event.button || !(event.target instanceof HTMLCanvasElement))
			return;
		drag = { start: event, before: view, isSelecting: false };
		event.target.setPointerCapture(event.pointerId);
	});
	area.addEventListener("pointermove", followDrag);
	area.addEventListener("pointerup", (event) => {
		clearTimeout(pause);
		if (drag?.isSelecting)
			go({});
		else if (drag)
			selectStrip(event);
		drag = undefined;
	});
	area.addEventListener("pointercancel", () => {
		go(drag?.before ?? {});
		drag = undefined;
	});
	area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || mark());
	timeline.scroller.addEventListener("scroll", () => {
		timeline.draw(view.strips);
		mark();
	});
	byId("magnify", HTMLElement).addEventListener("click", () => go({ axis: view.time }));
	byId("all-time", HTMLElement).addEventListener("click", () => go({ axis: [] }));
}

function listenToControls() {
	const search = byId("search", HTMLInputElement);

	for (const key of /** @type {const} */ (["event", "group", "width", "fold"])) {
		const list = byId(key, HTMLSelectElement);

		list.append(...choices[key].map((name) => new Option(name)));
		list.addEventListener("change", () => {
			go({ [key]: list.value, strips: key === "fold" ? [] : view.strips });
			if (usesPointer)
				graph.scroller.focus();
		});
	}
	for (const heading of document.querySelectorAll("th")) {
		const key = heading.dataset.sort ?? "";

		heading.hidden = !choices.sort.includes(key);
		heading.addEventListener("click", () => go({ sort: view.sort === key ? "-" + key : key }));
	}
	search.addEventListener("input", () => go({ search: search.value }, !view.search));
	byId("invert", HTMLElement).addEventListener("click", () => go({ inverted: !view.inverted }));
	byId("reset", HTMLElement).addEventListener("click", () => go({ zooms: [] }));
	document.addEventListener("keydown", onKey);
	document.addEventListener("pointerdown", () => usesPointer = true);
}

function fillLegends() {
	const { unchanged, grown, shrunk, offCpu } = data.colors;
	const kinds = new Set(profile.labels.map(({ kind }) => kind));
	const states = new Set(profile.tracks.map(({ state }) => state));
	const hasWaits = profile.tracks.some(({ isOffCpu }) => isOffCpu);
	const keys = data.hasBaseline
		? [{ name: "more than before", color: grown }, { name: "less", color: shrunk },
			{ name: "within sampling noise", color: unchanged }]
		: [...data.kinds.filter(({ name }, kind) => kinds.has(kind) && name !== "group"),
			...hasWaits ? [{ name: "off CPU", color: offCpu }] : []];

	byId("legend", HTMLElement).append(...keys.map(swatch));
	byId("states", HTMLElement).append(...data.states.filter((_, state) => hasWaits && states.has(state)).map(swatch));
}

function start() {
	const showAddress = () => {
		view = address.read();
		show();
	};

	document.title = byId("title", HTMLElement).textContent = data.title;
	byId("subtitle", HTMLElement).textContent = data.subtitle;
	byId("width-label", HTMLElement).hidden = !data.hasBaseline;
	byId("timeline", HTMLElement).hidden = !data.timeline;
	fillLegends();
	listenToControls();
	listenToGraph();
	listenToTimeline();
	addEventListener("popstate", showAddress);
	addEventListener("pageshow", showControls);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
	show();
	new ResizeObserver(() => graph.height === graph.scroller.clientHeight && graph.outerWidth === graph.scroller.clientWidth
		|| requestAnimationFrame(show)).observe(graph.scroller);
}

start();
