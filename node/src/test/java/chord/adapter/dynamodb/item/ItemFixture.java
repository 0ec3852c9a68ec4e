package chord.adapter.dynamodb.item;

import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives all the tests of operations on items one ring, which JUnit closes after the last. */
@Timeout(120)
abstract class ItemFixture {
  static ItemRing ring;

  @RegisterExtension
  static final BeforeAllCallback SHARE_RING =
      context ->
          ring =
              context
                  .getRoot()
                  .getStore(ExtensionContext.Namespace.GLOBAL)
                  .getOrComputeIfAbsent(ItemRing.class);
}
