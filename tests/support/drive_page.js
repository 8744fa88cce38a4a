// drive_page.js PAGE <SCENARIO: opens the page in Chromium, and runs the scenario as the body of an
// async function, with the functions of 'actions'. Those use the browser's own mouse, keys and
// history, and read what a user would read.
"use strict";

const { spawn } = require("child_process");
const fs = require("fs");
const path = require("path");

const FLAGS = ["--headless", "--disable-gpu", "--no-first-run", "--disable-sync", "--disable-background-networking",
	"--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--remote-debugging-pipe"];
const KEY_CODES = { Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

const home = fs.mkdtempSync(path.resolve("browser."));
const browser = spawn("chromium", [...FLAGS, `--user-data-dir=${home}`, ...process.getuid() ? [] : ["--no-sandbox"], "about:blank"],
	{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
const waiting = new Map();
let sent = 0;
let unread = "";
let sessionId;

const say = (...words) => console.log(words.join(" ").replace(/\s+/g, " ").trim());
const expect = (key) => new Promise((resolve) => waiting.set(key, resolve));

browser.stdio[4].setEncoding("utf8").on("data", (text) => {
	const messages = (unread + text).split("\0");

	unread = messages.pop();
	for (const message of messages.map((each) => JSON.parse(each))) {
		if (message.method === "Runtime.exceptionThrown")
			say("error:", message.params.exceptionDetails.exception.description);
		if (message.method === "Network.requestWillBeSent" && !message.params.request.url.startsWith("file:"))
			say("fetched:", message.params.request.url);
		(waiting.get(message.id || message.method) || Boolean)(message);
	}
});

async function send(method, params = {}) {
	const answer = expect(++sent);

	browser.stdio[3].write(JSON.stringify({ id: sent, method, params, sessionId }) + "\0");

	const { result, error } = await answer;

	if (error)
		throw new Error(`${method}: ${error.message}`);
	return result;
}

async function inPage(expression) {
	const { result, exceptionDetails } = await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });

	if (exceptionDetails)
		throw new Error(exceptionDetails.exception.description);
	return result.value;
}

const settle = () => inPage("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
const query = (selector) => `document.querySelector(${JSON.stringify(selector)})`;
const text = (selector) => inPage(`[...${query(selector)}.childNodes].map((node) => node.textContent).join(" | ")`);
const tooltip = async () => await inPage(`${query("#tooltip")}.hidden`) ? "nothing" : text("#tooltip");
const boundsOf = (selector) => inPage(`${query(selector)}.getBoundingClientRect().toJSON()`);

async function act(method, params) {
	await send(method, params);
	await settle();
}

async function navigate(method, params, event = "Page.loadEventFired") {
	await Promise.all([expect(event), send(method, params)]);
	await settle();
}

// Places are promises of points. This is the middle of a row, counted from the root, at a share of the width.
async function box(level, share) {
	const { left, top, bottom, width } = await boundsOf("#canvas");
	const distance = 10 + 19 * (level + 0.5);
	const hanging = await inPage(`${query("#invert")}.ariaPressed`) === "true";

	return { x: left + share * width, y: hanging ? top + distance : bottom - distance };
}

async function strip(index, share) {
	const { left, top, width } = await boundsOf("#strip-canvas");
	const names = Math.round(Math.min(190, width / 3.5));

	return { x: left + names + share * (width - names), y: top + 20 * (index + 0.7) };
}

async function control(selector) {
	const { left, top, width, height } = await boundsOf(selector);

	return { x: left + width / 2, y: top + height / 2 };
}

const mouse = async (type, place, more = {}) => act("Input.dispatchMouseEvent", { type, ...await place, ...more });

async function click(place, { times = 1, modifiers = 0 } = {}) {
	await mouse("mouseMoved", place);
	for (let clickCount = 1; clickCount <= times; clickCount++) {
		await mouse("mousePressed", place, { button: "left", clickCount, modifiers });
		await mouse("mouseReleased", place, { button: "left", clickCount, modifiers });
	}
}

async function press(...keys) {
	for (const key of keys) {
		await send("Input.dispatchKeyEvent", { type: "keyDown", key, windowsVirtualKeyCode: KEY_CODES[key] });
		await act("Input.dispatchKeyEvent", { type: "keyUp", key });
	}
}

// The colour on the screen, as red, green and blue.
async function pixel(place) {
	const { data } = await send("Page.captureScreenshot", { clip: { ...await place, width: 1, height: 1, scale: 1 } });

	return inPage(`createImageBitmap(new Blob([Uint8Array.from(atob("${data}"), (byte) => byte.charCodeAt(0))])).then((image) => {
		const pen = new OffscreenCanvas(1, 1).getContext("2d");

		pen.drawImage(image, 0, 0);
		return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
	})`);
}

const actions = {
	say, inPage, text, tooltip, box, strip, control, boundsOf, mouse, click, press, pixel,
	value: (selector) => inPage(`${query(selector)}.value`),
	rows: (selector) => inPage(`[...${query(selector)}.querySelectorAll("tr")]
		.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")).join(" | ")`),
	async hover(place) {
		await mouse("mouseMoved", place);
		return tooltip();
	},
	async drag(from, to) {
		await mouse("mousePressed", from, { button: "left", clickCount: 1 });
		await mouse("mouseMoved", to, { button: "left", buttons: 1 });
		await mouse("mouseReleased", to, { button: "left", clickCount: 1 });
	},
	async tap(place) {
		await send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [await place] });
		await act("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
	},
	async wheel(place, deltaY) {
		await inPage("window.scrolled = new Promise((done) => addEventListener('scrollend', done, { capture: true })); 0");
		await mouse("mouseWheel", place, { deltaX: 0, deltaY });
		await inPage("window.scrolled.then(() => 0)");
		await settle();
	},
	async search(words) {
		await press("/", ...words ? [] : ["Escape"]);
		if (words) {
			await act("Input.insertText", { text: words });
			await press("Enter");
		}
		return text("#matched");
	},
	// The list keeps the focus, as it does when it is used from the keyboard.
	async choose(selector, name) {
		await inPage(`{ const list = ${query(selector)}; list.focus(); list.value = ${JSON.stringify(name)};
			list.dispatchEvent(new Event("change")); }`);
		await settle();
	},
	// The strongest channel of what is drawn just below any text.
	async hue(place) {
		const { x, y } = await place;
		const [red, green, blue] = await pixel({ x, y: y + 4 });

		if (Math.max(red, green, blue) - Math.min(red, green, blue) < 30)
			return "grey";
		if (Math.abs(green - blue) < 15 && green > red)
			return "teal";
		return red > green && red > blue ? green > blue + 30 ? "orange" : "red" : green > blue ? "green" : red > green ? "purple" : "blue";
	},
	back: () => navigate("Runtime.evaluate", { expression: "history.back()" }, "Page.navigatedWithinDocument"),
	reload: () => navigate("Page.reload"),
	async open(url) {
		await navigate("Page.navigate", { url: "about:blank" });
		await navigate("Page.navigate", { url });
	},
	resize: (width, height) => act("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }),
	scheme: (value) => act("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] }),
	touchScreen: () => act("Emulation.setTouchEmulationEnabled", { enabled: true }),
	screenshot: async (file) => fs.writeFileSync(file, (await send("Page.captureScreenshot")).data, "base64"),
};

async function main() {
	const scenario = new main.constructor(...Object.keys(actions), fs.readFileSync(0, "utf8"));
	const { targetId } = await send("Target.createTarget", { url: "about:blank" });

	({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
	await Promise.all(["Page", "Runtime", "Network"].map((domain) => send(domain + ".enable")));
	await actions.resize(1200, 800);
	await navigate("Page.navigate", { url: "file://" + path.resolve(process.argv[2]) });
	await scenario(...Object.values(actions));
}

function fail(error) {
	say("error:", error.message);
	process.exitCode = 1;
}

const deadline = setTimeout(() => {
	fail(new Error("the scenario does not end"));
	browser.kill();
}, 120000);

browser.on("exit", () => {
	clearTimeout(deadline);
	fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
});
main().catch(fail).finally(() => {
	sessionId = undefined;
	send("Browser.close");
});
