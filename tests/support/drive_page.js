// Appended to a flame graph's page, with a scenario after it. It acts through the mouse and the
// keyboard and reads what a user would read; say() collects the lines that the test compares.

const said = [];
const say = (...words) => said.push(words.join(" ").replace(/\s+/g, " ").trim());
const text = (id) => [...document.getElementById(id).childNodes].map((node) => node.textContent).join(" | ");

addEventListener("error", (event) => say("error:", event.message));
addEventListener("securitypolicyviolation", (event) => say("fetched:", event.blockedURI));

// The middle of a row, counted from the root, at a share of the width.
function pointAt(level, share) {
	const { left, top, bottom, width } = document.getElementById("canvas").getBoundingClientRect();
	const distance = 10 + 19 * (level + 0.5);
	const hanging = document.getElementById("invert").getAttribute("aria-pressed") === "true";

	return { clientX: left + share * width, clientY: hanging ? top + distance : bottom - distance };
}

const mouse = (type, level, share) =>
	document.getElementById("canvas").dispatchEvent(new MouseEvent(type, pointAt(level, share)));
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const tooltip = () => document.getElementById("tooltip").hidden ? "nothing" : text("tooltip");

function hover(level, share) {
	mouse("mousemove", level, share);
	return tooltip();
}

// The strongest channel of what is drawn there, just below any text.
function hue(level, share) {
	const canvas = document.getElementById("canvas");
	const { left, top } = canvas.getBoundingClientRect();
	const { clientX, clientY } = pointAt(level, share);
	const [red, green, blue] = canvas.getContext("2d").getImageData(clientX - left, clientY - top + 6, 1, 1).data;

	if (Math.max(red, green, blue) - Math.min(red, green, blue) < 30)
		return "grey";
	return red > green && red > blue ? "red" : green > blue ? "green" : "blue";
}

function type(query) {
	document.getElementById("search").value = query;
	document.getElementById("search").dispatchEvent(new Event("input"));
	return text("matched");
}

function choose(id, name) {
	const list = document.getElementById(id);

	list.selectedIndex = [...list.options].findIndex((option) => option.text === name);
	list.dispatchEvent(new Event("change"));
}

function play(scenario) {
	try {
		scenario();
	} catch (error) {
		say("error:", error.message);
	}
	document.body.textContent = `\nBEGIN\n${said.join("\n")}\nEND\n`;
}
