import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;

/** Calls Python that travels in its own jar, beside a data file. */
public class Shop {
  interface Prices {
    String priceTag(double amount);
  }

  public static void main(String[] args) {
    try (Bridge bridge = Bridge.builder().build()) {
      Prices prices = bridge.bind(Prices.class, PythonModule.resource("shop/prices.py"));
      System.out.println(prices.priceTag(2.5));
    }
  }
}
