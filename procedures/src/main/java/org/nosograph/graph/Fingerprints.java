package org.nosograph.graph;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.event.TransactionData;
import org.neo4j.graphdb.event.TransactionEventListener;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.nosograph.server.Json;
import org.nosograph.v1.Answer;
import org.nosograph.v1.Selection;

/** Remembers the fingerprints of one database's snapshots until a commit touches them. */
public final class Fingerprints implements TransactionEventListener<Commit> {
  private final Map<String, Watched> watched = new ConcurrentHashMap<>();
  private final Set<Commit> committing = ConcurrentHashMap.newKeySet();

  /** The fingerprints that hold for this transaction and need no scan, by selection key. */
  public Map<String, String> committed(InternalTransaction tx) {
    Map<String, String> known = new HashMap<>();
    watched.forEach((key, entry) -> {
      String fingerprint = entry.shared();
      if (fingerprint != null && !OwnWrites.touch(tx, entry.selection)) {
        known.put(key, fingerprint);
      }
    });
    return known;
  }

  /** The snapshot as this transaction sees it, without its content if the server holds that. */
  public Answer take(InternalTransaction tx, Selection selection, Collection<String> held) {
    Watched entry = watched.computeIfAbsent(selection.getKey(), key -> new Watched(selection));
    boolean uncommitted = OwnWrites.touch(tx, selection);
    var answer = Answer.newBuilder().setUncommitted(uncommitted);
    String known = uncommitted ? entry.own(tx) : entry.shared();
    if (known != null && held.contains(known)) {
      return answer.setFingerprint(known).build();
    }
    long commitsBefore = entry.commits;
    byte[] content = Json.write(Snapshots.read(tx, selection));
    String fingerprint = Hashing.sha256().hashBytes(content).toString();
    entry.remember(fingerprint, commitsBefore, uncommitted ? tx : null);
    return answer
        .setFingerprint(fingerprint)
        .setContent(
            held.contains(fingerprint)
                ? ByteString.EMPTY
                : UnsafeByteOperations.unsafeWrap(content))
        .build();
  }

  @Override
  public Commit beforeCommit(TransactionData data, Transaction tx, GraphDatabaseService database) {
    var commit = new Commit(data);
    committing.add(commit);
    return commit;
  }

  @Override
  public void afterCommit(TransactionData data, Commit commit, GraphDatabaseService database) {
    if (commit == null) {
      return;
    }
    watched.values().stream()
        .filter(entry -> commit.touches(entry.selection))
        .forEach(Watched::forget);
    committing.remove(commit);
  }

  @Override
  public void afterRollback(TransactionData data, Commit commit, GraphDatabaseService database) {
    if (commit != null) {
      committing.remove(commit);
    }
  }

  private record Own(String fingerprint, long revision) {}

  private final class Watched {
    final Selection selection;
    volatile long commits;
    private String shared;
    private final Map<InternalTransaction, Own> own = new WeakHashMap<>();

    Watched(Selection selection) {
      this.selection = selection;
    }

    synchronized String shared() {
      return settled() ? shared : null;
    }

    synchronized String own(InternalTransaction tx) {
      Own known = own.get(tx);
      return known != null && known.revision == OwnWrites.revision(tx) && settled()
          ? known.fingerprint
          : null;
    }

    /** A scan that overlapped a commit may have read half of it. */
    synchronized void remember(String fingerprint, long commitsBefore, InternalTransaction owner) {
      if (commits != commitsBefore || !settled()) {
        return;
      }
      if (owner == null) {
        shared = fingerprint;
      } else {
        own.put(owner, new Own(fingerprint, OwnWrites.revision(owner)));
      }
    }

    synchronized void forget() {
      commits++;
      shared = null;
      own.clear();
    }

    private boolean settled() {
      return committing.stream().noneMatch(commit -> commit.touches(selection));
    }
  }
}
