# The page of a million samples and 200 threads, timed in Chromium.
bench_page() {
	local figures
	# shellcheck source=tests/support/exports.bash
	source "$PROJECT/tests/support/exports.bash"
	[[ -f server.data ]] || make_busy_server server.data 1000000
	"$PERF" flamegraph -q -i server.data --kallsyms server.data.kallsyms -o server.html
	read -ra figures < <(node "$PROJECT/tests/support/drive_page.js" server.html <<-'END'
		const median = (times) => times.sort((a, b) => a - b)[times.length >> 1].toFixed(0);
		const opens = [];

		for (let run = 0; run < 5; run++) {
			await reload();
			opens.push(await inPage("performance.now()"));
		}
		// From the event to the end of the frame that shows it.
		await inPage(`window.steps = []; addEventListener("pointermove", ({ timeStamp }) =>
			requestAnimationFrame(() => setTimeout(() => steps.push(performance.now() - timeStamp))))`);
		await mouse("mousePressed", strip(0, 0.01), { button: "left", clickCount: 1 });
		for (let share = 0.05; share < 1; share += 0.05)
			await mouse("mouseMoved", strip(0, share), { button: "left", buttons: 1 });

		const steps = await inPage("steps");

		say(median(opens), median(steps), Math.max(...steps).toFixed(0));
	END
	)
	row "page, size" "$(($(stat -c %s server.html) / 1000)) kB" "" "" "10 MB"
	row "page, opening" "${figures[0]} ms" "" "" "1 s"
	row "page, a step of a drag: median and slowest" "${figures[1]} ms" "${figures[2]} ms" "" "100 ms"
}

if command -v chromium >/dev/null; then
	bench_page
else
	echo "the page is not timed: chromium is not installed"
fi
