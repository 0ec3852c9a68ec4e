package chord.core.table.eval;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.Null;
import chord.core.table.Attribute.SetOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Change.Assign;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.Operand;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.format.ItemFormat;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChangesTest {
  private static final ItemPath A = ItemPath.of("a");
  private static final ItemPath B = ItemPath.of("b");
  private static final Attribute ZERO_SET =
      new SetOf(KeySchema.Type.NUMBER, List.of(Decimal.of(0)));

  @Test
  void eachFaultHasItsReason() {
    Decimal most = Decimal.parse("9e125");
    Decimal least = Decimal.parse("1e-130");

    assertThat(fault(most, new Assign(A, B))).isEqualTo(Reason.MISSING_OPERAND);
    assertThat(fault(most, new Change.Delete(A, ZERO_SET))).isEqualTo(Reason.WRONG_OPERAND_TYPE);
    assertThat(fault(most, new Assign(B, new Operand.Size(A))))
        .isEqualTo(Reason.WRONG_OPERAND_TYPE);
    assertThat(fault(most, new Change.Remove(ItemPath.of("a", new ItemPath.Element(0)))))
        .isEqualTo(Reason.INVALID_PATH);
    assertThat(fault(most, new Assign(A, new Operand.Sum(A, A)))).isEqualTo(Reason.NUMBER_OVERFLOW);
    assertThat(fault(most, new Change.Add(A, least))).isEqualTo(Reason.TOO_MANY_DIGITS);
    assertThat(fault(least, new Change.Add(A, Decimal.parse("-1.5e-130"))))
        .isEqualTo(Reason.NUMBER_UNDERFLOW);
  }

  @Test
  void updateThatWouldMultiplyALargeValueStopsEarly() {
    Attribute large = new ListOf(Collections.nCopies(100_000, new Null()));
    Operand copies = A;
    for (int i = 0; i < 20; i++) {
      copies = new Operand.Concatenation(copies, copies);
    }

    assertThat(fault(large, new Assign(B, copies))).isEqualTo(Reason.ITEM_TOO_LARGE);
  }

  @Test
  void itemWithTheLargestStoredFormIsAdmittedAndReadBack() {
    List<Attribute> elements = Collections.nCopies((TableLimits.ITEM_BYTES - 4) / 2, ZERO_SET);

    Item item = ((Changes.Applied) apply(new ListOf(elements), TableLimits.ITEM_BYTES)).item();

    assertThat(ItemSize.of(item)).isEqualTo(TableLimits.ITEM_BYTES);
    assertThat(ItemFormat.item(ItemFormat.encode(item)).equals(item)).isTrue();
    assertThat(fault(item.get("a"), new Assign(B, new Text("")))).isEqualTo(Reason.ITEM_TOO_LARGE);
  }

  @Test
  void itemThatFitsOnlyInItsStoredFormIsAdmittedUnlessTheUpdateBoundsItsSize() {
    Attribute nulls = new ListOf(Collections.nCopies(300_000, new Null()));

    assertThat(apply(nulls, ItemUpdate.ANY_SIZE)).isInstanceOf(Changes.Applied.class);
    assertThat(((Changes.Failed) apply(nulls, TableLimits.ITEM_BYTES)).refusal().reason())
        .isEqualTo(Reason.ITEM_TOO_LARGE);
  }

  private static Changes.Result apply(Attribute a, int maxSize) {
    return Changes.apply(new ItemUpdate(List.of(), true, maxSize), new Item(Map.of("a", a)));
  }

  private static Reason fault(Attribute a, Change change) {
    Changes.Result result = Changes.apply(ItemUpdate.of(List.of(change)), new Item(Map.of("a", a)));
    return ((Changes.Failed) result).refusal().reason();
  }
}
