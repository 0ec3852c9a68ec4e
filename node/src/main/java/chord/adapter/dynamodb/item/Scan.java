package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.Expressions;
import chord.core.table.ItemCondition;
import chord.core.table.Paging;
import chord.core.table.Segment;
import chord.core.table.TableLimits;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.Paged;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.CompletableFuture;

/** The operation Scan. */
final class Scan extends PagedRead {
  private final int limit;
  private final Segment segment;

  private Scan(Members body, Backend backend) {
    super(body, backend);
    limit = body.integer("Limit").min(1).orElse(0);
    segment = segment(body);
  }

  static CompletableFuture<ObjectNode> run(ApiRequest request, Backend backend) {
    Scan scan = new Scan(request.body(), backend);
    return scan.read(Expressions.ofScan(request.body()), scan.limit);
  }

  private static Segment segment(Members body) {
    Integer number = body.integer("Segment").range(0, TableLimits.SEGMENTS - 1).orNull();
    Integer total = body.integer("TotalSegments").range(1, TableLimits.SEGMENTS).orNull();
    body.validate();
    if (number == null && total == null) {
      return Segment.WHOLE;
    } else if (total == null) {
      throw ApiException.validation(
          "The TotalSegments parameter is required but was not present in the request when Segment parameter is present");
    } else if (number == null) {
      throw ApiException.validation(
          "The Segment parameter is required but was not present in the request when parameter TotalSegments is present");
    } else if (number >= total) {
      throw ApiException.validation(
          "The Segment parameter is zero-based and must be less than parameter TotalSegments: Segment: %s is not less than TotalSegments: %s"
              .formatted(number, total));
    }
    return new Segment(number, total);
  }

  @Override
  Paged request(Source source, Paging paging) {
    return new TableRequest.Scan(table, index, segment, ItemCondition.ALWAYS, paging);
  }

  @Override
  String whyOutside(Source source) {
    return "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use ExclusiveStartKey with correct Segment. TotalSegments: %s Segment: %s"
        .formatted(segment.total(), segment.number());
  }
}
