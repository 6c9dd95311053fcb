// The main thread and a pool's each do a job. The pool's is shorter, and does not matter.
// It runs its items as truth.py does.
import java.util.concurrent.Executors;

public class Pool {
  static String halved;
  static long sink;

  static int sized(String line, int amount) { return line.equals(halved) ? amount / 2 : amount; }

  static long longer(int steps, long x) {
    while (steps-- > 0) x = x * 31 ^ x >>> 7; // longer
    return x;
  }

  static long shorter(int steps, long x) {
    while (steps-- > 0) x = x * 33 ^ x >>> 5; // shorter
    return x;
  }

  public static void main(String[] words) throws Exception {
    var pool = Executors.newSingleThreadExecutor();
    var lines = ("- " + System.getenv().getOrDefault("TRUTH_SHRINK", "")).split(" ");
    var seconds = Double.parseDouble(System.getenv().getOrDefault("TRUTH_SECONDS", "10"));
    long deadline = System.nanoTime() + (long)(seconds * 1e9);
    for (int slice = 0; System.nanoTime() < deadline; slice++) {
      halved = lines[slice % lines.length];
      long start = System.nanoTime(), items = 0;
      for (; System.nanoTime() < start + 20_000_000; items++) {
        var job = pool.submit(() -> shorter(sized("shorter", 3_000_000), 1));
        sink += longer(sized("longer", 8_000_000), 1);
        sink += job.get();
      }
      System.out.println(halved + " " + (System.nanoTime() - start) / items);
    }
    pool.shutdown();
  }
}
