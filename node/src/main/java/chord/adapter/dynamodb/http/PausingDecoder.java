package chord.adapter.dynamodb.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Netty's decoder of requests, which can be paused between any two messages. What a client sends
 * meanwhile waits as bytes, nearly all of them in the kernel, so pipelining costs no memory.
 */
final class PausingDecoder extends HttpRequestDecoder {
  private static final int HEADER_BYTES = 16 << 10;

  /** A header takes a hundred bytes of memory, however short it is. */
  private static final int MOST_HEADERS = 100;

  private final Channel channel;
  private boolean paused;
  private boolean begun;
  private boolean inputEnded;
  private int headers;

  PausingDecoder(Channel channel) {
    super(new HttpDecoderConfig().setMaxHeaderSize(HEADER_BYTES));
    this.channel = channel;
  }

  /** For the head of the pipeline: decoders ask for more bytes even when reading is turned off. */
  static ChannelOutboundHandlerAdapter newReadGate() {
    return new ChannelOutboundHandlerAdapter() {
      @Override
      public void read(ChannelHandlerContext context) {
        if (context.channel().config().isAutoRead()) {
          context.read();
        }
      }
    };
  }

  void pause() {
    paused = true;
  }

  /**
   * What has come meanwhile waits for the loop's next turn. A plain task would run in this one, and
   * a pipeline of requests could then keep the node from all its other sockets.
   */
  void resume() {
    begun = false;
    if (!channel.isActive() || channel.eventLoop().isShuttingDown()) {
      return;
    }
    paused = actualReadableBytes() > 0 || inputEnded || !channel.config().isAutoRead();
    if (paused) {
      var unused = channel.eventLoop().schedule(this::unpause, 0, TimeUnit.NANOSECONDS);
    }
  }

  /** Whether any bytes have been decoded since it last resumed. */
  boolean hasBegun() {
    return begun;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (paused) {
      channel.config().setAutoRead(false);
    } else {
      begun = true;
      super.decode(context, in, out);
    }
  }

  /** A client that has shut its output down is still answered what it has asked. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      catchUp();
    } else {
      super.userEventTriggered(context, event);
    }
  }

  @Override
  protected HttpMessage createMessage(String[] initialLine) throws Exception {
    headers = 0;
    return super.createMessage(initialLine);
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headers > MOST_HEADERS) {
      throw new TooLongHttpHeaderException("more than " + MOST_HEADERS + " headers");
    }
    return super.splitHeaderName(line, start, length);
  }

  private void unpause() {
    paused = false;
    catchUp();
  }

  private void catchUp() {
    if (paused || !channel.isActive()) {
      return;
    }
    ChannelHandlerContext context = channel.pipeline().context(this);
    try {
      channelRead(context, Unpooled.EMPTY_BUFFER);
    } catch (Exception e) {
      context.fireExceptionCaught(e);
    }
    if (!paused && inputEnded) {
      var unused = channel.close();
    } else if (!inputEnded && (!paused || actualReadableBytes() == 0)) {
      channel.config().setAutoRead(true);
    }
  }
}
