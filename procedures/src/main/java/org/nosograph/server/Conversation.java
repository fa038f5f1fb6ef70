package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.UnsafeByteOperations;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.concurrent.TimeoutException;
import org.neo4j.exceptions.KernelException;
import org.neo4j.graphdb.Transaction;
import org.nosograph.NosographException;
import org.nosograph.graph.GraphWriter;
import org.nosograph.v1.Answer;
import org.nosograph.v1.Call;
import org.nosograph.v1.FromPlugin;
import org.nosograph.v1.FromServer;
import org.nosograph.v1.RunQuery;

/** One call's stream. It runs on the caller's thread, where the transaction lives. */
final class Conversation implements AutoCloseable {
  private static final String VERSION = ResourceBundle.getBundle("nosograph").getString("version");
  // Terminating a transaction wakes no blocked thread, so waits are this short.
  private static final long SLICE_MILLIS = 100;
  // A read that has given no row yet starts over if its server dies.
  private static final int REPEATS = 2;
  private static final ThreadLocal<Transaction> ANSWERING = new ThreadLocal<>();

  private final Caller caller;
  private final GraphWriter writer;
  private final MethodDescriptor<FromPlugin, FromServer> method;
  private final FromPlugin opening;
  private BlockingClientCall<FromPlugin, FromServer> stream;
  private FromPlugin unsent;
  private int repeatsLeft;

  Conversation(
      Caller caller,
      MethodDescriptor<FromPlugin, FromServer> method,
      Map<?, ?> arguments,
      boolean repeatable) {
    if (ANSWERING.get() != null) {
      throw new NosographException("A query that Nosograph runs cannot call noso.* procedures.");
    }
    this.caller = caller;
    this.method = method;
    repeatsLeft = repeatable ? REPEATS : 0;
    writer = new GraphWriter(caller.tx());
    var call =
        Call.newBuilder()
            .setArguments(UnsafeByteOperations.unsafeWrap(Json.write(arguments)))
            .setUser(caller.user())
            .setPluginVersion(VERSION)
            .setHeapBytes(Runtime.getRuntime().maxMemory())
            .putAllFingerprints(caller.fingerprints().committed(caller.tx()));
    opening = FromPlugin.newBuilder().setCall(call).build();
    start();
  }

  private void start() {
    unsent = opening;
    stream = caller.server().open(method);
  }

  /** The transaction of the conversation that this thread is in. */
  static Transaction transaction() {
    return ANSWERING.get();
  }

  /** Answers the server's requests until rows come. Null at the end. */
  <T> List<T> nextRows(Class<T> row) {
    ANSWERING.set(caller.tx());
    try {
      for (FromServer message; (message = exchange()) != null; ) {
        if (message.hasRows()) {
          repeatsLeft = 0;
          return Json.rows(message.getRows(), row);
        } else if (message.hasProgress()) {
          caller.tx().kernelTransaction().setStatusDetails(message.getProgress());
        } else {
          unsent = FromPlugin.newBuilder().setAnswer(answer(message)).build();
        }
      }
      return null;
    } catch (KernelException refusal) {
      close();
      throw new NosographException("Neo4j refused the write: " + refusal.getMessage());
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    } finally {
      ANSWERING.remove();
    }
  }

  private FromServer exchange() {
    while (true) {
      caller.tx().kernelTransaction().assertOpen();
      try {
        if (unsent != null) {
          stream.write(unsent, SLICE_MILLIS, MILLISECONDS);
          unsent = null;
        }
        return stream.read(SLICE_MILLIS, MILLISECONDS);
      } catch (TimeoutException sliceOver) {
        // Check for termination, then wait on.
      } catch (StatusException failure) {
        if (failure.getStatus().getCode() != Status.Code.UNAVAILABLE || repeatsLeft-- <= 0) {
          throw caller.server().explain(failure.getStatus());
        }
        start();
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new NosographException("The call was interrupted.");
      }
    }
  }

  private Answer answer(FromServer request) throws KernelException {
    switch (request.getKindCase()) {
      case READ_FILE:
        return caller.imports().read(request.getReadFile());
      case TAKE_SNAPSHOT:
        var wanted = request.getTakeSnapshot();
        return caller
            .fingerprints()
            .take(caller.tx(), wanted.getSelection(), wanted.getHeldFingerprintsList());
      case RUN_QUERY:
        return run(request.getRunQuery());
      case RUN_GUARDED_QUERY:
        return GuardedQuery.answer(caller.database(), caller.tx(), request.getRunGuardedQuery());
      case CREATE_CONCEPTS:
        writer.createConcepts(Json.arrays(request.getCreateConcepts()));
        return Answer.getDefaultInstance();
      case READ_NUMBERS:
        return readNumbers(request.getReadNumbers());
      case CREATE_LINKS:
        writer.createLinks(Json.arrays(request.getCreateLinks()));
        return Answer.getDefaultInstance();
      default:
        throw new NosographException("The model server is newer than the plugin. Upgrade both.");
    }
  }

  private Answer run(RunQuery query) {
    try (var result = caller.tx().execute(query.getCypher(), Json.object(query.getParameters()))) {
      byte[] rows = Json.write(result.stream().toList());
      return Answer.newBuilder().setContent(UnsafeByteOperations.unsafeWrap(rows)).build();
    }
  }

  private Answer readNumbers(RunQuery query) {
    try (var result = caller.tx().execute(query.getCypher(), Json.object(query.getParameters()))) {
      byte[] numbers = Numbers.pack(result.columnAs(result.columns().get(0)).stream().toList());
      return Answer.newBuilder().setContent(UnsafeByteOperations.unsafeWrap(numbers)).build();
    }
  }

  @Override
  public void close() {
    stream.cancel("The query ended.", null);
  }
}
