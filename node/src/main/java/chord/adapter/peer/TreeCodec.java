package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;
import static chord.adapter.peer.ExpressionCodec.encodePath;
import static chord.adapter.peer.ExpressionCodec.path;

import chord.core.table.Attribute;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import chord.core.table.TableLimits;
import chord.proto.peer.v1.TableCommandProto.TreeNode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Conditions and operands, as lists of their nodes in prefix order. */
final class TreeCodec {
  private TreeCodec() {}

  static List<TreeNode> encode(ItemCondition condition) {
    Writer writer = new Writer();
    if (!ItemCondition.ALWAYS.equals(condition)) {
      writer.condition(condition);
    }
    return writer.nodes;
  }

  static List<TreeNode> encode(Operand operand) {
    Writer writer = new Writer();
    writer.operand(operand);
    return writer.nodes;
  }

  static ItemCondition condition(List<TreeNode> nodes) {
    return nodes.isEmpty() ? ItemCondition.ALWAYS : whole(nodes, reader -> reader.condition(0));
  }

  static Operand operand(List<TreeNode> nodes) {
    return whole(nodes, reader -> reader.operand(0));
  }

  private static <T> T whole(List<TreeNode> nodes, Function<Reader, T> read) {
    Iterator<TreeNode> rest = nodes.iterator();
    T tree = read.apply(new Reader(rest));
    require(!rest.hasNext(), "an expression has nodes left over");
    return tree;
  }

  private static final class Writer {
    private final List<TreeNode> nodes = new ArrayList<>();

    void condition(ItemCondition condition) {
      TreeNode.Builder node = TreeNode.newBuilder();
      if (condition instanceof ItemCondition.And and) {
        add(node.setAnd(and.conditions().size()));
        and.conditions().forEach(this::condition);
      } else if (condition instanceof ItemCondition.Or or) {
        add(node.setOr(or.conditions().size()));
        or.conditions().forEach(this::condition);
      } else if (condition instanceof ItemCondition.Not not) {
        add(node.setNot(EMPTY));
        condition(not.condition());
      } else if (condition instanceof ItemCondition.Exists exists) {
        add(node.setExists(encodePath(exists.path())));
      } else if (condition instanceof ItemCondition.HasType test) {
        add(node.setHasType(test.type().name()), test.value());
      } else if (condition instanceof ItemCondition.Comparison test) {
        add(node.setComparison(test.operator().name()), test.left(), test.right());
      } else if (condition instanceof ItemCondition.Between test) {
        add(node.setBetween(EMPTY), test.value(), test.low(), test.high());
      } else if (condition instanceof ItemCondition.In test) {
        add(node.setIn(test.candidates().size()), test.value());
        test.candidates().forEach(this::operand);
      } else {
        throw unknownKind("condition");
      }
    }

    void operand(Operand operand) {
      TreeNode.Builder node = TreeNode.newBuilder();
      if (operand instanceof Attribute constant) {
        add(node.setConstant(ExpressionCodec.encodeValue(constant)));
      } else if (operand instanceof ItemPath path) {
        add(node.setPath(encodePath(path)));
      } else if (operand instanceof Operand.Size size) {
        add(node.setSize(encodePath(size.path())));
      } else if (operand instanceof Operand.IfMissing choice) {
        add(node.setIfMissing(encodePath(choice.path())), choice.fallback());
      } else if (operand instanceof Operand.Sum sum) {
        add(node.setSum(EMPTY), sum.left(), sum.right());
      } else if (operand instanceof Operand.Difference difference) {
        add(node.setDifference(EMPTY), difference.left(), difference.right());
      } else if (operand instanceof Operand.Concatenation both) {
        add(node.setConcatenation(EMPTY), both.left(), both.right());
      } else {
        throw unknownKind("operand");
      }
    }

    private void add(TreeNode.Builder node, Operand... operands) {
      nodes.add(node.build());
      for (Operand operand : operands) {
        operand(operand);
      }
    }
  }

  /** Depths are counted as the core's limit counts them: the operands of a test start afresh. */
  private record Reader(Iterator<TreeNode> rest) {
    ItemCondition condition(int depth) {
      TreeNode node = next(depth);
      return switch (node.getKindCase()) {
        case AND -> new ItemCondition.And(list(node.getAnd(), () -> condition(depth + 1)));
        case OR -> new ItemCondition.Or(list(node.getOr(), () -> condition(depth + 1)));
        case NOT -> new ItemCondition.Not(condition(depth + 1));
        case EXISTS -> new ItemCondition.Exists(path(node.getExists()));
        case HAS_TYPE ->
            new ItemCondition.HasType(operand(0), Attribute.Type.valueOf(node.getHasType()));
        case COMPARISON ->
            new ItemCondition.Comparison(
                operand(0), ItemCondition.Operator.valueOf(node.getComparison()), operand(0));
        case BETWEEN -> new ItemCondition.Between(operand(0), operand(0), operand(0));
        case IN -> new ItemCondition.In(operand(0), list(node.getIn(), () -> operand(0)));
        default -> throw unknownKind("condition");
      };
    }

    Operand operand(int depth) {
      TreeNode node = next(depth);
      return switch (node.getKindCase()) {
        case CONSTANT -> ExpressionCodec.value(node.getConstant());
        case PATH -> path(node.getPath());
        case SIZE -> new Operand.Size(path(node.getSize()));
        case IF_MISSING -> new Operand.IfMissing(path(node.getIfMissing()), operand(depth + 1));
        case SUM -> new Operand.Sum(operand(depth + 1), operand(depth + 1));
        case DIFFERENCE -> new Operand.Difference(operand(depth + 1), operand(depth + 1));
        case CONCATENATION -> new Operand.Concatenation(operand(depth + 1), operand(depth + 1));
        default -> throw unknownKind("operand");
      };
    }

    private TreeNode next(int depth) {
      require(rest.hasNext(), "an expression is cut short");
      require(depth <= TableLimits.EXPRESSION_DEPTH, "an expression is too deep");
      return rest.next();
    }

    private static <T> List<T> list(int count, Supplier<T> element) {
      List<T> list = new ArrayList<>();
      while (list.size() < count) {
        list.add(element.get());
      }
      return list;
    }
  }
}
