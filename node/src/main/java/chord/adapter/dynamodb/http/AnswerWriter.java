package chord.adapter.dynamodb.http;

import chord.adapter.loop.Loop;
import chord.adapter.loop.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.List;

/** Sends a connection's answers. Each piece counts against the budget until the kernel has it. */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails ends the connection.
record AnswerWriter(Channel channel, Loop loop, MemoryBudget.Account account, Progress progress) {
  void writeContinue() {
    channel.writeAndFlush(
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
  }

  /** Runs {@code then} once all is sent, perhaps inline. */
  void write(Answer answer, boolean keepAlive, boolean headOnly, Runnable then) {
    progress.begin(answer.size());
    channel.write(answer.head(keepAlive));
    List<ByteBuf> pieces = answer.pieces();
    for (int i = 0; i < pieces.size(); i++) {
      ByteBuf piece = headOnly ? pieces.get(i).clear() : pieces.get(i);
      int size = piece.readableBytes();
      boolean last = i == pieces.size() - 1;
      account.add(size);
      channel
          .write(last ? new DefaultLastHttpContent(piece) : new DefaultHttpContent(piece))
          .addListener(
              sent -> {
                account.add(-size);
                progress.add(size);
                if (!sent.isSuccess()) {
                  abort(channel);
                } else if (last) {
                  loop.runGuarded(then);
                }
              });
    }
    channel.flush();
  }

  /** Closes the socket at once, where TLS would first try to say goodbye. */
  static void abort(Channel channel) {
    var first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }
}
