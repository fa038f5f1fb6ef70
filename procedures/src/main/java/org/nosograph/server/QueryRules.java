package org.nosograph.server;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the text of a guarded query may not hold. Its plan would not tell all, since a subquery
 * inside an expression shows no operators.
 */
final class QueryRules {
  static final int MAX_LENGTH = 2000;
  private static final List<String> PROCEDURES =
      List.of("db.labels", "db.relationshipTypes", "db.propertyKeys");
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`");
  private static final Pattern LISTED_CALL =
      Pattern.compile(
          PROCEDURES.stream()
              .map(Pattern::quote)
              .collect(Collectors.joining("|", "\\b(?i:CALL)\\s+(?:", ")\\(\\)")));

  private record Rule(Pattern pattern, String refusal) {
    Rule(String pattern, String refusal) {
      this(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.DOTALL), refusal);
    }
  }

  private static final List<Rule> RULES =
      List.of(
          // With these gone, quotes end where Neo4j's own lexer ends them.
          new Rule(
              "//|/\\*|['\";$]|[^ -~\\n\\r\\t]",
              "It may hold no comment, parameter, semicolon, open quote or unquoted accent."),
          new Rule("LOAD\\s+CSV", "It may not use LOAD CSV."),
          new Rule(
              "^(?!\\s*(?:MATCH|OPTIONAL|WITH|UNWIND|RETURN|CALL)\\b)"
                  + "|(?<![a-z])(?:SHOW|TERMINATE|USE|TRANSACTIONS)\\b",
              "It must be a plain query of this database."),
          new Rule(
              "(?<![a-z])CALL\\b(?!\\s*[({])",
              "It may call only " + String.join(", ", PROCEDURES) + "."),
          // A plugin's function can run any Cypher.
          new Rule("(?:\\.\\s*\\w+|`)\\s*\\(", "It may use no function with a namespace."),
          // These work for as long as they like without a look at the clock.
          new Rule(
              "\\b(?:range|reduce|replace)\\s*\\(|=~|(?:(?:\\+|\\|\\|).*?){6}",
              "It may not use range, reduce, replace, =~ or over five plus signs."));

  private QueryRules() {}

  static Optional<String> refusal(String cypher) {
    if (cypher.length() > MAX_LENGTH || cypher.contains("\\")) {
      return Optional.of("It may have up to " + MAX_LENGTH + " characters, and no backslash.");
    }
    String unquoted = QUOTED.matcher(cypher).replaceAll(" ` ");
    String code = LISTED_CALL.matcher(unquoted).replaceAll("CALL {}");
    return RULES.stream()
        .filter(rule -> rule.pattern.matcher(code).find())
        .map(Rule::refusal)
        .findFirst();
  }
}
