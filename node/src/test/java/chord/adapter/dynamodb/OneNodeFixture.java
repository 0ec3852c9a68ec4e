package chord.adapter.dynamodb;

import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** A ring of one in memory, which a class's tests share, and a new connection for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OneNodeFixture {
  protected static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);

  protected ChordServer node;
  protected HttpTalk talk;

  @BeforeAll
  protected void startNode() {
    node = ChordServer.start(ServerConfig.of(ANY_PORT, null).withDynamoDb(ANY_PORT));
    node.awaitReady();
  }

  @BeforeEach
  protected void connect() throws IOException {
    talk = new HttpTalk(node.dynamoDbAddress().orElseThrow());
  }

  @AfterEach
  protected void disconnect() throws IOException {
    talk.close();
  }

  /** Throws if the node has failed meanwhile. */
  @AfterAll
  protected void stopNode() {
    node.stop();
    node.await();
  }
}
