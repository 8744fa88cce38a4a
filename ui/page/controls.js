// The controls, the tooltip and the footer. Names reach the page only through textContent.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const samples = new Samples(data);
const graph = new Graph(byId("scroller"), byId("canvas"), paint);
const eventChoices = listEventChoices();
const state = { tree: null, focus: null, marked: null, side: AFTER, countsTime: false, matches: null };

function element(tag, className, ...content) {
	const made = document.createElement(tag);

	made.className = className;
	made.append(...content);
	return made;
}

function listEventChoices() {
	const sampled = new Set();

	for (let row = 0; row < samples.count; row++)
		sampled.add(samples.eventOf(row));

	const choices = data.events.map((event, index) => ({ ...event, events: [index] }))
		.filter((_, index) => sampled.has(index));
	const off = choices.find((choice) => choice.isOffCpu);
	const on = choices.find((choice) => choice.countsTime && !choice.isOffCpu);

	if (on && off)
		choices.push({ name: "on- and off-CPU", countsTime: true, events: [...on.events, ...off.events] });
	return choices;
}

function amount(period) {
	const units = state.countsTime ? ["ns", "µs", "ms", "s"] : ["events", "k events", "M events", "G events"];
	let unit = 0;

	for (; period >= 1000 && unit < units.length - 1; unit++)
		period /= 1000;
	return `${period.toFixed(!unit || period >= 100 ? 0 : period >= 10 ? 1 : 2)} ${units[unit]}`;
}

const percent = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(2) + "%";
const sampleCount = (count) => `${count.toLocaleString("en")} sample${count === 1 ? "" : "s"}`;
const weightOf = (node, side) => `${amount(node.period[side])} · ${sampleCount(node.samples[side])}`;

// The test of amount__exceeds_noise(): a count of samples varies by its square root.
function isNoise({ period, samples: counts }) {
	const variance = (side) => counts[side] ? period[side] ** 2 / counts[side] : 0;

	return Math.abs(period[AFTER] - period[BEFORE]) <=
		Math.max(data.noise.deviations * Math.sqrt(variance(AFTER) + variance(BEFORE)), data.noise.share * period[BEFORE]);
}

function changeOf(node) {
	const change = node.period[AFTER] - node.period[BEFORE];
	const sign = change < 0 ? "−" : "+";
	const share = node.period[BEFORE] ? sign + percent(Math.abs(change), node.period[BEFORE]) : "new";

	return `${sign}${amount(Math.abs(change))} (${share})${isNoise(node) ? ", within sampling noise" : ""}`;
}

function colorOfChange(node) {
	const { unchanged, grown, shrunk } = data.colors;
	const [after, before] = node.period;

	return isNoise(node) ? unchanged : blend(unchanged, after > before ? grown : shrunk,
		Math.sqrt(Math.abs(after - before) / Math.max(after, before)));
}

function paint(node) {
	const label = samples.labels[node.label];
	const matches = state.matches?.[node.label];
	const usual = data.hasBaseline ? colorOfChange(node) : label?.color ?? data.colors.unchanged;
	const faded = node.level < state.focus.level || state.matches;

	return {
		name: label?.name ?? "all",
		color: matches ? MATCH_COLOR : faded ? blend(usual, data.colors.unchanged, 0.6) : usual,
	};
}

function describe(node) {
	const { tree, focus, side } = state;
	const label = samples.labels[node.label];
	const isCode = node.level > (tree.grouping ? 1 : 0);
	const whole = tree.root.period[side];
	const origin = isCode ? [data.kinds[label.kind].name, label.object]
		: [label && data.groupings[tree.grouping].name];
	const facts = [["Total", `${percent(node.period[side], whole)} · ${weightOf(node, side)}`]];

	if (isCode && !tree.inverted)
		facts.push(["Self", `${percent(tree.selfOf(node, side), whole)} · ${amount(tree.selfOf(node, side))}`]);
	if (focus.level && node.level > focus.level)
		facts.push(["Of zoom", percent(node.period[side], focus.period[side])]);
	if (data.hasBaseline) {
		facts.push(side === AFTER ? ["Before", weightOf(node, BEFORE)] : ["After", weightOf(node, AFTER)]);
		facts.push(["Change", changeOf(node)]);
	}
	return [
		element("div", "name", label?.name ?? "all"),
		element("div", "origin", origin.filter(Boolean).join(" · ")),
		...facts.map(([key, value]) => element("div", "fact", element("span", "", key), " ", value)),
	];
}

// Outlines a box, or none, and shows its tooltip beside a point of the window.
function mark(box, x, y) {
	const tooltip = byId("tooltip");
	const node = box?.node;

	if (node !== state.marked) {
		state.marked = node;
		graph.canvas.style.cursor = node ? "pointer" : "";
		tooltip.replaceChildren(...(node ? describe(node) : []));
	}
	tooltip.hidden = byId("outline").hidden = !node;
	if (node) {
		const left = Math.max(0, Math.min(x + 14, innerWidth - tooltip.offsetWidth - 8));
		const fitsBelow = y + 18 + tooltip.offsetHeight < innerHeight;

		graph.cover(byId("outline"), box);
		tooltip.style.translate = `${left}px ${fitsBelow ? y + 18 : Math.max(0, y - 12 - tooltip.offsetHeight)}px`;
	}
}

function showMatches() {
	const { tree, focus, side, matches } = state;
	const share = (node) => percent(tree.matchedIn(node, side, matches), node.period[side]);

	byId("matched").textContent = !matches ? ""
		: `Matched ${share(tree.root)}` + (focus.level ? ` of all, ${share(focus)} of zoom` : "");
}

function search() {
	const text = byId("search").value.trim();

	state.matches = text ? samples.findLabels(text) : null;
	showMatches();
	graph.draw();
}

function zoom(node) {
	state.focus = node;
	byId("reset").disabled = !node.level;
	showMatches();
	graph.layOut(state.tree, node, state.side);
	graph.scrollTo(node.level);
	mark(null);
	graph.draw();
}

function showView() {
	const choice = eventChoices[byId("event").selectedIndex];

	state.countsTime = choice.countsTime;
	state.side = byId("side").selectedIndex;
	state.tree = new Tree(samples, {
		events: choice.events,
		grouping: Number(byId("grouping").value),
		inverted: byId("invert").getAttribute("aria-pressed") === "true",
	});

	const { root } = state.tree;

	byId("totals").textContent = !data.hasBaseline ? weightOf(root, AFTER)
		: `${amount(root.period[BEFORE])} before, ${amount(root.period[AFTER])} after: ${changeOf(root)}`;
	zoom(root);
}

function invert() {
	byId("invert").setAttribute("aria-pressed", !state.tree.inverted);
	showView();
}

// The box next to the marked one; an arrow towards the leaves picks the widest child.
function neighbourBox(key) {
	const node = state.marked;
	const boxes = graph.levels[node?.level] ?? [];
	const index = boxes.findIndex((box) => box.node === node);

	if (index < 0)
		return graph.levels[state.focus.level][0];
	if (key === "ArrowLeft" || key === "ArrowRight")
		return boxes[index + (key === "ArrowLeft" ? -1 : 1)];
	if ((key === "ArrowDown") !== graph.hanging)
		return graph.levels[node.level - 1]?.find((box) => box.node === node.parent);
	return graph.levels[node.level + 1]?.filter((box) => box.node.parent === node)
		.sort((a, b) => b.width - a.width)[0];
}

function step(key) {
	const box = neighbourBox(key);
	const { left, top } = graph.scroller.getBoundingClientRect();

	if (box) {
		graph.reveal(box.node.level);
		mark(box, left + box.x + box.width / 2, top + graph.topOf(box.node.level) + ROW_HEIGHT / 2);
	}
}

function onKey(event) {
	const inControl = event.target.matches("input, select");

	if (event.ctrlKey || event.metaKey || event.altKey)
		return;
	if (event.key === "Escape" && event.target === byId("search")) {
		event.target.value = "";
		graph.scroller.focus();
		search();
	} else if (event.key === "Escape") {
		zoom(state.tree.root);
	} else if (!inControl && event.key === "/") {
		byId("search").select();
	} else if (!inControl && event.key === "i") {
		invert();
	} else if (!inControl && event.key.startsWith("Arrow")) {
		graph.scroller.focus();
		step(event.key);
	} else if (event.key === "Enter" && state.marked && !event.target.matches("input, select, button")) {
		zoom(state.marked);
	} else {
		return;
	}
	event.preventDefault();
}

function boxUnder(event) {
	const { left, top } = graph.canvas.getBoundingClientRect();

	return graph.boxAt(event.clientX - left, event.clientY - top);
}

function fillLegend() {
	const { unchanged, grown, shrunk } = data.colors;
	const present = new Set(samples.labels.map((label) => label.kind));
	const keys = data.hasBaseline
		? [{ name: "more than before", color: grown }, { name: "less", color: shrunk },
			{ name: "within sampling noise", color: unchanged }]
		: data.kinds.filter((kind, index) => present.has(index) && kind.name !== "group");

	for (const { name, color } of keys) {
		const swatch = element("i", "");

		swatch.style.background = cssColor(color);
		byId("legend").append(element("span", "", swatch, name));
	}
}

function fillControls() {
	document.title = byId("title").textContent = data.title;
	byId("subtitle").textContent = data.subtitle;
	for (const { name, events } of eventChoices)
		byId("event").add(new Option(name, name, false, events.length === 1 && events[0] === data.view.event));
	data.groupings.forEach(({ name, offered }, index) => {
		if (offered)
			byId("grouping").add(new Option(name, index, false, index === data.view.grouping));
	});
	byId("side").parentElement.hidden = !data.hasBaseline;
	byId("invert").setAttribute("aria-pressed", Boolean(data.view.inverted));
}

function listen() {
	for (const id of ["event", "grouping", "side"])
		byId(id).addEventListener("change", showView);
	byId("invert").addEventListener("click", invert);
	byId("reset").addEventListener("click", () => zoom(state.tree.root));
	byId("search").addEventListener("input", search);
	graph.canvas.addEventListener("mousemove", (event) => mark(boxUnder(event), event.clientX, event.clientY));
	graph.canvas.addEventListener("mouseleave", () => mark(null));
	graph.canvas.addEventListener("click", (event) => boxUnder(event) && zoom(boxUnder(event).node));
	graph.scroller.addEventListener("scroll", () => graph.draw());
	document.addEventListener("keydown", onKey);
	new ResizeObserver(() => zoom(state.focus)).observe(graph.scroller);
}

fillControls();
fillLegend();
showView();
listen();
