package chord.cli.table;

import static chord.cli.table.ExpressionGrammar.JSON_SCALAR;
import static chord.cli.table.ExpressionGrammar.bare;
import static chord.cli.table.ExpressionGrammar.call;
import static chord.cli.table.ExpressionGrammar.delimitedValue;
import static chord.cli.table.ExpressionGrammar.nested;
import static chord.cli.table.ExpressionGrammar.path;
import static chord.cli.table.ExpressionGrammar.reference;
import static chord.cli.table.ExpressionGrammar.spaces;
import static chord.cli.table.ExpressionGrammar.token;
import static chord.cli.table.ExpressionGrammar.word;

import chord.client.Operands;
import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributePath;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jparsec.Parser;
import org.jparsec.Parsers;

/**
 * The grammar of what {@code --compute} assigns. Unlike in a condition, a bare word is a path.
 *
 * <pre>
 * formula  term (+ term | - term)...
 * term     value | path | attr( path ) | size( path ) | ( formula )
 *          | if_not_exists( path, formula ) | list_append( formula, formula )
 * </pre>
 */
final class FormulaGrammar {
  private static final String NAME_CHARACTER = "[^\\s\\h=!<>()\"'.\\[\\]{,+*/-]";

  private FormulaGrammar() {}

  static Parser<AttributeOperand> formula(int depth) {
    Parser<BiFunction<AttributeOperand, AttributeOperand, AttributeOperand>> operator =
        Parsers.or(word("\\+", "`+`").retn(Operands::plus), word("-", "`-`").retn(Operands::minus));
    return term(nested(depth, FormulaGrammar::formula)).infixl(operator);
  }

  private static Parser<AttributeOperand> term(Parser<AttributeOperand> inner) {
    Parser<String> comma = word(",", "`,`");
    Parser<AttributePath> path = path(NAME_CHARACTER + "++").followedBy(spaces());
    return Parsers.or(
        call(
            "if_not_exists",
            Parsers.sequence(path.followedBy(comma), inner, FormulaGrammar::ifNotExists)),
        call("list_append", Parsers.sequence(inner.followedBy(comma), inner, Operands::listAppend)),
        reference(),
        inner.between(word("\\(", "`(`"), word("\\)", "`)`")),
        token("(?>null|" + JSON_SCALAR + ")(?!" + NAME_CHARACTER + ")", "a value")
            .map(text -> bare(text, Optional.empty()))
            .or(delimitedValue())
            .map(ExpressionGrammar::constant)
            .followedBy(spaces()),
        path.map(at -> AttributeOperand.newBuilder().setPath(at).build()));
  }

  private static AttributeOperand ifNotExists(AttributePath path, AttributeOperand fallback) {
    return AttributeOperand.newBuilder()
        .setIfNotExists(
            AttributeOperand.IfNotExists.newBuilder().setPath(path).setFallback(fallback))
        .build();
  }
}
