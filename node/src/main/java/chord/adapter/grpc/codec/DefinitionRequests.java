package chord.adapter.grpc.codec;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.table.KeySchema;
import chord.core.table.LabelChange;
import chord.core.table.TableRequest;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.ChangeLabelsRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DropIndexRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.NewIndex;
import chord.proto.v1.SetTtlAttributeRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns requests that define tables into the core's, or throws {@link InvalidRequestException}. */
public final class DefinitionRequests {
  private DefinitionRequests() {}

  public static TableRequest of(CreateTableRequest request) {
    return new TableRequest.CreateTable(
        request.getTable(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null),
        request.getTtlAttribute().isEmpty() ? null : request.getTtlAttribute(),
        request.getIndexesList().stream().map(DefinitionRequests::index).toList(),
        request.getLabelsMap());
  }

  public static TableRequest of(AddIndexRequest request) {
    return new TableRequest.AddIndex(
        request.getTable(),
        request.getIndex(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null),
        labels(request.getLabels()));
  }

  public static TableRequest of(DropIndexRequest request) {
    return new TableRequest.DropIndex(
        request.getTable(), request.getIndex(), labels(request.getLabels()));
  }

  public static TableRequest of(ChangeLabelsRequest request) {
    return new TableRequest.ChangeLabels(request.getTable(), labels(request.getLabels()));
  }

  public static TableRequest of(SetTtlAttributeRequest request) {
    return new TableRequest.SetTtlAttribute(
        request.getTable(), request.getTtlAttribute().isEmpty() ? null : request.getTtlAttribute());
  }

  private static TableRequest.NewIndex index(NewIndex index) {
    return new TableRequest.NewIndex(
        index.getName(),
        schema(index.getPartitionKey(), index.hasSortKey() ? index.getSortKey() : null));
  }

  private static LabelChange labels(chord.proto.v1.LabelChange change) {
    return new LabelChange(
        change.getSetMap(),
        List.copyOf(change.getRemoveList()),
        change.hasExpected() ? change.getExpected().getLabelsMap() : null);
  }

  private static KeySchema schema(KeyAttribute partition, @Nullable KeyAttribute sort) {
    return new KeySchema(part(partition), sort == null ? null : part(sort));
  }

  private static KeySchema.Part part(KeyAttribute key) {
    return new KeySchema.Part(
        key.getName(),
        switch (key.getType()) {
          case KEY_TYPE_STRING -> KeySchema.Type.STRING;
          case KEY_TYPE_NUMBER -> KeySchema.Type.NUMBER;
          case KEY_TYPE_BINARY -> KeySchema.Type.BINARY;
          case UNRECOGNIZED -> throw new InvalidRequestException("unknown key type");
        });
  }
}
