// Shows a view. Everything on the page follows from it, and is worked out again only as need be.
/* exported address, go, zoomInto, mark, pointAtStrip, sift */

const MATCH_COLOR = 0xc084fc;
const BAND_COLOR = 0xb4b9c2;
const TABLE_ROWS = 100;
const NEIGHBOUR_ROWS = 8;
const STACK_LINES = 14;

/** @type {Data} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
const profile = new Profile(data);
const graph = new Graph(paint);
const timeline = new Timeline(profile);
const eventChoices = listEventChoices();
const offered = data.groupings.filter((grouping) => grouping.offered).map(({ name }) => name);
const choices = {
	event: eventChoices.map(({ name }) => name),
	group: offered,
	width: data.hasBaseline ? ["both", "after", "before"] : ["after"],
	fold: ["thread", "process", "user", "container", "host"].filter((name) => offered.includes(name)),
	sort: ["self", "total", "name", ...data.hasBaseline ? ["change"] : []].flatMap((key) => [key, "-" + key]),
};
const address = new Address({
	event: ([...eventChoices].reverse().find(({ events }) => events.includes(data.view.event) && (data.view.sumsTime || events.length === 1))
		?? eventChoices[0]).name,
	group: data.groupings[data.view.grouping].name,
	width: choices.width[0],
	inverted: Boolean(data.view.inverted),
	zooms: [],
	search: "",
	focus: [],
	ignore: [],
	time: [],
	axis: [],
	fold: "thread",
	strips: [],
	sort: data.hasBaseline ? "change" : "self",
	chosen: -1,
}, choices, data);

let view = address.read();
/** @type {Box | undefined} */
let marked;

function listEventChoices() {
	const listed = data.events.map((event, index) => ({ ...event, events: [index] }))
		.filter((_, index) => profile.tracks.some(({ event }) => event === index));
	const off = listed.find(({ isOffCpu }) => isOffCpu);
	const on = listed.find(({ countsTime, interval, isOffCpu }) => (countsTime || interval) && !isOffCpu);

	return on && off ? [...listed, { ...off, name: "on- and off-CPU", events: [...on.events, ...off.events] }] : listed;
}

/** @param {string} name */
const groupingOf = (name) => data.groupings.findIndex((grouping) => grouping.name === name);
const chosenEvent = () => eventChoices[choices.event.indexOf(view.event)];
const isTime = () => Boolean(chosenEvent().countsTime);
const shownSide = () => view.width === "before" ? BEFORE : AFTER;
const widthMeasure = () => view.width === "both" ? LARGER : PERIOD + shownSide();
/** @param {Zoom} zoom */
const isOwnZoom = ({ grouping, inverted }) => grouping === groupingOf(view.group) && inverted === view.inverted;
const otherZooms = () => view.zooms.filter((zoom) => !isOwnZoom(zoom));
/** @param {Zoom} zoom */
const nameOfZoom = ({ path }) => profile.labels[path.at(-1) ?? -1]?.name ?? "all";

/** @param {string} text */
function find(text) {
	try {
		const labels = profile.findFunctions(text);

		return { labels, stacks: profile.findStacks(labels), isValid: true };
	} catch {
		return { labels: new Uint8Array(profile.labels.length), stacks: new Uint8Array(data.stackCount), isValid: false };
	}
}

const matches = remember(() => [view.search.trim()], () => view.search.trim() ? find(view.search.trim()) : null);
const chosenStacks = remember(() => [view.chosen], () =>
	profile.findStacks(Uint8Array.from(profile.labels, (_, label) => Number(label === view.chosen))));

const keptStacks = remember(() => [JSON.stringify([view.focus, view.ignore])], () => {
	const focused = view.focus.map((text) => find(text).stacks);
	const ignored = view.ignore.map((text) => find(text).stacks);

	return !focused.length && !ignored.length ? null : new Uint8Array(data.stackCount).map((_, stack) =>
		Number(focused.every((flags) => flags[stack]) && !ignored.some((flags) => flags[stack])));
});

/** @type {() => Sieve} */
const zoomSieve = remember(() => [JSON.stringify(otherZooms())], () => {
	const zooms = otherZooms().map((zoom) => ({ ...zoom, calls: zoom.path.slice(zoom.grouping ? 1 : 0) }));
	const { frames, start } = profile;

	return {
		hasTrack: ({ groups }) => zooms.every(({ grouping, path }) => !grouping || !path.length || groups[grouping] === path[0]),
		stacks: !zooms.length ? null : new Uint8Array(data.stackCount).map((_, stack) =>
			Number(zooms.every(({ inverted, calls }) => calls.length <= start[stack + 1] - start[stack] &&
				calls.every((label, level) => label === frames[inverted ? start[stack + 1] - 1 - level : start[stack] + level])))),
	};
});

const rows = remember(() => [view.group], () => new Rows(profile, groupingOf(view.group)));
const bareTree = remember(() => [rows(), view.inverted], () => new Tree(rows(), view.inverted));

// The measures of all that is selected, whatever the zoom.
const whole = remember(() => [bareTree(), view.event, String(view.time), String(view.strips), keptStacks(), zoomSieve()], () => {
	const { events } = chosenEvent();
	const strips = new Set(view.strips);
	const fold = groupingOf(view.fold);
	const measures = rows().weigh(view.time, events.length > 1, {
		hasTrack: ({ event, groups }) => events.includes(event) && (!strips.size || strips.has(groups[fold])),
		stacks: keptStacks(),
	}, zoomSieve());

	bareTree().addUp();
	return measures;
});

// As far along the zoom's path as the selection has samples.
const zoomed = remember(() => [whole(), view.width, JSON.stringify(view.zooms)], () => {
	const tree = bareTree();
	const path = view.zooms.find(isOwnZoom)?.path ?? [];
	const band = view.zooms.find(isOwnZoom)?.band ?? [];
	let branch = tree.root;

	for (const label of path) {
		const child = tree.childrenOf(branch, widthMeasure()).find((each) => each.label === label);

		if (!child)
			break;
		branch = child;
	}

	const children = band.length && branch.level === path.length ? tree.childrenOf(branch, widthMeasure()) : [];
	const [first, last] = band.map((label) => children.findIndex((child) => child.label === label));
	const members = first >= 0 && last >= first ? children.slice(first, last + 1) : null;

	return { tree, branch, band: members, branches: members ?? [branch], isZoomed: Boolean(branch.level || members) };
});

const functions = remember(() => [zoomed()], () => (data.hasBaseline ? [AFTER, BEFORE] : [AFTER]).map((side) => {
	const byStack = zoomed().tree.weighStacks(zoomed().branches, PERIOD + side);

	return { byStack, ...sumFunctions(profile, byStack) };
}));

const gatherStrips = remember(() => [view.fold, view.event, keptStacks()], () =>
	timeline.gather(groupingOf(view.fold), chosenEvent().events, keptStacks()));

/** @param {Branch[]} branches */
const measuresOf = (branches) => [PERIOD + AFTER, PERIOD + BEFORE, SAMPLES + AFTER, SAMPLES + BEFORE, OFF_CPU]
	.map((measure) => zoomed().tree.weightOfAll(branches, measure));

/** @param {number[]} measures @param {number} side */
const weightText = (measures, side) => `${amount(measures[PERIOD + side], isTime())} · ` +
	plural(measures[SAMPLES + side], chosenEvent().isOffCpu && chosenEvent().events.length === 1 ? "wait" : "sample");

/**
 * The test of amount__exceeds_noise(): a count of samples varies by its square root.
 * @param {number[]} measures
 */
function isNoise([after, before, samplesAfter, samplesBefore]) {
	const variance = (samplesAfter && after ** 2 / samplesAfter) + (samplesBefore && before ** 2 / samplesBefore);

	return Math.abs(after - before) <= Math.max(data.noise.deviations * Math.sqrt(variance), data.noise.share * before);
}

/** @param {number[]} measures */
function changeText(measures) {
	const [after, before] = measures;
	const share = before ? (after < before ? "−" : "+") + percent(Math.abs(after - before), before) : "new";

	return `${signed(after - before, isTime())} (${share})${isNoise(measures) ? ", within sampling noise" : ""}`;
}

/** @param {number[]} measures */
function colorOfChange(measures) {
	const { unchanged, grown, shrunk } = data.colors;
	const [after, before] = measures;

	return isNoise(measures) ? unchanged : blend(unchanged, after > before ? grown : shrunk,
		Math.sqrt(Math.abs(after - before) / Math.max(after, before)));
}

/** @param {Box} box */
function nameOf({ branches, isBand }) {
	if (isBand)
		return plural(branches.length, "narrow box").replace(/xs$/, "xes");
	return profile.labels[branches[0].label]?.name ?? (otherZooms().map(nameOfZoom).join(", ") || "all");
}

/** @type {(box: Box) => Paint} */
function paint(box) {
	const { tree, branch } = shown;
	const { label, level } = box.branches[0];
	const { unchanged, offCpu } = data.colors;
	const found = shown.matches;
	const name = nameOf(box);
	const weight = tree.weightOfAll(box.branches, shown.measure);
	/** @param {number} color */
	const faded = (color) => cssColor(level < branch.level || found ? blend(color, unchanged, 0.6) : color);

	if (box.isBand) {
		return { name, color: cssColor(BAND_COLOR), partColor: cssColor(MATCH_COLOR),
			part: found ? tree.matchedIn(box.branches, shown.measure, found.stacks) / weight : 0 };
	}
	if (found?.labels[label] || (label >= 0 && label === view.chosen))
		return { name, color: cssColor(MATCH_COLOR), partColor: "", part: 0 };
	if (data.hasBaseline)
		return { name, color: faded(colorOfChange(measuresOf(box.branches))), partColor: "", part: 0 };
	return { name, color: faded(profile.labels[label]?.color ?? unchanged), partColor: faded(offCpu),
		part: weight && tree.weightOf(box.branches[0], OFF_CPU) / weight };
}

/** @param {Box} box */
function describeBox(box) {
	const { tree, branch, branches, isZoomed } = zoomed();
	const [first] = box.branches;
	const label = box.isBand ? undefined : profile.labels[first.label];
	const side = shownSide();
	const measures = measuresOf(box.branches);
	const isCode = label && first.level > (tree.rows.grouping ? 1 : 0);
	const origin = box.isBand ? ["click to open them"] : isCode ? [data.kinds[label.kind].name, label.object] : [label && view.group];
	const facts = [fact("Total", `${percent(measures[side], whole()[side])} · ${weightText(measures, side)}`)];

	if (isCode && !view.inverted) {
		const self = measures[side] - tree.weightOfAll(tree.childrenOf(first, side), side);

		facts.push(fact("Self", `${percent(self, whole()[side])} · ${amount(self, isTime())}`));
	}
	if (chosenEvent().events.length > 1 && side === AFTER)
		facts.push(fact("On CPU", amount(measures[AFTER] - measures[OFF_CPU])), fact("Off CPU", amount(measures[OFF_CPU])));
	if (isZoomed && first.level > branch.level)
		facts.push(fact("Of zoom", percent(measures[side], tree.weightOfAll(branches, side))));
	if (data.hasBaseline)
		facts.push(fact(side === AFTER ? "Before" : "After", weightText(measures, 1 - side)), fact("Change", changeText(measures)));
	return [element("div", "name", nameOf(box)), element("div", "origin", origin.filter(Boolean).join(" · ")), ...facts];
}

/** @param {HTMLElement[]} content none hides it @param {{clientX: number, clientY: number}} point */
function showTooltip(content, { clientX, clientY }) {
	const tooltip = byId("tooltip", HTMLElement);

	tooltip.replaceChildren(...content);
	tooltip.hidden = !content.length;

	const left = Math.max(0, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8));
	const fitsBelow = clientY + 18 + tooltip.offsetHeight < innerHeight;

	tooltip.style.translate = `${left}px ${fitsBelow ? clientY + 18 : Math.max(0, clientY - 12 - tooltip.offsetHeight)}px`;
}

/**
 * Outlines a box, or none, and shows its figures beside a point.
 * @param {Box} [box]
 */
function mark(box, point = { clientX: 0, clientY: 0 }) {
	marked = box;
	graph.canvas.style.cursor = box ? "pointer" : "";
	byId("outline", HTMLElement).hidden = !box;
	if (box)
		graph.cover(byId("outline", HTMLElement), box);
	showTooltip(box ? describeBox(box) : [], point);
}

/** @param {Track} track @param {number} moment */
function describeWait({ state, awaited, waker, groups }, moment) {
	const count = profile.count[moment];
	const calls = [...profile.labelsOf(profile.stack[moment])].reverse().map((label) => profile.labels[label]);
	// The kernel's frames are much the same for every wait.
	const own = Math.max(calls.findIndex(({ kind }) => data.kinds[kind].name !== "kernel"), 0);
	const names = calls.slice(own).map(({ name }) => name);

	return [
		element("div", "name", `${data.states[state].name} ${awaited}`.trim()),
		element("div", "origin", profile.labels[groups[groupingOf("thread")]].name),
		fact("Length", amount(profile.period[moment]) + (count > 1 ? ` in ${plural(count, "wait")}` : "")),
		...waker ? [fact("Woken by", waker)] : [],
		element("div", "stack", [...names.slice(0, STACK_LINES), ...names.length > STACK_LINES ? ["…"] : []].join("\n")),
	];
}

/** @param {{clientX: number, clientY: number}} point */
function pointAtStrip(point) {
	const strip = timeline.stripAt(point);
	const wait = strip && timeline.waitAt(strip, point);
	const on = data.events[strip?.tracks.find(({ isOffCpu }) => !isOffCpu)?.event ?? -1];

	showTooltip(wait ? describeWait(wait.track, wait.moment) : !strip ? [] : [
		element("div", "name", profile.labels[strip.label].name),
		element("div", "origin", view.fold),
		...on ? [fact("Busy", amount(strip.busy, Boolean(on.countsTime)))] : [],
		...strip.waiting ? [fact("Waiting", amount(strip.waiting))] : [],
	], point);
}

/** @param {number} label @param {string[]} figures */
function tableRow(label, figures) {
	const { name, object, kind } = profile.labels[label];
	const shown = data.kinds[kind].name === "inlined" ? `${name} (inlined)` : name;
	const row = element("tr", label === view.chosen ? "chosen" : "", ...figures.map((text) => element("td", "", text)),
		element("td", "", button("link", shown, `${name} in ${object}`, () => go({ chosen: label === view.chosen ? -1 : label }))));

	row.dataset.label = String(label);
	return row;
}

function showTable() {
	const { self, total } = functions()[shownSide()];
	const [after, before = after] = functions();
	const all = whole()[shownSide()];
	const key = view.sort.replace("-", "");
	/** @param {number} label */
	const change = (label) => after.total[label] - before.total[label];
	/** @type {Record<string, (a: number, b: number) => number>} */
	const orders = {
		self: (a, b) => self[b] - self[a] || total[b] - total[a],
		total: (a, b) => total[b] - total[a] || self[a] - self[b],
		change: (a, b) => Math.abs(change(b)) - Math.abs(change(a)),
		name: (a, b) => Number(profile.labels[a].name > profile.labels[b].name) - Number(profile.labels[a].name < profile.labels[b].name),
	};
	const found = matches();
	const labels = best(profile, TABLE_ROWS, (label) => after.total[label] + before.total[label] && (!found || found.labels[label]),
		view.sort === key ? orders[key] : (a, b) => orders[key](b, a));

	byId("functions", HTMLElement).replaceChildren(...labels.map((label) => tableRow(label,
		[percent(self[label], all), percent(total[label], all), ...data.hasBaseline ? [signed(change(label), isTime())] : []])));
	for (const heading of document.querySelectorAll("th")) {
		heading.ariaSort = heading.dataset.sort !== key ? "none" : (view.sort === key) === (key === "name") ? "ascending" : "descending";
	}
}

function showNeighbours() {
	const details = byId("details", HTMLElement);
	const { byStack, self, total } = functions()[shownSide()];
	/** @param {string} title @param {number} step */
	const list = (title, step) => {
		const sums = sumNeighbours(profile, byStack, chosenStacks(), view.chosen, step);
		const labels = best(profile, NEIGHBOUR_ROWS, (label) => sums[label], (a, b) => sums[b] - sums[a]);

		return element("table", title.toLowerCase(), element("caption", "", labels.length ? title : `No ${title.toLowerCase()}`),
			...labels.map((label) => tableRow(label, [percent(sums[label], total[view.chosen]), amount(sums[label], isTime())])));
	};

	details.hidden = view.chosen < 0;
	details.replaceChildren(...details.hidden ? [] : [
		element("div", "name", profile.labels[view.chosen].name),
		element("div", "origin", `${amount(total[view.chosen], isTime())}, of which ${amount(self[view.chosen], isTime())} itself `,
			button("", "Focus", "Keep the stacks through it (f)", () => sift("focus", view.chosen)), " ",
			button("", "Ignore", "Drop the stacks through it (x)", () => sift("ignore", view.chosen))),
		list("Callers", -1),
		list("Callees", 1),
	]);
}

function showFilters() {
	/** @param {string} text @param {Partial<View>} without */
	const chip = (text, without) => element("span", "chip", text, button("link", "✕", "Remove", () => go(without)));

	byId("filters", HTMLElement).replaceChildren(
		...view.time.length ? [chip(`${amount(view.time[1] - view.time[0])}: --time ${timeline.spell(view.time)}`, { time: [] })] : [],
		...view.strips.length ? [chip(view.strips.length > 2 ? plural(view.strips.length, "strip")
			: view.strips.map((label) => profile.labels[label].name).join(", "), { strips: [] })] : [],
		...view.focus.map((text) => chip(`focus ${text}`, { focus: view.focus.filter((each) => each !== text) })),
		...view.ignore.map((text) => chip(`ignore ${text}`, { ignore: view.ignore.filter((each) => each !== text) })),
		...otherZooms().map((zoom) => chip(`zoom ${nameOfZoom(zoom)}`, { zooms: view.zooms.filter((each) => each !== zoom) })));
}

function showControls() {
	for (const key of /** @type {const} */ (["event", "group", "width", "fold"]))
		byId(key, HTMLSelectElement).value = view[key];
	if (byId("search", HTMLInputElement).value !== view.search)
		byId("search", HTMLInputElement).value = view.search;
	byId("invert", HTMLElement).ariaPressed = String(view.inverted);
	byId("reset", HTMLButtonElement).disabled = !view.zooms.length;
	byId("magnify", HTMLButtonElement).disabled = !view.time.length || String(view.time) === String(view.axis);
	byId("all-time", HTMLButtonElement).disabled = !view.axis.length;
}

function showFooter() {
	const { tree, branches, isZoomed } = zoomed();
	const found = matches();
	const side = shownSide();
	/** @param {Branch[]} within @param {number} all */
	const share = (within, all) => percent(found ? tree.matchedIn(within, side, found.stacks) : 0, all);

	byId("matched", HTMLElement).textContent = !found ? "" : !found.isValid ? "No name holds that, and it is not a valid pattern"
		: `Matched ${share([tree.root], whole()[side])}` + (isZoomed ? ` of all, ${share(branches, tree.weightOfAll(branches, side))} of zoom` : "");
	byId("totals", HTMLElement).textContent = !data.hasBaseline ? weightText(whole(), AFTER)
		: `${amount(whole()[BEFORE], isTime())} before, ${amount(whole()[AFTER], isTime())} after: ${changeText(whole())}`;
}

// What paint() needs for each of thousands of boxes.
let shown = { ...zoomed(), measure: widthMeasure(), matches: matches() };

const scrollToZoom = remember(() => [shown.branch], () => graph.scrollTo(shown.branch.level));
const drawStrips = remember(() => [timeline.strips, String(timeline.span), timeline.width, String(view.strips),
	getComputedStyle(document.body).color, devicePixelRatio], () => timeline.draw(view.strips));

function showFunctions() {
	showTable();
	showNeighbours();
}

// All but the table, which waits for a drag to pause.
function showPictures() {
	shown = { ...zoomed(), measure: widthMeasure(), matches: matches() };
	showControls();
	showFilters();
	showFooter();
	if (data.timeline) {
		gatherStrips();
		timeline.layOut(view.axis.length ? view.axis : profile.span);
		timeline.showSelection(view.time);
		drawStrips();
	}
	graph.layOut(shown.tree, shown.branch, shown.band, shown.measure);
	scrollToZoom();
	graph.draw();
	mark();
}

function show() {
	showPictures();
	showFunctions();
}

/** @param {Partial<View>} change @param {boolean} isStep see Address.write() */
function go(change, isStep = true) {
	view = { ...view, ...change };
	address.write(view, isStep);
	show();
}

/** @param {Box} box */
function zoomInto({ branches, isBand }) {
	const band = isBand ? [branches[0].label, branches[branches.length - 1].label] : [];
	const path = [];

	for (let branch = isBand ? branches[0].parent : branches[0]; branch?.parent; branch = branch.parent)
		path.unshift(branch.label);
	go({ zooms: [...otherZooms(), ...path.length || isBand
		? [{ grouping: groupingOf(view.group), inverted: view.inverted, path, band }] : []] });
}

/**
 * Focuses on a function or ignores it: the one given, or that is marked, searched for or chosen.
 * @param {"focus" | "ignore"} key
 */
function sift(key, label = marked && !marked.isBand ? marked.branches[0].label : matches() ? -1 : view.chosen) {
	const isFunction = label >= 0 && data.kinds[profile.labels[label].kind].name !== "group";
	const text = isFunction ? `"${profile.labels[label].name}"` : matches()?.isValid ? view.search.trim() : "";

	if (text && !view[key].includes(text))
		go({ [key]: [...view[key], text], search: isFunction ? view.search : "", chosen: key === "ignore" ? -1 : view.chosen });
}
