package org.nosograph.graph;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.neo4j.configuration.GraphDatabaseSettings;
import org.neo4j.dbms.api.DatabaseManagementService;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.nosograph.v1.Selection;

class FingerprintsTest {
  private static final Selection NAMES =
      Selection.newBuilder()
          .setKey("names")
          .setOntology("A")
          .addProperties("name")
          .addLinkTypes("IS_A")
          .addLinkProperties("weight")
          .build();
  private static final Fingerprints FINGERPRINTS = new Fingerprints();
  private static DatabaseManagementService databases;
  private static GraphDatabaseService database;
  private String before;

  @BeforeAll
  static void start(@TempDir Path home) {
    databases =
        new DatabaseManagementServiceBuilder(home)
            .setConfig(GraphDatabaseSettings.udc_enabled, false)
            .setConfig(GraphDatabaseSettings.preallocate_logical_logs, false)
            .build();
    databases.registerTransactionEventListener("neo4j", FINGERPRINTS);
    database = databases.database("neo4j");
  }

  @AfterAll
  static void stop() {
    databases.shutdown();
  }

  @BeforeEach
  void createAndScan() {
    database.executeTransactionally("MATCH (n) DETACH DELETE n");
    database.executeTransactionally(
        "CREATE (a:Concept {id: 'A:1', name: 'one'})-[:IS_A]->(:Concept {id: 'A:2'}), "
            + "(a)-[:IS_A]->(:Concept {id: 'B:1', ontology: 'B'}), (a)-[:IS_A]->(:Note {id: 'C:1', name: 'note'}), "
            + "(:Concept {id: 'B:3'})-[:IS_A]->(a), (:Concept {id: 'stray', ontology: 'A'})");
    try (var tx = begin()) {
      before = FINGERPRINTS.take(tx, NAMES, List.of()).getFingerprint();
    }
  }

  private static InternalTransaction begin() {
    return (InternalTransaction) database.beginTx();
  }

  private static Map<String, String> knownWithoutAScan() {
    try (var tx = begin()) {
      return FINGERPRINTS.committed(tx);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MATCH (c {id: 'A:1'}) SET c.embedding = [0.5]",
        "MATCH (a {id: 'A:1'}), (b {id: 'A:2'}) CREATE (a)-[:EXACT_MATCH {name: 'x'}]->(b)",
        "MATCH (n:Note) SET n.name = 'changed'",
        "CREATE (:MappingRun {id: 'run'})"
      })
  void otherWritesCostNoScan(String write) {
    try (var tx = begin()) {
      tx.execute(write).close();
      assertEquals(Map.of("names", before), FINGERPRINTS.committed(tx));
      tx.commit();
    }
    assertEquals(Map.of("names", before), knownWithoutAScan());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MATCH (c {id: 'A:1'}) SET c.name = 'uno'",
        "MATCH (c {id: 'A:2'}) SET c.name = 'two'",
        "MATCH (c {id: 'A:1'}) REMOVE c.name",
        "MATCH (c {id: 'A:1'}) REMOVE c:Concept",
        "MATCH (c {id: 'A:1'}) SET c.ontology = 'B'",
        "MATCH (c {id: 'A:2'}) DETACH DELETE c",
        "MATCH ()-[r:IS_A]->() DELETE r",
        "MATCH ()-[r:IS_A]->() SET r.weight = 2",
        "MATCH (c {id: 'B:1'}) SET c.id = 'B:2'",
        "MATCH (c {id: 'B:1'}) DETACH DELETE c",
        "MATCH (c {id: 'A:1'}) DETACH DELETE c",
        "MATCH (c {id: 'stray'}) DELETE c",
        "MATCH (c {id: 'stray'}) SET c.ontology = 'B' REMOVE c:Concept DELETE c",
        "MATCH (c {id: 'B:1'}) SET c.ontology = 'A'",
        "MATCH (c {id: 'B:1'}) REMOVE c:Concept",
        "MATCH (n:Note) SET n:Concept",
        "MATCH (n:Note) DETACH DELETE n CREATE (:Concept {id: 'B:2', ontology: 'A'})",
        "MATCH (c {id: 'A:2'}) CREATE (c)-[:IS_A]->(:Concept {id: 'B:2'})",
        "CREATE (:Concept {id: 'A:3'})"
      })
  void anEditShowsToItsOwnerAtOnceAndToOthersAfterTheCommit(String write) {
    String own;
    try (var tx = begin()) {
      tx.execute(write).close();
      assertEquals(Map.of(), FINGERPRINTS.committed(tx));
      var answer = FINGERPRINTS.take(tx, NAMES, List.of(before));
      own = answer.getFingerprint();
      assertTrue(answer.getUncommitted());
      assertNotEquals(before, own);
      assertEquals(Map.of("names", before), knownWithoutAScan());
      tx.commit();
    }
    assertEquals(Map.of(), knownWithoutAScan());
    try (var tx = begin()) {
      var answer = FINGERPRINTS.take(tx, NAMES, List.of(own));
      assertEquals(own, answer.getFingerprint());
      assertFalse(answer.getUncommitted());
      assertTrue(answer.getContent().isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MATCH (c {id: 'B:1'}) SET c.name = 'other', c.ontology = 'B'",
        "MATCH (c {id: 'B:3'}) DETACH DELETE c",
        "MATCH (c {id: 'B:1'}), (a {id: 'A:1'}) CREATE (c)-[:IS_A {weight: 1}]->(a)",
        "MATCH (a {id: 'A:1'}) CREATE (:Concept {id: 'B:2', name: 'new'})-[:IS_A]->(a)"
      })
  void aCommitToAnotherOntologyCostsNoScan(String write) {
    database.executeTransactionally(write);
    assertEquals(Map.of("names", before), knownWithoutAScan());
  }

  @Test
  void aSecondEditInOneTransactionShowsToo() {
    try (var tx = begin()) {
      tx.execute("MATCH (c {id: 'A:1'}) SET c.name = 'uno'").close();
      String first = FINGERPRINTS.take(tx, NAMES, List.of()).getFingerprint();
      tx.execute("MATCH (c {id: 'A:1'}) SET c.name = 'eins'").close();
      assertNotEquals(first, FINGERPRINTS.take(tx, NAMES, List.of(first)).getFingerprint());
    }
    assertEquals(Map.of("names", before), knownWithoutAScan());
  }
}
