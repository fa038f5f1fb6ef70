package org.nosograph.procedures;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.neo4j.procedure.Sensitive;
import org.nosograph.server.Caller;
import org.nosograph.v1.DocumentsServiceGrpc;

public class DocumentProcedures {
  private static final String COLLECTION = "The collection's name.";

  @Context public Caller caller;

  public record Loaded(
      @Description(COLLECTION) String collection,
      @Description("Documents in the file.") long documents,
      @Description("Their chunks.") long chunks,
      @Description("Stored documents that were replaced, or that the file no longer has.")
          long replaced,
      @Description("New MENTIONS relationships.") long mentions,
      @Description("New SIMILAR_TO relationships.") long similarities,
      @Description("What was left out, and why.") List<String> notes) {}

  public record Listed(
      @Description(COLLECTION) String collection,
      @Description("Its documents.") long documents,
      @Description("Their chunks.") long chunks,
      @Description("The files that they came from.") List<String> files) {}

  public record Passage(
      @Description("From 1.") long rank,
      @Description("The chunk's id: its document's, then # and its number.") String id,
      @Description("The document's id.") String document,
      @Description("The document's title, or null.") String title,
      @Description("The headings above the chunk, or null.") String section,
      @Description("The chunk's text.") String text,
      @Description("The document's address, or null.") String url,
      @Description("The blend that ranks; higher is better.") double score,
      @Description("The cosine of the query's and the chunk's embeddings.") double semantic,
      @Description("That cosine, convolved over the chunk's neighbours in the graph.") double graph,
      @Description("How well the query's words and concepts match, from 0 to 1.") double lexical,
      @Description("The ids of the concepts that the chunk mentions.") List<String> concepts) {}

  public record Reply(
      @Description("Sentences of the passages, each with its citation, or why there are none.")
          String answer,
      @Description("The cited passages, as '[1] id: text'.") List<String> evidence,
      @Description("The cited chunks' ids, in the order of their numbers.") List<String> citations,
      @Description("False if the passages hold no answer.") boolean answered) {}

  @Procedure(name = "noso.docs.load", mode = Mode.WRITE)
  @Description("Stores a file's documents in the graph as chunks. For literature, never for notes.")
  public Stream<Loaded> load(
      @Name(value = "collection", description = COLLECTION) String collection,
      @Name(value = "file", description = "Text, Markdown or JSONL in Neo4j's import folder.")
          String file,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "format, fields, encoding, ontology, chunkSize, replace")
          Map<String, Object> config) {
    return caller.write(
        DocumentsServiceGrpc.getLoadMethod(),
        Loaded.class,
        "collection",
        collection,
        "file",
        file,
        "config",
        config);
  }

  @Procedure(name = "noso.docs.list", mode = Mode.READ)
  @Description("Lists the document collections.")
  public Stream<Listed> list(
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(DocumentsServiceGrpc.getListMethod(), Listed.class, "config", config);
  }

  @Procedure(name = "noso.docs.drop", mode = Mode.WRITE)
  @Description("Deletes a collection, and says what it held.")
  public Stream<Listed> drop(
      @Name(value = "collection", description = COLLECTION) String collection,
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.write(
        DocumentsServiceGrpc.getDropMethod(),
        Listed.class,
        "collection",
        collection,
        "config",
        config);
  }

  @Procedure(name = "noso.docs.search", mode = Mode.READ)
  @Description("Finds the passages that best match a query.")
  public Stream<Passage> search(
      @Name(value = "collection", description = COLLECTION) String collection,
      @Name(value = "query", description = "A question or some words. Nothing of it is kept.")
          @Sensitive
          String query,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "topK, perDocument, graphWeight, lexicalWeight, rerank")
          Map<String, Object> config) {
    return caller.stream(
        DocumentsServiceGrpc.getSearchMethod(),
        Passage.class,
        "collection",
        collection,
        "query",
        query,
        "config",
        config);
  }

  @Procedure(name = "noso.docs.ask", mode = Mode.READ)
  @Description("Answers in the words of the retrieved passages, and cites them.")
  public Stream<Reply> ask(
      @Name(value = "collection", description = COLLECTION) String collection,
      @Name(value = "question", description = "A question. Nothing of it is kept.") @Sensitive
          String question,
      @Name(value = "config", defaultValue = "{}", description = "topK, llm")
          Map<String, Object> config) {
    return caller.stream(
        DocumentsServiceGrpc.getAskMethod(),
        Reply.class,
        "collection",
        collection,
        "question",
        question,
        "config",
        config);
  }
}
