import java.util.HashMap;
import java.util.concurrent.CompletableFuture;

/** Compiled code, garbage collection, a child, and the faults that a JVM handles by signals. */
public class Workers {
  static int descend(int depth) {
    return descend(depth + 1) + 1;
  }

  static long churn(int seed) {
    var seen = new HashMap<String, int[]>();
    long total = 0;
    for (int i = 0; i < 2_000_000; i++) {
      seed = seed * 1103515245 + 12345;
      try {
        total += seen.put("key " + seed % 20011, new int[] {seed})[0];
        if (i % 200_000 == 0) descend(0);
      } catch (NullPointerException | StackOverflowError expected) {
        total++;
      }
    }
    return total;
  }

  public static void main(String[] arguments) throws Exception {
    var other = CompletableFuture.supplyAsync(() -> churn(1));
    String totals = churn(2) + " " + other.get();
    System.exit(new ProcessBuilder("echo", totals).inheritIO().start().waitFor());
  }
}
