package chord.cli;

import static chord.client.Items.attribute;
import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.client.Items;
import chord.client.Operands;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeType;
import chord.proto.v1.OperationResult;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.ScanTableRequest;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableExpressionsTest extends TableFixture {
  private static final String ITEM =
      json(
          "{'k':'a','n':5,'most':7,'s':'f(x)','not':'OR','l':[1,{'x':2,'y':3},4],"
              + "'tags':{'$set':['a','b']}}");

  @BeforeEach
  void putItem() {
    create("k");
    table("put", ITEM).out();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          n = 1 or n = 5                                  | 1
          n = 5 or n = 1 and most = 1                     | 1
          (n = 5 or n = 1) and most = 1                   | 0
          not n = 1 and not(most = 1 or(k = b))           | 1
          NOT n = 5 or most = 1                           | 0
          not = OR and not exists and s = f(x)            | 1
          n in (1, 5) and k in (b,a ) and most in(attr(n), 7) | 1
          n in ("5", 6)                                   | 0
          n between 5 and attr(most) and k = a            | 1
          n between 6 and 9                               | 0
          n < attr(most) and l[0] != attr(none)           | 1
          k = attr(s) or none = attr(none) or k = n       | 0
          size(l) = 3 and size(tags) < size(s)            | 1
          size(n) >= 0                                    | 0
          attribute_type(tags) = string_set               | 1
          attribute_type(n) != number                     | 0
          tags contains b and not tags contains c         | 1
          tags = {"$set": ["b", "a", "b"]}                | 1
          tags = ["a", "b"]                               | 0
          """)
  void conditionPicksTheItemOrNot(String condition, int matches) {
    assertThat(items(table("scan", "--where", condition))).hasSize(matches);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --compute=n=most;--compute=most=n               | 5,'most':7 | 7,'most':5
          --compute=n = n-1 - (most + -0.5) + size(l)     | 'n':5      | 'n':0.5
          --compute=n=if_not_exists(none, if_not_exists(most, 0)) + 1 | 'n':5 | 'n':8
          --compute=l=list_append(list_append([0], l), ["z"]) | [1,{'x':2,'y':3},4] | [0,1,{'x':2,'y':3},4,'z']
          --compute=s=attr("not");--set=not=attr(s)       | 'f(x)','not':'OR' | 'OR','not':'attr(s)'
          --add=tags=["c", "a"]                           | 'b']       | 'b','c']
          --add=l[1].z={"$set": [2, 1.0, 1]}              | 'y':3      | 'y':3,'z':{'$set':[1,2]}
          --delete=tags=["a", "c"];--delete=none=[1]      | 'a','b'    | 'b'
          --delete=tags=["a", "b"]                        | ,'tags':{'$set':['a','b']} | ``
          """)
  void updateReadsTheOldItem(String options, String before, String after) {
    assertThat(table("update", ("a;" + options).split(";")).out())
        .isEqualTo(ITEM.replace(json(before), json(after)) + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --compute=n=none + 1           | cannot set n: the item has nothing at none
          --compute=n=s + 1              | s is of type string, not number
          --compute=n=list_append(l, n)  | n is of type number, not list
          --compute=n=n * 2              | but found "* 2"
          --add=tags=[1]                 | of type string_set, not number_set
          --add=l=[1]                    | of type list, not number_set
          --add=tags=[]                  | one member or more
          --set=x={"$set": [1, "a"]}     | all strings, all numbers
          --delete=tags=a                | a list of members
          --if=(n = 5                    | but nothing follows
          --if=n in 5                    | a list such as
          --if=n < attr(most             | but nothing follows
          --if=attribute_type(n) = int   | one of string_set
          --if=n between 1 and true      | needs a string, a number or binary
          """)
  void mistakeIsNamedAndWritesNothing(String option, String reason) {
    table("update", "a", "--set=other=1", option).failsWith(2, reason);

    assertThat(items(table("scan"))).containsExactly(ITEM);
  }

  @Test
  void expressionThatNestsTooDeepIsRefused() {
    String twenty = "n = 1 or k = a and (".repeat(20) + "n = 5" + ")".repeat(20);

    assertThat(items(table("scan", "--where", twenty))).hasSize(1);
    String deepest = json("{'a':".repeat(32) + "1" + "}".repeat(32));
    table("delete", "a", "--if", "not not v = " + deepest).failsWith(2, "too deep");
    table("scan", "--where", "(".repeat(9999)).failsWith(2, "20 levels");
    table("scan", "--where", "not ".repeat(9999)).failsWith(2, "20 levels");
    table("update", "a", "--compute", "n=1" + "+1".repeat(9999)).failsWith(2, "too deep");
  }

  @Test
  void setsAndMapsThatLookLikeThemComeBackExactly() {
    String item =
        json(
            "{'k':'a','$set':[1],'b':{'$set':[{'$base64':''},{'$base64':'/w=='}]},"
                + "'m':[{'$$set':[1]},{'$$$set':[]},{'$set':{'x':1}},{'$set':[1],'$$set':[2]}],"
                + ("'deep':" + "{'a':".repeat(31) + "{'$set':[-1,10]}" + "}".repeat(31) + "}"));

    load(item).out();

    assertThat(items(table("scan"))).containsExactly(item);
    assertThat(items(table("scan", "--where", "attribute_type(m[0]) = map"))).hasSize(1);
  }

  @Test
  void readsGiveOnlyWhatIsSelected() {
    String[] select = {"a", "--select=l[2]", "--select=l[1].y,n , none.x"};
    String parts = json("{'n':5,'l':[{'y':3},4]}");

    assertThat(items(table("get", select))).containsExactly(parts);
    assertThat(items(table("query", select))).containsExactly(parts);
    assertThat(items(table("scan", "--select=l[7]", "--where=n = 5"))).containsExactly("{}");
  }

  @Test
  void writesPrintTheOldItem() {
    assertThat(table("put", json("{'k':'a','n':1}"), "--old").out()).isEqualTo(ITEM + "\n");
    assertThat(table("update", "a", "--add=n=1", "--old", "--json").out())
        .contains(json("'item':{'k':'a','n':2}"), json("'old':{'k':'a','n':1}"));
    assertThat(table("delete", "a", "--old").out()).isEqualTo(json("{'k':'a','n':2}\n"));
    assertThat(table("delete", "a", "--old").out()).isEqualTo("null\n");
  }

  @Test
  void transactionMakesEveryKindOfChangeAndGivesOldItems() {
    String lines =
        """
        {'op':'update','table':'%1$s','key':'a','compute':'n = most','delete':{'tags':['a']},\
        'add':{'more':[1]},'if':'n = 1 or n < attr(most)','old':true}
        {'op':'delete','table':'%1$s','key':'b','old':true}
        """;

    assertThat(pipe(json(lines.formatted(name)), "txn").out())
        .contains(json("'n':7"), json("'tags':{'$set':['b']},'more':{'$set':[1]}"))
        .contains(json("'old':") + ITEM, json("{'item':null,'version':null,'old':null}"));
  }

  @Test
  void javaClientBuildsTheSame() {
    AttributeTest test =
        Items.anyOf(
            attribute("n").in(List.of(1, 2)),
            Items.allOf(
                attribute("l").size().between(3, attribute("n")),
                attribute("n").lessThan(attribute("most")),
                Items.not(attribute("tags").hasType(AttributeType.ATTRIBUTE_TYPE_LIST))));
    Transaction update =
        new Transaction()
            .updateItem(
                name,
                Items.key("a"),
                attribute("n").set(Operands.minus(Operands.ifNotExists(attribute("x"), 9), 1)),
                attribute("ids").addMembers(Set.of(100)),
                attribute("tags").deleteMembers(Set.of("a")))
            .onlyIf(test)
            .returning(ReturnItems.RETURN_ITEMS_BOTH);
    AttributeTest misplaced = Items.not(test).toBuilder().setAttribute("n").build();

    try (ChordClient client = ChordClient.connect(node.address().toString())) {
      OperationResult result = client.transact(update).orThrow().getResults(0);

      assertThat(Items.toJava(result.getOldItem())).containsEntry("tags", Set.of("a", "b"));
      assertThat(Items.toJava(result.getItem()))
          .containsAllEntriesOf(
              Map.of(
                  "n", new BigDecimal(8), "ids", Set.of(new BigDecimal(100)), "tags", Set.of("b")));
      assertThat(client.transact(update)).isInstanceOf(Outcome.Mismatch.class);
      assertThat(
              client
                  .tables()
                  .scan(ScanTableRequest.newBuilder().setTable(name).addFilter(misplaced).build()))
          .isInstanceOf(Outcome.Invalid.class);
    }
  }
}
