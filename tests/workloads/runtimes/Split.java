// java Split MODE SECONDS: spends its CPU time in known ways.
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.zip.Deflater;

public class Split {
	static volatile long sink;
	static long end;

	static boolean goesOn() {
		return System.nanoTime() < end;
	}

	static long step(long value) {
		for (long i = 0; i < 200000; i++)
			value = value * 31 + (value >>> 7) + i;
		return value;
	}

	static void heavy() {
		for (int i = 0; i < 3; i++)
			sink = step(sink);
	}

	static void light() {
		sink = step(sink); // the line of light
	}

	static void both() {
		while (goesOn()) {
			heavy();
			light();
		}
	}

	static void pack() {
		byte[] text = new byte[1 << 18], packed = new byte[1 << 19];

		for (int i = 0; i < text.length; i++)
			text[i] = (byte)(Math.random() * 16);
		while (goesOn()) {
			Deflater deflater = new Deflater(9);

			deflater.setInput(text);
			deflater.finish();
			deflater.deflate(packed);
			deflater.end();
		}
	}

	static void copy() {
		byte[] from = new byte[1 << 20], to = new byte[1 << 20];

		while (goesOn())
			move(from, to, from.length - (int)(sink++ & 1));
	}

	static void move(byte[] from, byte[] to, int length) {
		System.arraycopy(from, 0, to, 0, length);
	}

	static void nap() throws InterruptedException {
		while (goesOn())
			Thread.sleep(50);
	}

	static int calls(int n) {
		return n < 2 ? n : calls(n - 1) + calls(n - 2);
	}

	// Each copy of Made has a name of its own, and runs in a thread of that name until it is unloaded.
	static void replace() throws Exception {
		String model = new String(Split.class.getResourceAsStream("Made00000.class").readAllBytes(),
					  StandardCharsets.ISO_8859_1);

		for (int number = 1; goesOn(); number++) {
			String name = String.format("Made%05d", number);
			byte[] bytes = model.replace("Made00000", name).getBytes(StandardCharsets.ISO_8859_1);
			Thread thread = new Thread((Runnable)MethodHandles.lookup().defineHiddenClass(bytes, true)
							   .lookupClass().getDeclaredConstructor().newInstance(), name);

			thread.start();
			thread.join();
			thread = null;
			System.gc();
		}
	}

	public static void main(String[] words) throws Exception {
		end = System.nanoTime() + (long)(Double.parseDouble(words[1]) * 1e9);
		switch (words[0]) {
		case "both" -> both();
		case "pack" -> pack();
		case "copy" -> copy();
		case "nap" -> nap();
		case "replace" -> replace();
		case "calls" -> {
			while (goesOn())
				sink += calls(25);
		}
		default -> throw new IllegalArgumentException(words[0]);
		}
	}
}

class Made00000 implements Runnable {
	static long mix(long value) {
		for (int i = 0; i < 1000; i++)
			value = value * 31 + (value >>> 7) + i;
		return value;
	}

	public void run() {
		for (long until = System.nanoTime() + 60000000; System.nanoTime() < until;)
			Split.sink = mix(Split.sink);
	}
}
